"""Tagging with TnT's second-order HMM (Brants 2000).

    score(states) = sum over i, and once more for the end, of
                    log P(s_i | s_(i-2), s_(i-1)) + log P(word_i | s_i)

A state is a tag with or without a capital. State number S is the sentence's edge.
"""

from typing import NamedTuple

import numpy as np

from kinlang.kernels.arrays import Doubles, Flags, Floats, Hashes, Ints
from kinlang.kernels.hashing import ABSENT, find, mix
from kinlang.kernels.jit import helper, hot, kernel
from kinlang.kernels.rows import IMPOSSIBLE, aligned_floats, highest, padded, select_best
from kinlang.kernels.tagging.endings import find_endings, lower_key
from kinlang.kernels.tagging.lattice import Lattice, empty_lattice, longest_run
from kinlang.kernels.text.characters import UPPER
from kinlang.kernels.text.vocabulary import Vocabulary

LONGEST_SUFFIX = 10
MOST_GUESSES = 24  # tags for an unknown word
LEAST_GUESS = 1e-3  # as a share of the likeliest tag's probability


class Emissions(NamedTuple):
    lexicon: Lattice  # P(tag | word) for each known word
    suffix_table: Hashes  # endings in the context of their word's capitalisation
    suffixes: Lattice  # the relative frequencies of tags for each ending
    theta: float  # the weight of the next shorter ending
    state: Ints  # (2, T) by capitalisation and tag
    log_prior: Floats  # (S,)


class Transitions(NamedTuple):
    trigram_table: Hashes
    trigram: Floats  # log P of each trigram that was seen
    backoff: Floats  # (S + 1, S + 1) [previous, state] log P of the others
    has_trigrams: Flags  # (S + 1, S + 1) for the two states before


@hot
def _trigram_key(first: int, second: int, third: int) -> np.uint64:
    return mix(mix(first, second << 20), third)


@kernel
def trigram_keys(trigrams: Ints) -> Hashes:
    keys = np.empty(len(trigrams), np.uint64)
    for k in range(len(keys)):
        keys[k] = _trigram_key(trigrams[k, 0], trigrams[k, 1], trigrams[k, 2])
    return keys


@hot
def _guess(model: Emissions, words: Vocabulary, word: int, rows: Ints, shares: Floats) -> None:
    """P(tag | ending) = (frequency + theta P(tag | the next shorter ending)) / (1 + theta)"""
    for tag in range(len(shares)):
        shares[tag] = 0
    capital, suffixes = 1 if words.initial[word] == UPPER else 0, model.suffixes
    found = find_endings(model.suffix_table, lower_key(words, word), capital, rows)
    found = found or find_endings(model.suffix_table, lower_key(words, word), 1 - capital, rows)
    left = 1.0
    for length in range(found - 1, -1, -1):
        weight = left / (1 + model.theta) if length else left
        for k in range(suffixes.start[rows[length]], suffixes.start[rows[length] + 1]):
            shares[suffixes.tag[k]] += weight * suffixes.score[k]
        left -= weight


@kernel
def tnt_lattice(model: Emissions, words: Vocabulary, known_as: Ints) -> Lattice:
    """Each word's states, with log P(word | state) up to a constant: log P(tag | word) / P(state)."""
    tags, lexicon = model.state.shape[1], model.lexicon
    room = len(known_as) * max(MOST_GUESSES, longest_run(lexicon.start)) + tags + 1
    lattice, rows = empty_lattice(len(known_as), room), np.empty(LONGEST_SUFFIX + 1, np.int32)
    shares, logs = aligned_floats(padded(tags)), aligned_floats(padded(tags))
    for word, known in enumerate(known_as):
        first = lattice.start[word]
        if known == ABSENT:
            _guess(model, words, word, rows, shares)
            least = highest(shares) * LEAST_GUESS
            for tag in range(len(shares)):
                logs[tag] = np.log(shares[tag]) if shares[tag] > least else IMPOSSIBLE
            size = select_best(logs, np.log(least) - 1, tags, MOST_GUESSES, lattice.tag[first:])
        else:
            size = lexicon.start[known + 1] - lexicon.start[known]
            for k in range(size):
                tag = lattice.tag[first + k] = lexicon.tag[lexicon.start[known] + k]
                logs[tag] = np.log(lexicon.score[lexicon.start[known] + k])
        for k in range(first, first + size):
            state = model.state[1 if words.initial[word] == UPPER else 0, lattice.tag[k]]
            lattice.score[k] = logs[lattice.tag[k]] - model.log_prior[state]
            lattice.tag[k] = state
        lattice.start[word + 1] = first + size
    return lattice


@hot
def _log_transition(model: Transitions, first: int, second: int, third: int) -> float:
    if model.has_trigrams[first, second]:
        row = find(model.trigram_table, _trigram_key(first, second, third))
        if row != ABSENT:
            return model.trigram[row]
    return model.backoff[second, third]


@hot
def _extend(
    model: Transitions,
    states: Ints,
    emissions: Floats,
    beam: float,
    paths: Ints,
    scores: Doubles,
    first: int,
    last: int,
) -> int:
    """Extend paths[first:last], rows of (state, path before) grouped by state. Returns the new end."""
    end, peak = last, -np.inf
    for k, state in enumerate(states):
        for path in range(first, last):
            previous = paths[path, 0]
            score = (
                scores[path]
                + emissions[k]
                + _log_transition(model, paths[paths[path, 1], 0], previous, state)
            )
            is_new_pair = path == first or previous != paths[path - 1, 0]
            end += is_new_pair
            if is_new_pair or score > scores[end - 1]:
                paths[end - 1, 0], paths[end - 1, 1], scores[end - 1] = state, path, score
                peak = max(peak, score)
    kept = last
    for path in range(last, end):
        paths[kept, 0], paths[kept, 1], scores[kept] = paths[path, 0], paths[path, 1], scores[path]
        kept += scores[path] >= peak - beam
    return kept


@helper
def _doubled(paths: Ints, scores: Doubles) -> tuple[Ints, Doubles]:
    return np.concatenate((paths, paths)), np.concatenate((scores, scores))


@kernel
def decode_tnt(model: Transitions, lattice: Lattice, tokens: Ints, sentence_start: Ints, beam: float) -> Ints:
    """The best state for each token, by Viterbi over the pairs of states within `beam` of the best."""
    edge, nothing = np.full(1, len(model.backoff) - 1, np.int32), np.zeros(1, np.float32)
    room = (longest_run(lattice.start) + 1) ** 2
    paths, scores, found = (
        np.empty((2 * room, 2), np.int32),
        np.empty(2 * room),
        np.empty(len(tokens), np.int32),
    )
    for sentence in range(len(sentence_start) - 1):
        paths[0, 0], paths[0, 1], scores[0] = edge[0], 0, 0
        first, last = 0, 1
        for token in range(sentence_start[sentence], sentence_start[sentence + 1]):
            if last + 2 * room > len(scores):
                paths, scores = _doubled(paths, scores)
            own = slice(lattice.start[tokens[token]], lattice.start[tokens[token] + 1])
            first, last = (
                last,
                _extend(model, lattice.tag[own], lattice.score[own], beam, paths, scores, first, last),
            )
        _extend(model, edge, nothing, 0.0, paths, scores, first, last)
        path = last
        for token in range(sentence_start[sentence + 1] - 1, sentence_start[sentence] - 1, -1):
            path = paths[path, 1]
            found[token] = paths[path, 0]
    return found
