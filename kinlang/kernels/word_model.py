"""The bigram model of new words (section 7.3). Its tables are (A + 1, A + 1): A is the word's edge."""

import numpy as np

from kinlang.kernels.arrays import Doubles, Longs, Words
from kinlang.kernels.jit import helper, kernel
from kinlang.kernels.pair_hmm import sounds_of
from kinlang.kernels.sparse import UNITS, to_units

LEAST_PROBABILITY = 1e-250
PSEUDO_COUNTS = 100


@helper
def word_probabilities(words: Words, bigrams: Doubles) -> Doubles:
    edge, probabilities = len(bigrams) - 1, np.empty(len(words.start) - 1)
    for word in range(len(probabilities)):
        previous, product = edge, 1.0
        for sound in sounds_of(words, word):
            previous, product = sound, product * bigrams[previous, sound]
        probabilities[word] = max(product * bigrams[previous, edge], LEAST_PROBABILITY)
    return probabilities


@kernel
def count_bigrams(words: Words, weights: Doubles, units: Longs) -> None:
    edge = len(units) - 1
    for word, weight in enumerate(weights):
        previous = edge
        for sound in sounds_of(words, word):
            units[previous, sound] += to_units(weight)
            previous = sound
        units[previous, edge] += to_units(weight)


def fit_bigrams(units: Longs) -> Doubles:
    """P(next sound | sound), smoothed towards the unigram model."""
    counts = units / UNITS
    unigrams = counts.sum(axis=0) + 0.5
    smoothed = counts + PSEUDO_COUNTS * unigrams / unigrams.sum()
    return np.asarray(smoothed / smoothed.sum(axis=1, keepdims=True))


def bigram_model(words: Words, alphabet: int) -> Doubles:
    """The model of words that each count once."""
    units = np.zeros((alphabet + 1, alphabet + 1), np.int64)
    count_bigrams(words, np.ones(len(words.start) - 1), units)
    return fit_bigrams(units)
