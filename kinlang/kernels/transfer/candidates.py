"""Find the words of a large vocabulary that might resemble a given one, by the n-grams that they share."""

from typing import NamedTuple

import numpy as np

from kinlang.kernels.arrays import Floats, Hashes, Ints, Longs, Words
from kinlang.kernels.grouping import group_by
from kinlang.kernels.hashing import ABSENT, mix, table_size
from kinlang.kernels.jit import hot, kernel
from kinlang.kernels.pair_hmm import longest_word, sounds_of

LONGEST_GRAM = 4
# A common n-gram says little, so only its first words are visited. That bounds the time for a word.
MOST_VISITS = 192
MOST_BUCKETS = 1 << 22


class GramIndex(NamedTuple):
    """The words with an n-gram in bucket b are word[start[b] : start[b + 1]], in ascending order."""

    start: Ints
    word: Ints
    length: Ints  # (words,)


@hot
def _fill_grams(sounds: Ints, out: Hashes) -> int:
    """The whole word, and its n-grams from 2 up, with an edge at each end. Returns their number."""
    out[0], count = 1, 1
    for sound in sounds:
        out[0] = mix(out[0], sound)
    for first in range(-1, len(sounds)):
        gram = np.uint64(0)
        for at in range(first, min(first + LONGEST_GRAM, len(sounds) + 1)):
            gram = out[count] = mix(gram, sounds[at] + 1 if 0 <= at < len(sounds) else 0)
            count += at > first
    return count


@kernel
def list_grams(words: Words, buckets: int) -> tuple[Ints, Ints]:
    """The bucket of each n-gram of each word, and that word. `buckets` is a power of two."""
    count = len(words.start) - 1
    room = (LONGEST_GRAM - 1) * (len(words.sounds) + count) + count
    bucket, owner, size = np.empty(room, np.int32), np.empty(room, np.int32), 0
    grams = np.empty(LONGEST_GRAM * (longest_word(words) + 2), np.uint64)
    for word in range(count):
        for gram in grams[: _fill_grams(sounds_of(words, word), grams)]:
            bucket[size], owner[size] = gram & np.uint64(buckets - 1), word
            size += 1
    return bucket[:size], owner[:size]


@kernel
def index_grams(words: Words) -> GramIndex:
    """Index words that are in order of importance."""
    count = len(words.start) - 1
    buckets = min(table_size((LONGEST_GRAM - 1) * (len(words.sounds) + count) + count), MOST_BUCKETS)
    bucket, owner = list_grams(words, buckets)
    order, start = group_by(bucket, buckets)
    return GramIndex(start[:-1].astype(np.int32), owner[order], words.start[1:] - words.start[:-1])


@hot
def _visit(index: GramIndex, grams: Hashes, shared: Ints, met: Longs) -> int:
    size = 0
    for gram in grams:
        bucket = gram & np.uint64(len(index.start) - 2)
        first, previous = index.start[bucket], ABSENT
        for word in index.word[first : min(index.start[bucket + np.uint64(1)], first + MOST_VISITS)]:
            met[size] = word
            size += shared[np.uint32(word)] == 0
            shared[np.uint32(word)] += word != previous
            previous = word
    return size


@hot
def _keep_best(index: GramIndex, length: int, met: Longs, shared: Ints, scores: Floats, best: Ints) -> None:
    for k in range(len(best)):
        scores[k], best[k] = 0, ABSENT
    for word in met:
        score = np.float32(shared[np.uint64(word)]) / np.float32(length + index.length[np.uint64(word)] + 1)
        shared[np.uint64(word)], at = 0, len(best) - 1
        if score > scores[at]:
            while at and scores[at - 1] < score:
                scores[at], best[at] = scores[at - 1], best[at - 1]
                at -= 1
            scores[at], best[at] = score, word


@kernel
def find_candidates(index: GramIndex, words: Words, most: int) -> Ints:
    """(words, most) the indexed words that share the largest part of their n-grams, then ABSENT."""
    found = np.empty((len(words.start) - 1, most), np.int32)
    grams = np.empty(LONGEST_GRAM * (longest_word(words) + 2), np.uint64)
    shared, met = np.zeros(len(index.length), np.int32), np.empty(len(grams) * MOST_VISITS + 1, np.int64)
    scores = np.empty(most, np.float32)
    for word in range(len(found)):
        sounds = sounds_of(words, word)
        size = _visit(index, grams[: _fill_grams(sounds, grams)], shared, met)
        _keep_best(index, len(sounds), met[:size], shared, scores, found[word])
    return found
