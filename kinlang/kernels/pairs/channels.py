"""Sixteen alignments of two words at once, one in each lane, each under its own weights.

An alignment skips a beginning of each word, matches sounds with gaps between them, and skips the ends.
So one channel may insist on whole words, while another seeks a stem among affixes.
"""

import numpy as np

from kinlang.kernels.arrays import Floats
from kinlang.kernels.jit import hot, kernel
from kinlang.kernels.lanes import WIDTH, Lanes, load, maximum, rough_log2, spread, store
from kinlang.kernels.pair_hmm import longest_word
from kinlang.kernels.pairs.correspondences import LEAST_KINSHIP, Correspondences
from kinlang.kernels.pairs.forms import Forms, Pairs, kinship
from kinlang.kernels.pairs.traits import ONE, TRAITS
from kinlang.kernels.parsim.decoding import SAMPLES
from kinlang.kernels.rows import IMPOSSIBLE, aligned_floats

# The rows of the weights: one for each trait of an unmatched sound, what is added to that before the
# first match and after the last, and the features of a match.
GAP, BEFORE, AFTER = range(3)
TRAIT_COUNT = len(TRAITS)
BOTH_FIRST, BOTH_LAST, LIST_ODDS, OWN_ODDS, KIND = range(3 * TRAIT_COUNT, 3 * TRAIT_COUNT + 5)

# The features of a pair: each channel's score, the same per sound, the two lengths, and 1.
SCORE_SCALE = 0.2
FEATURES = 2 * WIDTH + 3
LONG = 12  # Longer words than this are too rare to learn from, and are scaled down to it.
PRIOR_MATCHES = 8  # the weight of the whole list's odds against those of two groups


@hot
def _weigh(forms: Forms, weights: Floats, sound: int, role: int) -> Lanes:
    total = spread(0)
    for trait in range(TRAIT_COUNT):
        total = total + load(weights, (role * TRAIT_COUNT + trait) * WIDTH) * forms.traits[sound, trait]
    return total * (1 / ONE)


@hot
def _weigh_word(forms: Forms, weights: Floats, word: int, costs: Floats, totals: Floats) -> None:
    """For each sound: its gap, and the extra for skipping all before it and all after it."""
    first, end = forms.words.start[word], forms.words.start[word + 1]
    gaps, before, after = spread(0), spread(0), spread(0)
    for sound in range(first, end):
        gap, mirrored = _weigh(forms, weights, sound, GAP), first + end - 1 - sound
        store(costs, (3 * sound + GAP) * WIDTH, gap)
        store(costs, (3 * sound + BEFORE) * WIDTH, before)
        store(costs, (3 * mirrored + AFTER) * WIDTH, after)
        gaps, before = gaps + gap, before + _weigh(forms, weights, sound, BEFORE)
        after = after + _weigh(forms, weights, mirrored, AFTER)
    store(totals, word * WIDTH, gaps)


@hot
def _best_gain(
    forms: Forms, table: Correspondences, weights: Floats, one: int, other: int, costs: Floats, row: Floats
) -> Lanes:
    """What the best alignment gains over leaving every sound unmatched."""
    start, sounds = forms.words.start, forms.words.sounds
    first, length = np.int64(start[other]), np.int64(start[other + 1] - start[other])
    # A pair's own matches were counted, and must not vouch for it.
    sure = kinship(forms, one, other)
    own = np.float32(sure / SAMPLES if sure > LEAST_KINSHIP else 0)
    all_matches = table.all_matches[forms.group[one], forms.group[other]]
    by_list, by_groups = load(weights, LIST_ODDS * WIDTH), load(weights, OWN_ODDS * WIDTH) * np.log(2)
    prior, best = np.float32(PRIOR_MATCHES), spread(IMPOSSIBLE)
    for j in range(length):
        store(row, j * WIDTH, best)
    for x in range(start[one], start[one + 1]):
        a, u = np.uint32(sounds[x]), np.uint32(forms.slot[x])
        gap, before = load(costs, (3 * x + GAP) * WIDTH), load(costs, (3 * x + BEFORE) * WIDTH)
        after, diagonal, left = load(costs, (3 * x + AFTER) * WIDTH), spread(IMPOSSIBLE), spread(IMPOSSIBLE)
        if x == start[one]:
            diagonal = load(weights, BOTH_FIRST * WIDTH)
        for j in range(length):
            y = first + j
            b, v = np.uint32(sounds[np.uint64(y)]), np.uint32(forms.slot[np.uint64(y)])
            root = table.root_share[u] * table.root_share[v]
            seen = max(table.matches[u, v] - own, np.float32(0)) + prior * root * table.odds[a, b]
            match = load(weights, (KIND + table.kind[a, b]) * WIDTH) + by_list * table.log_odds[a, b]
            match = match + by_groups * rough_log2(spread(seen / ((all_matches * root + prior) * root)))
            match = match - gap - load(costs, (3 * y + GAP) * WIDTH)
            opening = before + load(costs, (3 * y + BEFORE) * WIDTH)
            matched = match + (maximum(diagonal, opening) if j or x > start[one] else diagonal)
            diagonal = load(row, j * WIDTH)
            left = maximum(maximum(matched, diagonal), left)
            store(row, j * WIDTH, left)
            if j == length - 1 and x == start[one + 1] - 1:
                matched = matched + load(weights, BOTH_LAST * WIDTH)
            best = maximum(best, matched + after + load(costs, (3 * y + AFTER) * WIDTH))
    return best


@kernel
def weigh_words(forms: Forms, weights: Floats) -> tuple[Floats, Floats]:
    """What each channel charges for leaving sounds unmatched: by sound, and for each whole word."""
    costs, totals = aligned_floats(3 * len(forms.slot) * WIDTH), aligned_floats(len(forms.entry) * WIDTH)
    for word in range(len(forms.entry)):
        _weigh_word(forms, weights, word, costs, totals)
    return costs, totals


@kernel
def alignment_features(
    forms: Forms, table: Correspondences, weights: Floats, weighed: tuple[Floats, Floats], pairs: Pairs
) -> Floats:
    """(pairs, FEATURES)"""
    (costs, totals), start, longest = weighed, forms.words.start, longest_word(forms.words)
    features, row = np.empty((len(pairs.left), FEATURES), np.float32), aligned_floats(longest * WIDTH)
    logs = np.empty(longest + 1, np.float32)
    for length in range(1, longest + 1):
        logs[length] = np.log(min(length, LONG) / 5)
    for k in range(len(features)):
        one, other = pairs.left[k], pairs.right[k]
        score = _best_gain(forms, table, weights, one, other, costs, row)
        score = score + load(totals, one * WIDTH) + load(totals, other * WIDTH)
        m, n = start[one + 1] - start[one], start[other + 1] - start[other]
        store(features, k * FEATURES, score * (SCORE_SCALE * min(2 * LONG / (m + n), 1)))
        store(features, k * FEATURES + WIDTH, score * (2 / (m + n)))
        features[k, -3], features[k, -2], features[k, -1] = logs[min(m, n)], logs[max(m, n)], 1
    return features
