"""The fitted sound laws as rows that a linguist can read."""

from typing import NamedTuple

import numpy as np

from kinlang.kernels.arrays import Doubles, Longs
from kinlang.kernels.edit_counts import CHOICES, YES, EditCounts
from kinlang.kernels.loglinear import sigmoid
from kinlang.kernels.pair_hmm import MEDIAL, OPEN
from kinlang.kernels.sound_laws import (
    DELETION,
    INSERTION,
    LEAST_OWN_COUNT,
    LawPrior,
    LawWeights,
    gap_log_odds,
    own_probabilities,
)
from kinlang.kernels.sparse import UNITS


class LawTable(NamedTuple):
    """Sound number A is the gap: the source of an insertion, and the target of a deletion."""

    branch: Longs
    source: Longs
    target: Longs
    probability: Doubles
    expected: Doubles


def law_counts(weights: LawWeights, counts: EditCounts) -> tuple[Doubles, Doubles]:
    """The expected counts of the edits in `weights.own_key`, and (B, A + 1) of the deletions."""
    own = counts.emissions.units[np.searchsorted(counts.emissions.keys, weights.own_key)]
    deleted = np.where(counts.gaps.keys & 1 == YES, counts.gaps.units, 0)
    deletions = np.bincount(counts.gaps.keys // np.prod(CHOICES), deleted, weights.own_weakness.size)
    return own / UNITS, deletions.reshape(weights.own_weakness.shape) / UNITS


def tabulate_laws(
    prior: LawPrior, weights: LawWeights, own_counts: Doubles, deletion_counts: Doubles
) -> LawTable:
    """The edits that each branch is seen to make, by branch, source and falling probability.

    Probabilities are those in the middle of a word, after a match. For each source they sum to 1
    with the edits not listed; for the gap, to the chance of an insertion.
    """
    gap = len(prior.emission)
    opening = gap_log_odds(prior, weights)[:, :, OPEN, MEDIAL]
    nothing = sigmoid(opening[DELETION, :, None] + weights.weakness + weights.own_weakness)
    nothing[:, gap] = sigmoid(-opening[INSERTION])

    branch, target, source = np.unravel_index(weights.own_key, (len(nothing), gap, gap + 1))
    written = own_probabilities(prior, weights) * (1 - nothing[branch, source])
    deleted = np.nonzero(deletion_counts[:, :gap] >= LEAST_OWN_COUNT)
    deletions = (*deleted, np.full(len(deleted[0]), gap), nothing[deleted], deletion_counts[deleted])
    table = LawTable._make(map(np.append, (branch, source, target, written, own_counts), deletions))
    order = np.lexsort((-table.probability, table.source, table.branch))
    return LawTable._make(column[order] for column in table)
