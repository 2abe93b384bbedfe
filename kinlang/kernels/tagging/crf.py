"""Tagging with a linear-chain CRF whose tags share weights through their parts.

    score(tags) = sum over tokens i of  bias[t_i] + transition[t_(i-1), t_i]
                                        + sum over features f at i, parts p of t_i of weights[f, p]

A word keeps only the tags that its own features leave within a beam, and those of one main tag
pool their weight. Viterbi is exact among them.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kinlang.kernels.arrays import Floats, Hashes, Ints
from kinlang.kernels.hashing import ABSENT, find
from kinlang.kernels.jit import helper, hot, kernel
from kinlang.kernels.lanes import WIDTH, gather, load, spread, store
from kinlang.kernels.rows import IMPOSSIBLE, aligned_floats, highest, select_best
from kinlang.kernels.tagging.features import (
    MOST_WORD_FEATURES,
    TEMPLATES,
    fill_context_features,
    fill_word_features,
    word_traits,
)
from kinlang.kernels.tagging.lattice import Lattice, empty_lattice, longest_run
from kinlang.kernels.text.vocabulary import Vocabulary


class CrfTables(NamedTuple):
    """T tags and P parts. Tag number T is the sentence's edge."""

    features: Hashes  # a table of rows of `weights`
    weights: NDArray[np.int8]  # (features, P), in units of `unit`; P is a whole number of vectors
    unit: float
    parts: (
        Ints  # (most parts of a tag, T padded to whole vectors); row 0 is the main tag, part 0 has no weight
    )
    bias: Floats  # (T padded with IMPOSSIBLE,)
    transition: Floats  # (T + 1, T + 1) as [tag, previous tag]
    beam: float
    most_tags: int


class Scratch(NamedTuple):
    hashes: Hashes
    rows: Ints
    by_part: Floats
    by_tag: Floats


@helper
def new_scratch(parts: int, tags: int) -> Scratch:
    room = MOST_WORD_FEATURES + len(TEMPLATES)
    return Scratch(
        np.empty(room, np.uint64), np.empty(room, np.int32), aligned_floats(parts), aligned_floats(tags)
    )


@hot
def sum_rows(weights: NDArray[Any], rows: Ints, factor: float, by_part: Floats) -> None:
    for first in range(0, len(by_part), WIDTH):
        total = spread(0)
        for row in rows:
            total = total + load(weights, row * len(by_part) + first)
        store(by_part, first, total * factor)


@hot
def score_tags(parts: Ints, bias: Floats, by_part: Floats, by_tag: Floats) -> None:
    for first in range(0, len(bias), WIDTH):
        total = load(bias, first)
        for slot in range(len(parts)):
            total = total + gather(by_part, parts[slot, first:])
        store(by_tag, first, total)


@hot
def score_tag(parts: Ints, by_part: Floats, tag: int) -> np.float32:
    total = np.float32(0)
    for slot in range(len(parts)):
        total += by_part[np.uint32(parts[slot, np.uint32(tag)])]
    return total


@hot
def _score_parts(model: CrfTables, features: int, scratch: Scratch) -> None:
    found = 0
    for key in scratch.hashes[:features]:
        row = scratch.rows[found] = find(model.features, key)
        found += row != ABSENT
    sum_rows(model.weights, scratch.rows[:found], model.unit, scratch.by_part)


@hot
def _pool_main_tags(main: Ints, tags: Ints, by_tag: Floats, out: Floats) -> None:
    """Raise a main tag's variants until the best has the weight of them all, lest they split its vote."""
    for k, tag in enumerate(tags):
        best, total = by_tag[tag], np.float32(0)
        for other in tags:
            if other != tag and main[other] == main[tag]:
                best, total = max(best, by_tag[other]), total + np.exp(by_tag[other] - by_tag[tag])
        out[k] = 2 * by_tag[tag] + np.log(1 + total) - best if total else by_tag[tag]


@hot
def _fill_lattice(model: CrfTables, words: Vocabulary, scratch: Scratch, lattice: Lattice) -> None:
    tags, by_tag = len(model.transition) - 1, scratch.by_tag
    for word in range(len(words.hash)):
        _score_parts(model, fill_word_features(words, word, scratch.hashes), scratch)
        score_tags(model.parts, model.bias, scratch.by_part, by_tag)
        first = lattice.start[word]
        kept = select_best(by_tag, highest(by_tag) - model.beam, tags, model.most_tags, lattice.tag[first:])
        _pool_main_tags(model.parts[0], lattice.tag[first : first + kept], by_tag, lattice.score[first:])
        lattice.start[word + 1] = first + kept


@hot
def _viterbi(
    model: CrfTables,
    lattice: Lattice,
    traits: Hashes,
    sentence: Ints,
    scratch: Scratch,
    scores: Floats,
    back: NDArray[np.int16],
    out: Ints,
) -> None:
    edge = len(model.transition) - 1
    boundary = lattice.tag[-1:]
    boundary[0] = edge
    previous, before, now = boundary, scores[0], scores[1]
    before[0] = 0
    for at in range(len(sentence) + 1):
        tags, own = boundary, lattice.score[:0]
        if at < len(sentence):
            first, last = lattice.start[np.uint32(sentence[at])], lattice.start[np.uint32(sentence[at] + 1)]
            tags, own = lattice.tag[first:last], lattice.score[first:last]
        if len(tags) > 1:
            fill_context_features(traits, sentence, at, scratch.hashes)
            _score_parts(model, len(TEMPLATES), scratch)
        for k, tag in enumerate(tags):
            into, best, best_j = model.transition[np.uint32(tag)], np.float32(IMPOSSIBLE), 0
            for j in range(len(previous)):
                score = before[j] + into[np.uint32(previous[j])]
                best_j, best = j if score > best else best_j, max(score, best)
            # Scores are kept relative to one of the last step's, or a long line would outgrow float32.
            now[k], back[at, k] = best - before[0], best_j
            if len(tags) > 1:
                now[k] += own[k] + score_tag(model.parts, scratch.by_part, tag)
        previous, before, now = tags, now, before
    k = 0
    for at in range(len(sentence) - 1, -1, -1):
        k = back[at + 1, k]
        out[at] = lattice.tag[lattice.start[sentence[at]] + k]


@kernel
def decode_crf(model: CrfTables, words: Vocabulary, tokens: Ints, sentence_start: Ints) -> Ints:
    """The best tag for each token, where tokens are numbers in the vocabulary."""
    scratch = new_scratch(model.weights.shape[1], len(model.bias))
    lattice = empty_lattice(len(words.hash), len(words.hash) * model.most_tags + len(model.bias) + 1)
    _fill_lattice(model, words, scratch, lattice)
    traits, tags = word_traits(words), np.empty(len(tokens), np.int32)
    scores = np.empty((2, model.most_tags), np.float32)
    back = np.empty((longest_run(sentence_start) + 1, model.most_tags), np.int16)
    for k in range(len(sentence_start) - 1):
        sentence = slice(sentence_start[k], sentence_start[k + 1])
        _viterbi(model, lattice, traits, tokens[sentence], scratch, scores, back, tags[sentence])
    return tags
