"""Which of a few source words each target word corresponds to, if any, under the pair HMM."""

from typing import NamedTuple

import numpy as np

from kinlang.kernels.arrays import Doubles, Floats, Ints, Words
from kinlang.kernels.jit import kernel
from kinlang.kernels.lanes import WIDTH, rough_log2, store, where
from kinlang.kernels.pair_hmm import (
    SCALE_BITS,
    SHARED,
    EditTables,
    forward,
    new_block,
    set_branch,
    set_parents,
    sounds_of,
)
from kinlang.kernels.word_model import word_probabilities


class Pairing(NamedTuple):
    """N target words, each with K candidates. K is a whole number of vectors."""

    words: Words  # the target words, and then their candidates
    candidates: Ints  # (N, K) numbers in `words`
    log_odds: Floats  # (N, K) of each candidate against none, before the sounds are compared


@kernel
def log_likelihood_ratios(pairing: Pairing, laws: EditTables, bigrams: Doubles) -> Floats:
    """(N, K) log P(word | candidate) - log P(word | it is unrelated)."""
    words, candidates = pairing.words, pairing.candidates
    ratios, block = np.empty(candidates.shape, np.float32), new_block(words, len(laws.shared))
    unrelated = word_probabilities(Words(words.sounds, words.start[: len(candidates) + 1]), bigrams)
    for word in range(len(candidates)):
        for first in range(0, candidates.shape[1], WIDTH):
            longest = set_parents(block, words, candidates[word, first : first + WIDTH])
            set_branch(block, longest, laws, SHARED)
            scaled = forward(block, longest, laws, SHARED, sounds_of(words, word))
            logs = (rough_log2(scaled) - SCALE_BITS) * np.log(2)
            store(ratios[word], first, where(scaled > 0, logs - np.log(unrelated[word]), -np.inf))
    return ratios


def correspondences(pairing: Pairing, laws: EditTables, bigrams: Doubles) -> Floats:
    """(N, K) the probability of each candidate. What a row lacks of 1 is that of none."""
    odds = np.exp(np.minimum(log_likelihood_ratios(pairing, laws, bigrams) + pairing.log_odds, 60))
    return np.asarray(odds / (1 + odds.sum(axis=1, keepdims=True)), np.float32)
