"""Rows of float32 scores that are padded to whole vectors."""

import numpy as np

from kinlang.kernels.arrays import Floats, Ints
from kinlang.kernels.jit import helper, hot
from kinlang.kernels.lanes import WIDTH, largest, load, maximum, spread, true_lanes

IMPOSSIBLE = -1e30
TIE = 0.05  # Log scores this close are as good as equal.


@hot
def padded(count: int) -> int:
    return (count + WIDTH - 1) // WIDTH * WIDTH


@helper
def aligned_floats(size: int) -> Floats:
    """An empty array that starts on a cache line, so that no vector straddles two."""
    spare = np.empty(size + WIDTH, np.float32)
    skip = (WIDTH - np.int64(spare.ctypes.data) // 4 % WIDTH) % WIDTH
    return spare[skip : skip + size]


@hot
def highest(scores: Floats) -> float:
    best = spread(IMPOSSIBLE)
    for first in range(0, len(scores), WIDTH):
        best = maximum(best, load(scores, first))
    return largest(best)


@hot
def select_best(scores: Floats, floor: float, count: int, most: int, out: Ints) -> int:
    """Of the first `count` items, write the `most` best above the floor to `out`, and count them."""
    size = 0
    for first in range(0, count, WIDTH):
        item, lanes = first, true_lanes(load(scores, first) > floor)
        while lanes and item < count:
            out[size] = item
            size += lanes & 1
            item, lanes = item + 1, lanes >> 1
    if size <= most:
        return size
    ceiling = np.float64(highest(scores))
    while size > most and ceiling - floor > TIE:
        middle, above = (floor + ceiling) / 2, 0
        for k in range(size):
            above += scores[out[k]] > middle
        if above < most:
            ceiling = middle
            continue
        floor, kept = middle, 0
        for k in range(size):
            out[kept] = out[k]
            kept += scores[out[k]] > floor
        size = kept
    # The items between floor and ceiling are as good as tied: the first ones get the spare places.
    spare, kept = most, 0
    for k in range(size):
        spare -= scores[out[k]] > ceiling
    for k in range(size):
        tied = not scores[out[k]] > ceiling
        if spare > 0 or not tied:
            out[kept] = out[k]
            kept, spare = kept + 1, spare - tied
    return kept
