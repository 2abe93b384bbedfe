"""Look words up by their endings, within a context such as a tag."""

import numpy as np
from numpy.typing import NDArray

from kinlang.kernels.arrays import Hashes, Ints
from kinlang.kernels.hashing import ABSENT, find, mix
from kinlang.kernels.jit import hot, inline, kernel
from kinlang.kernels.text.vocabulary import Vocabulary

NO_ENDING = np.uint64(0)


@inline
def lower_key(words: Vocabulary, word: int) -> NDArray[np.uint32]:
    return words.lower[words.keys.start[word] : words.keys.end[word]]


@hot
def _whole_word(word_hash: np.uint64, context: int) -> np.uint64:
    return mix(mix(1, context), word_hash)


@kernel
def ending_hashes(words: Vocabulary, word: Ints, context: Ints, longest: int) -> Hashes:
    """(items, longest + 2): each ending from the empty one up, or NO_ENDING; last, the whole word."""
    hashes = np.zeros((len(word), longest + 2), np.uint64)
    for k in range(len(word)):
        chars = lower_key(words, word[k])
        hashes[k, 0] = mix(0, context[k])
        for length in range(1, min(len(chars), longest) + 1):
            hashes[k, length] = mix(hashes[k, length - 1], chars[-length])
        hashes[k, -1] = _whole_word(words.hash[word[k]], context[k])
    return hashes


@hot
def find_endings(table: Hashes, chars: NDArray[np.uint32], context: int, rows: Ints) -> int:
    """Write the table's rows for the word's endings, from the empty one up, and return how many."""
    state = mix(0, context)
    for length in range(min(len(rows), len(chars) + 1)):
        state = mix(state, chars[len(chars) - length]) if length else state
        rows[length] = find(table, state)
        if rows[length] == ABSENT:
            return length
    return min(len(rows), len(chars) + 1)


@kernel
def choose_rules(
    table: Hashes, rules: Ints, longest: int, words: Vocabulary, word: Ints, contexts: Ints
) -> Ints:
    """For each item, the rule of its whole word, or else of its longest ending that has one, or ABSENT.

    `contexts` is (items, levels), with the most specific first, which wins a tie.
    """
    chosen, rows = np.empty(len(word), np.int32), np.empty(longest + 1, np.int32)
    for k in range(len(word)):
        chosen[k] = _choose_rule(table, rules, words, word[k], contexts[k], rows)
    return chosen


@hot
def _choose_rule(table: Hashes, rules: Ints, words: Vocabulary, word: int, contexts: Ints, rows: Ints) -> int:
    for context in contexts:
        row = find(table, _whole_word(words.hash[word], context))
        if row != ABSENT:
            return rules[row]
    rule, best_length = ABSENT, -1
    for context in contexts:
        length = find_endings(table, lower_key(words, word), context, rows) - 1
        while length > best_length and rules[rows[length]] == ABSENT:
            length -= 1
        if length > best_length:
            rule, best_length = rules[rows[length]], length
    return rule
