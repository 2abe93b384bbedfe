"""Array types that the kernels share."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Bytes = NDArray[np.uint8]
Flags = NDArray[np.bool_]
Hashes = NDArray[np.uint64]


class Words(NamedTuple):
    """Words as sound numbers: word w is sounds[start[w] : start[w + 1]]."""

    sounds: Ints
    start: Ints

    def take(self, chosen: Ints | Longs) -> "Words":
        sounds, start = ranges(self.start, chosen)
        return Words(self.sounds[sounds], start.astype(np.int32))


def cut_longer(start: Ints, longest: int) -> Ints:
    """The starts of the same ranges, with each one that is longer than `longest` cut into several."""
    long = np.flatnonzero(np.diff(start) > longest)
    cuts = [np.arange(start[k], start[k + 1], longest) for k in long]
    return np.unique(np.concatenate([start, *cuts])).astype(np.int32)


def ranges(start: Ints | Longs, chosen: Sequence[int] | Ints | Longs) -> tuple[Longs, Longs]:
    """The ranges start[k] : start[k + 1] of the chosen k, end to end, and where each now starts."""
    first = start[:-1][chosen]
    lengths = start[1:][chosen] - first
    new_start = np.concatenate([[0], lengths.cumsum()]).astype(np.int64)
    return np.repeat(first - new_start[:-1], lengths) + np.arange(new_start[-1]), new_start
