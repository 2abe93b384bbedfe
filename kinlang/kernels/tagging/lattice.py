"""The tags that each word of a vocabulary may have."""

from typing import NamedTuple

import numpy as np

from kinlang.kernels.arrays import Floats, Ints
from kinlang.kernels.jit import helper, hot


class Lattice(NamedTuple):
    """Word w may have the tags tag[start[w] : start[w + 1]], with these log scores out of context."""

    start: Ints
    tag: Ints
    score: Floats


@helper
def empty_lattice(words: int, room: int) -> Lattice:
    return Lattice(np.zeros(words + 1, np.int32), np.empty(room, np.int32), np.empty(room, np.float32))


@hot
def longest_run(start: Ints) -> int:
    """The most tokens in a sentence, or the most tags of a word."""
    longest = 0
    for k in range(len(start) - 1):
        longest = max(longest, start[k + 1] - start[k])
    return longest
