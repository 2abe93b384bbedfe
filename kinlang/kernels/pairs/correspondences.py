"""Which sounds stand for each other: in the whole list, and between two doculects.

So that the table has a bound, doculects form at most MOST_GROUPS groups, and each group has a slot for
its commonest sounds. In each concept, one doculect speaks for its group.
"""

from typing import Any, NamedTuple

import numpy as np

from kinlang.kernels.alignment import UNMATCHED, align
from kinlang.kernels.arrays import Bytes, Doubles, Floats, Ints, Longs
from kinlang.kernels.jit import hot, kernel
from kinlang.kernels.pair_hmm import longest_word
from kinlang.kernels.pairs.forms import Forms, kinship
from kinlang.kernels.parsim.decoding import SAMPLES

MOST_GROUPS, SLOTS = 64, 32
RARE = SLOTS - 1  # The slot of all other sounds, for which nothing is counted.
LEAST_KINSHIP = SAMPLES // 10
MATCH_BONUS = 1.2  # what two gaps cost
PRIOR_PAIRS = 4  # for each group: the weight of the sound classes against the list's own evidence


class Inventory(NamedTuple):
    """A sounds and G groups."""

    kind: Longs  # (A, A) how alike two sounds are
    likeness: Floats  # (A, A) the log odds that go with that
    slot: Ints  # (G, A)
    share: Doubles  # (G, A) of the group's sounds


def take_inventory(kind: Longs, likeness: Floats, groups: int, group: Ints, sounds: Ints) -> Inventory:
    """`group` and `sounds` have an item for each sound of each word."""
    uses = np.bincount(group * len(kind) + sounds, minlength=groups * len(kind))
    uses = uses.reshape(-1, len(kind))
    rank = (-uses).argsort(axis=1, kind="stable").argsort(axis=1)
    slot = np.minimum(rank, RARE) + SLOTS * np.arange(len(uses))[:, None]
    return Inventory(kind, likeness, slot.astype(np.int32), uses / np.maximum(uses.sum(1, keepdims=True), 1))


@hot
def _count_pair(
    forms: Forms,
    one: int,
    other: int,
    weight: int,
    likeness: Floats,
    table: Floats,
    room: Ints,
    matches: Ints,
) -> None:
    start, sounds = forms.words.start, forms.words.sounds
    length, partner = start[one + 1] - start[one], room[: start[other + 1] - start[other]]
    for i in range(length):
        for j in range(len(partner)):
            table[i + 1, j + 1] = likeness[sounds[start[one] + i], sounds[start[other] + j]] + MATCH_BONUS
    align(table, length, partner)
    for j, i in enumerate(partner):
        if i != UNMATCHED:
            matches[forms.slot[start[one] + i], forms.slot[start[other] + j]] += weight


@kernel
def survey_concept(forms: Forms, likeness: Floats, cognates: Ints, matches: Ints) -> None:
    """Add each pair's kinship to `cognates` (doculects, doculects), and to `matches` (slots, slots)."""
    size = longest_word(forms.words) + 1
    table, room = np.empty((size, size), np.float32), np.empty(size, np.int32)
    for one in range(len(forms.entry)):
        for other in range(one):
            weight = kinship(forms, one, other)
            cognates[forms.doculect[one], forms.doculect[other]] += weight
            if weight > LEAST_KINSHIP and is_counted(forms, one, other):
                _count_pair(forms, one, other, weight, likeness, table, room, matches)


@hot
def is_counted(forms: Forms, one: int, other: int) -> bool:
    return bool(forms.in_panel[one] & forms.in_panel[other] & (forms.group[one] != forms.group[other]))


class Correspondences(NamedTuple):
    kind: Longs  # (A, A)
    odds: Floats  # (A, A) how much more often than by chance two sounds match, in the whole list
    log_odds: Floats
    matches: Floats  # (slots, slots)
    all_matches: Floats  # (G, G)
    root_share: Floats  # (slots,) the square root of the sound's share in its group

    def __reduce__(self) -> tuple[Any, ...]:
        """`matches` is nearly all of the size, and mostly zeros, so it travels without them."""
        is_seen = self.matches != 0
        return _unpacked, (tuple(self._replace(matches=self.matches[is_seen])), np.packbits(is_seen, axis=1))


def _unpacked(fields: tuple[Any, ...], is_seen: Bytes) -> Correspondences:
    table, matches = Correspondences(*fields), np.zeros((len(is_seen), len(is_seen)), np.float32)
    matches[np.unpackbits(is_seen, axis=1).view(np.bool_)] = table.matches
    return table._replace(matches=matches)


def fit_correspondences(inventory: Inventory, counted: Ints, remoteness: Doubles) -> Correspondences:
    """`remoteness` (G, G) weighs the groups' matches, since close dialects only repeat each other."""
    groups, alphabet = inventory.slot.shape
    matches = np.divide(counted + counted.T, SAMPLES, dtype=np.float32)
    matches[RARE::SLOTS] = matches[:, RARE::SLOTS] = 0
    by_group = matches.reshape(groups, SLOTS, groups, SLOTS)
    all_matches = by_group.sum(axis=(1, 3))
    share = np.where(inventory.slot % SLOTS == RARE, 0, inventory.share)
    sound_of = np.zeros((len(matches), alphabet), np.float32)
    sound_of[inventory.slot, np.arange(alphabet)] = 1

    weighted = (by_group * remoteness[:, None, :, None].astype(np.float32)).reshape(matches.shape)
    seen, expected = sound_of.T @ weighted @ sound_of, share.T @ (all_matches * remoteness) @ share
    root = np.sqrt(inventory.share.mean(axis=0) + 1e-12)
    prior = PRIOR_PAIRS * groups * np.outer(root, root)
    odds = ((seen + prior * np.exp(0.8 * inventory.likeness)) / (expected + prior)).astype(np.float32)
    root_share = np.sqrt(np.bincount(inventory.slot.ravel(), share.ravel(), len(matches)) + 1e-12)
    return Correspondences(inventory.kind, odds, np.log(odds), matches, all_matches, root_share.astype("f4"))
