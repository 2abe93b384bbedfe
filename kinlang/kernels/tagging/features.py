"""The CRF's features, as hashes. Stored models depend on these exact templates.

A word's own features are scored once for each distinct word. Context features are made from a few
traits of the neighbours, and only for tokens whose tag is in doubt.
"""

import numpy as np

from kinlang.kernels.arrays import Hashes, Ints
from kinlang.kernels.hashing import mix
from kinlang.kernels.jit import helper, hot, kernel
from kinlang.kernels.text.vocabulary import Vocabulary

LONGEST_SUFFIX, LONGEST_PREFIX, INFIX, MOST_INFIXES, LONGEST_LENGTH = 7, 4, 3, 8, 12
MOST_WORD_FEATURES = 3 + LONGEST_SUFFIX + LONGEST_PREFIX + MOST_INFIXES
NO_FEATURE = np.uint64(0)

WORD, SHORT_ENDING, LONG_ENDING, SHAPE, NOTHING = range(5)
SHORT, LONG = 2, 3
# Each template joins two (offset, trait).
TEMPLATES = np.array(
    [
        (-1, WORD, 0, NOTHING),
        (1, WORD, 0, NOTHING),
        (-1, LONG_ENDING, 0, NOTHING),
        (1, LONG_ENDING, 0, NOTHING),
        (-1, SHORT_ENDING, 0, NOTHING),
        (1, SHORT_ENDING, 0, NOTHING),
        (-1, SHAPE, 0, SHAPE),
        (1, SHAPE, 0, NOTHING),
        (-1, WORD, 0, WORD),
        (1, WORD, 0, WORD),
    ]
)


@hot
def fill_word_features(words: Vocabulary, word: int, out: Hashes) -> int:
    """Write the word's own features, and return their number."""
    chars = words.lower[words.keys.start[word] : words.keys.end[word]]
    out[0], out[1] = mix(1, words.lower_hash[word]), mix(2, words.shape[word])
    out[2], count = mix(3, min(len(chars), LONGEST_LENGTH)), 3
    suffix, prefix = np.uint64(4), np.uint64(5)
    for i in range(min(len(chars), LONGEST_SUFFIX)):
        suffix = out[count] = mix(suffix, chars[len(chars) - 1 - i])
        count += 1
    for i in range(min(len(chars), LONGEST_PREFIX)):
        prefix = out[count] = mix(prefix, chars[i])
        count += 1
    for last in range(len(chars) - 2, max(INFIX - 1, len(chars) - 2 - MOST_INFIXES), -1):
        infix = np.uint64(6)
        for i in range(INFIX):
            infix = mix(infix, chars[last - i])
        out[count] = infix
        count += 1
    return count


@helper
def word_traits(words: Vocabulary) -> Hashes:
    """(words + 1, traits). The last row stands for the places beyond the sentence."""
    traits = np.zeros((len(words.hash) + 1, NOTHING), np.uint64)
    for word in range(len(words.hash)):
        start, end, ending = words.keys.start[word], words.keys.end[word], np.uint64(0)
        for i in range(LONG):
            ending = mix(ending, words.lower[end - 1 - i] if end - i > start else 0)
            if i + 1 == SHORT:
                traits[word, SHORT_ENDING] = ending
        traits[word, WORD], traits[word, LONG_ENDING] = words.lower_hash[word], ending
        traits[word, SHAPE] = words.shape[word]
    return traits


@hot
def _trait(traits: Hashes, sentence: Ints, at: int, trait: int) -> np.uint64:
    if trait == NOTHING:
        return NO_FEATURE
    return traits[np.uint64(sentence[np.uint64(at)] if 0 <= at < len(sentence) else len(traits) - 1), trait]


@hot
def fill_context_features(traits: Hashes, sentence: Ints, at: int, out: Hashes) -> None:
    for k in range(len(TEMPLATES)):
        first = _trait(traits, sentence, at + TEMPLATES[k, 0], TEMPLATES[k, 1])
        out[k] = mix(mix(16 + k, first), _trait(traits, sentence, at + TEMPLATES[k, 2], TEMPLATES[k, 3]))


@kernel
def all_features(words: Vocabulary, tokens: Ints, sentence_start: Ints) -> tuple[Hashes, Hashes]:
    """For training: each word's own features, padded with NO_FEATURE, and each token's context."""
    own = np.zeros((len(words.hash), MOST_WORD_FEATURES), np.uint64)
    for word in range(len(own)):
        fill_word_features(words, word, own[word])
    traits, context = word_traits(words), np.empty((len(tokens), len(TEMPLATES)), np.uint64)
    for k in range(len(sentence_start) - 1):
        first, last = sentence_start[k], sentence_start[k + 1]
        for at in range(last - first):
            fill_context_features(traits, tokens[first:last], at, context[first + at])
    return own, context
