"""How well each word fits its set: the grounds for confidence in found sets, and doubt in known ones."""

from typing import NamedTuple

import numpy as np

from kinlang.kernels.arrays import Doubles, Floats, Longs
from kinlang.kernels.jit import kernel
from kinlang.kernels.merges import first_members
from kinlang.kernels.pairs.forms import UNJUDGED

ALONE = 0.4  # To be alone fits any word as well as a set with this mean probability would.
LEAST_MARGIN = 0.2


class Doubts(NamedTuple):
    """Entries that fit another known set better than their own, or none at all."""

    entry: Longs
    rival: Longs  # an entry of that set, or -1
    margin: Doubles


NO_DOUBTS = Doubts(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))


@kernel
def support_by_set(probability: Floats, member_of: Longs, sets: int) -> Floats:
    """(words, sets) each word's summed probability with the other members of each set."""
    totals, pair = np.zeros((len(member_of), sets), np.float32), 0
    for one in range(len(member_of)):
        for other in range(one):
            totals[one, member_of[other]] += probability[pair]
            totals[other, member_of[one]] += probability[pair]
            pair += 1
    return totals


def _fits(probability: Floats, head: Longs) -> tuple[Doubles, Floats, Longs, Longs]:
    """Each word's mean probability with the rest of its set and with each other set; its set; their sizes."""
    _, member_of, sizes = np.unique(head, return_inverse=True, return_counts=True)
    support, own = support_by_set(probability, member_of, len(sizes)), (np.arange(len(head)), member_of)
    within = np.where(sizes[member_of] > 1, support[own] / np.maximum(sizes[member_of] - 1, 1), ALONE)
    support[own] = 0
    support /= sizes.astype(np.float32)
    return within, support, member_of, sizes


def confidence_features(probability: Floats, head: Longs) -> Floats:
    """What tells how far a word's set overlaps its true one."""
    within, with_others, member_of, sizes = _fits(probability, head)
    size, rival = sizes[member_of], with_others.max(axis=1)
    inside, outside = 1 + within * (size - 1), with_others**2 @ sizes.astype(np.float32)
    overlap, recall = 2 * inside / (size + inside + outside), inside / (inside + outside)
    columns = [2 * overlap - 1, within, rival, np.log(recall), size == 1, np.ones(len(size))]
    return np.column_stack(columns).astype(np.float32)


def find_doubts(probability: Floats, known: Longs) -> Doubts:
    if known.max() == UNJUDGED:
        return NO_DOUBTS
    head = np.where(known == UNJUDGED, -1, first_members(known))
    (within, with_others, _, _), heads = _fits(probability, head), np.unique(head)
    with_others[:, heads < 0] = 0
    best = with_others.max(axis=1)
    margin, rival = np.maximum(best, ALONE) - within, np.where(best > ALONE, heads[with_others.argmax(1)], -1)
    doubted = np.flatnonzero((margin > LEAST_MARGIN) & (known != UNJUDGED))
    return Doubts(doubted, rival[doubted], margin[doubted])
