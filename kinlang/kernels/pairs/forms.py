"""Words with all that is known of them before they are compared, and the pairs among them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kinlang.kernels.arrays import Flags, Floats, Ints, Longs, Words, ranges
from kinlang.kernels.jit import hot, kernel
from kinlang.kernels.parsim.decoding import SAMPLES

UNJUDGED = -1
PAIRS_AT_A_TIME = 1 << 13


class Forms(NamedTuple):
    """N words of P sounds in all."""

    words: Words
    traits: NDArray[np.int8]  # (P, traits)
    slot: Ints  # (P,) the sound's row in the table of correspondences
    entry: Longs  # (N,) its number in the lexicon
    doculect: Ints
    group: Ints  # of doculects
    in_panel: Flags  # whether the word speaks for its group in this concept
    parsim_set: Longs
    draws: NDArray[np.uint8]  # (N, SAMPLES) a mark of its set in each history that PARSIM drew
    known_set: Longs  # or UNJUDGED

    def take(self, chosen: Ints | Longs) -> "Forms":
        sounds = ranges(self.words.start, chosen)[0]
        of_word = (getattr(self, name)[chosen] for name in self._fields[3:])
        return Forms(self.words.take(chosen), self.traits[sounds], self.slot[sounds], *of_word)


class Pairs(NamedTuple):
    left: Longs
    right: Longs


def all_pairs(words: int) -> Iterator[Pairs]:
    """(1, 0), (2, 0), (2, 1) and so on, in pieces that fit the cache."""
    first_pair = np.arange(words + 1) * np.arange(-1, words) // 2
    step = max(PAIRS_AT_A_TIME // words, 1)
    for first in range(0, words, step):
        rows = np.arange(first, min(first + step, words))
        left = np.repeat(rows, rows)
        yield Pairs(left, np.arange(len(left)) + first_pair[first] - first_pair[left])


@hot
def shared_draws(forms: Forms, one: int, other: int) -> int:
    first, second, shared = forms.draws[np.uint64(one)], forms.draws[np.uint64(other)], np.uint8(0)
    for sample in range(SAMPLES):
        shared = np.uint8(shared + np.uint8(first[sample] == second[sample]))
    return np.int64(shared)  # type: ignore[return-value]


@hot
def kinship(forms: Forms, one: int, other: int) -> int:
    """How sure it is, from 0 to SAMPLES, that two words are cognate: by the expert, or else by PARSIM."""
    if min(forms.known_set[one], forms.known_set[other]) == UNJUDGED:
        return shared_draws(forms, one, other)
    return SAMPLES if forms.known_set[one] == forms.known_set[other] else 0


@kernel
def posteriors(forms: Forms, pairs: Pairs) -> Floats:
    """PARSIM's probability that each pair is in one set."""
    shares = np.empty(len(pairs.left), np.float32)
    for k in range(len(shares)):
        shares[k] = shared_draws(forms, pairs.left[k], pairs.right[k]) / SAMPLES
    return shares
