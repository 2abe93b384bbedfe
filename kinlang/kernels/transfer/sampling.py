"""Choose some of a text's sentences: at random, or those that cover the most for their cost."""

import heapq

import numpy as np

from kinlang.kernels.arrays import Doubles, Hashes, Ints, Longs
from kinlang.kernels.hashing import fold, mix
from kinlang.kernels.jit import hot, kernel
from kinlang.kernels.text.strings import Strings, string_at


@kernel
def hash_sentences(forms: Strings, sentence_start: Ints) -> Hashes:
    """A random order that depends on nothing but each sentence's own tokens."""
    keys = np.zeros(len(sentence_start) - 1, np.uint64)
    for sentence in range(len(keys)):
        key = np.uint64(0)
        for token in range(sentence_start[sentence], sentence_start[sentence + 1]):
            key = mix(key, fold(string_at(forms, token)))
        keys[sentence] = mix(key, 0)
    return keys


@hot
def _gain(features: Ints, worth: Doubles, words: Ints) -> float:
    total = 0.0
    for word in words:
        for feature in features[word]:
            total += worth[feature]
    return total


@kernel
def choose_sentences(
    tokens: Ints,
    sentence_start: Ints,
    features: Ints,
    worth: Doubles,
    cost: Doubles,
    decay: float,
    budget: int,
) -> Longs:
    """Sentences of at least `budget` tokens in all, if there are so many, by lazy greedy search.

    `features` is (words, features of a word). Each time one is covered, its `worth` shrinks by `decay`.
    """
    worth, chosen, size = worth.copy(), np.empty(len(cost), np.int64), 0
    queue = [(-np.inf, sentence) for sentence in range(len(cost))]
    while queue and budget > 0:
        _, sentence = heapq.heappop(queue)
        words = tokens[sentence_start[sentence] : sentence_start[sentence + 1]]
        entry = -_gain(features, worth, words) / cost[sentence], sentence
        if queue and queue[0] < entry:
            heapq.heappush(queue, entry)
            continue
        chosen[size], size, budget = sentence, size + 1, budget - len(words)
        for word in words:
            for feature in features[word]:
                worth[feature] *= decay
    return chosen[:size]
