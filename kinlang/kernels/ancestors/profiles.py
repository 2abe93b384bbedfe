"""Align the words of each set, by fitting one word at a time to the profile of the others."""

from typing import NamedTuple

import numpy as np

from kinlang.kernels.alignment import UNMATCHED, align
from kinlang.kernels.arrays import Floats, Ints, Longs, Words
from kinlang.kernels.jit import helper, hot, kernel
from kinlang.kernels.pair_hmm import longest_word

PASSES = 3


class Sets(NamedTuple):
    """Cognate sets, end to end. An entry is one word of one doculect; a word may have many entries."""

    words: Words
    first_word: Longs  # (sets + 1,)
    first_entry: Longs  # (sets + 1,)
    entry_leaf: Ints
    entry_word: Ints  # counted from its set's first word


class Matching(NamedTuple):
    odds: Floats  # (A, A) how much likelier a sound is in the column of another than anywhere
    loss: float  # the chance that a word lacks a column that all the others have
    insertion: float  # the chance of a sound that is in no column


class _Profile(NamedTuple):
    """Columns keep their numbers while others come between them."""

    odds: Floats  # (numbers, A) the sum over the column's sounds of weight * odds
    filled: Floats  # (numbers,) the weight of the words that have a sound there
    members: Ints  # (numbers,)
    order: Ints  # the numbers of the columns from left to right, and then the unused ones
    spare: Ints
    partner: Ints
    table: Floats


@hot
def _count(profile: _Profile, odds: Floats, sounds: Ints, columns: Ints, weight: float) -> None:
    for at, column in enumerate(columns):
        profile.filled[column] += weight
        profile.members[column] += 1 if weight > 0 else -1
        for sound in range(len(odds)):
            profile.odds[column, sound] += np.float32(weight) * odds[sounds[at], sound]


@hot
def _drop_empty(profile: _Profile, width: int) -> int:
    kept = 0
    for at in range(width):
        if profile.members[profile.order[at]]:
            profile.order[kept], profile.order[at] = profile.order[at], profile.order[kept]
            kept += 1
    return kept


@hot
def _place(
    profile: _Profile, width: int, total: float, matching: Matching, sounds: Ints, columns: Ints
) -> int:
    """Choose the word's columns, making new ones as needed, and return the new width."""
    order, partner = profile.order, profile.partner[: len(sounds)]
    for i, column in enumerate(order[:width]):
        absent = max(total - profile.filled[column], 0) + matching.loss * profile.filled[column]
        for j, sound in enumerate(sounds):
            profile.table[i + 1, j + 1] = np.log(
                max(profile.odds[column, sound], 1e-6) / absent / matching.insertion
            )
    align(profile.table, width, partner)
    old, grown, size = 0, width, 0
    for j, match in enumerate(partner):
        # A new column comes straight after the last match, or at the far left if there is none yet.
        while old <= match:
            profile.spare[size], old, size = order[old], old + 1, size + 1
        columns[j] = order[grown if match == UNMATCHED else match]
        if match == UNMATCHED:
            profile.spare[size], grown, size = columns[j], grown + 1, size + 1
            profile.filled[columns[j]] = 0
            for sound in range(len(matching.odds)):
                profile.odds[columns[j], sound] = 0
    for at in range(old, width):
        profile.spare[size], size = order[at], size + 1
    for at in range(size):
        order[at] = profile.spare[at]
    return size


@helper
def _align_set(words: Words, weights: Floats, matching: Matching, column: Ints) -> int:
    """Fill in the column of each sound, and return the number of columns."""
    start, most, longest = words.start, words.start[-1] - words.start[0], longest_word(words)
    profile = _Profile(
        np.empty((most, len(matching.odds)), np.float32),
        np.empty(most, np.float32),
        np.zeros(most, np.int32),
        np.arange(most, dtype=np.int32),
        np.empty(most, np.int32),
        np.empty(longest, np.int32),
        np.empty((most + 1, longest + 1), np.float32),
    )
    width, total, middle = 0, 0.0, len(weights) // 2
    for turn in range(PASSES if len(weights) > 2 else 1):
        # Words are sorted by length, and those of middling length make the best beginning.
        for step in range(len(weights)):
            word = middle - (step + 1) // 2 if step % 2 else middle + step // 2
            sounds, columns = (
                words.sounds[start[word] : start[word + 1]],
                column[start[word] : start[word + 1]],
            )
            if turn:
                _count(profile, matching.odds, sounds, columns, -weights[word])
                width, total = _drop_empty(profile, width), total - weights[word]
            width = _place(profile, width, total, matching, sounds, columns)
            _count(profile, matching.odds, sounds, columns, weights[word])
            total += weights[word]
    for place in range(width):
        profile.spare[profile.order[place]] = place
    for sound in range(start[0], start[-1]):
        column[sound] = profile.spare[column[sound]]
    return width


@kernel
def align_sets(sets: Sets, matching: Matching) -> tuple[Ints, Ints]:
    """The column of each sound, and the width of each set."""
    column, width = np.empty(len(sets.words.sounds), np.int32), np.empty(len(sets.first_word) - 1, np.int32)
    for k in range(len(width)):
        words = Words(sets.words.sounds, sets.words.start[sets.first_word[k] : sets.first_word[k + 1] + 1])
        weights = np.zeros(len(words.start) - 1, np.float32)
        for word in sets.entry_word[sets.first_entry[k] : sets.first_entry[k + 1]]:
            weights[word] = np.sqrt(weights[word] ** 2 + 1)
        width[k] = _align_set(words, weights, matching, column)
    return column, width
