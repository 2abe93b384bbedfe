"""EM on the target's raw text, held to the anchors.

A word's belief is rebuilt from its anchors at every step. What the last step found enters only through
other words, which share a stem or an ending with it, and through the contexts of its tokens.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from kinlang.kernels.arrays import Doubles, Floats, Ints
from kinlang.kernels.loglinear import normalised, softmax
from kinlang.kernels.transfer.posteriors import Posteriors, add_rows, forward_backward, learn_from_peers
from kinlang.taggers.transfer.anchors import Anchors
from kinlang.taggers.transfer.text import Kind, Text

ENDINGS, STEMS = range(1, 8), range(3, 9)
# The weights of the evidence in the log domain, and how many words a shorter affix counts as.
ENDING, STEM, CONTEXT = 0.75, 0.45, 0.45
ENDING_SMOOTHING, STEM_SMOOTHING = 7.5, 3.0
MOST_CONTEXTS = 30  # A word's contexts are alike, so they count as no more than this many.
LEAST_RATIO = 1e-3
SYNTAX = 0.7  # the weight of the transitions
ADAPTATION = 0.3  # the target's share in them
OPEN_MIND = 0.02  # keeps every tag that is given for a word within reach


class Beliefs(NamedTuple):
    words: Floats  # (words, T) P(state | word)
    affinity: Floats  # (T + 1, T + 1) how much likelier two states are together than by chance


class Passage(NamedTuple):
    tokens: Ints  # numbers in `words`
    sentence_start: Ints
    words: Ints

    def posteriors(self, beliefs: Beliefs) -> Posteriors:
        return forward_backward(beliefs.words[self.words], beliefs.affinity, self.tokens, self.sentence_start)


@dataclass(frozen=True)
class Expected:
    words: Ints  # ascending
    states: Floats  # (words, T) expected counts
    fit: Floats  # (words, T) the sum of log fits to the contexts
    pairs: Doubles
    log_likelihood: float

    def __add__(self, other: "Expected") -> "Expected":
        words, row = np.unique(np.append(self.words, other.words), return_inverse=True)
        states, fit = (
            add_rows(np.vstack(both), row.astype(np.int32), len(words))
            for both in ((self.states, other.states), (self.fit, other.fit))
        )
        return Expected(
            words, states, fit, self.pairs + other.pairs, self.log_likelihood + other.log_likelihood
        )


def count_states(passage: Passage, beliefs: Beliefs) -> Expected:
    """The E-step of a passage."""
    found = passage.posteriors(beliefs)
    states, fit = (
        add_rows(rows, passage.tokens, len(passage.words))
        for rows in (found.states, np.log(found.fit + np.float32(LEAST_RATIO)))
    )
    return Expected(passage.words, states, fit, found.pairs, found.log_likelihood)


def affinities(pairs: Doubles) -> Doubles:
    """P(two states) / P(each), smoothed. Unlike P(state | previous), it imposes no tag frequencies."""
    shares = pairs / pairs.sum()
    chance = np.outer(shares.sum(axis=1) + 1e-5, shares.sum(axis=0) + 1e-5)
    smoothing = 0.05 * chance + 2e-4 * np.sqrt(chance)
    return (shares + smoothing) / (chance + smoothing)


@dataclass(frozen=True)
class Reestimation:
    text: Text
    anchors: Anchors
    source_pairs: Doubles

    def start(self) -> Beliefs:
        return self._beliefs(self.anchors.guess, affinities(self.source_pairs))

    def maximise(self, state: Beliefs, counts: Expected) -> tuple[Beliefs, float]:
        found, fit = state.words.copy(), np.zeros_like(state.words)
        found[counts.words], fit[counts.words] = normalised(counts.states), counts.fit
        is_word, tokens = self.text.kinds == Kind.WORD, np.maximum(self.text.counts, 1)
        usual = found[is_word].sum(axis=0) / max(is_word.sum(), 1) + np.float32(1e-4)
        # A token's own context is counted by the E-step, so a word that occurs once gains nothing here.
        evidence = (
            fit * (CONTEXT * (tokens - 1) / (1 + tokens / MOST_CONTEXTS) / tokens).astype("f4")[:, None]
        )
        endings, stems = self._affix_groups
        evidence += ENDING * _peer_evidence(found, usual, endings, ENDING_SMOOTHING)
        evidence += STEM * _peer_evidence(found, usual, stems, STEM_SMOOTHING)
        affinity = (1 - ADAPTATION) * affinities(self.source_pairs) + ADAPTATION * affinities(counts.pairs)
        return self._beliefs(
            self.anchors.guess + evidence * is_word[:, None], affinity
        ), counts.log_likelihood

    @cached_property
    def _affix_groups(self) -> tuple[list[Ints], list[Ints]]:
        return (
            [self.text.grouped(lambda word, n=n: word[-n:] * (len(word) > n)) for n in ENDINGS],  # type: ignore[misc]
            [self.text.grouped(lambda word, n=n: word[:n] * (len(word) >= n)) for n in STEMS],  # type: ignore[misc]
        )

    def _beliefs(self, scores: Floats, affinity: Doubles) -> Beliefs:
        _, cognate, given = self.anchors
        words = (1 - cognate.sum(axis=1, keepdims=True)) * softmax(scores) + cognate + 1e-7
        is_given = given.any(axis=1)
        words[is_given] = normalised(given[is_given] * (words[is_given] + OPEN_MIND))
        return Beliefs(words.astype(np.float32), (affinity**SYNTAX).astype(np.float32))


def _peer_evidence(found: Floats, usual: Floats, groups: Sequence[Ints], smoothing: float) -> Floats:
    """log P(state | the other words with this affix) / P(state), from the shortest affix to the longest."""
    estimate = np.tile(usual.astype(np.float32), (len(found), 1))
    for group in groups:
        learn_from_peers(found, group, smoothing, estimate)
    return np.log(estimate / usual.astype(np.float32) + np.float32(LEAST_RATIO))
