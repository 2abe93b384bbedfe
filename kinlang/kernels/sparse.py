"""Expected counts as sparse vectors of whole numbers.

Whole numbers add to the same total in any order, so no batching can change a result.
"""

from typing import NamedTuple

import numpy as np

from kinlang.kernels.arrays import Ints, Longs
from kinlang.kernels.jit import hot, kernel

UNITS = 1024  # Units in a count of one. Rounding to them is also what keeps counts sparse.


class SparseCounts(NamedTuple):
    keys: Longs  # ascending
    units: Longs

    def to_dense(self, shape: tuple[int, ...]) -> Ints:
        dense = np.zeros(shape, np.int32)
        dense.reshape(-1)[self.keys] = self.units
        return dense


def from_rows(rows: Longs) -> SparseCounts:
    """Add up rows of (key, units)."""
    keys, of_row = np.unique(rows[:, 0], return_inverse=True)
    return SparseCounts(keys, np.bincount(of_row, rows[:, 1]).astype(np.int64))


def from_dense(dense: Ints) -> SparseCounts:
    keys = np.flatnonzero(dense != 0)
    return SparseCounts(keys, dense.take(keys).astype(np.int64))


@hot
def to_units(count: float) -> int:
    return int(np.floor(count * UNITS + 0.5))


@kernel
def add_sparse(left: SparseCounts, right: SparseCounts) -> SparseCounts:
    keys = np.empty(len(left.keys) + len(right.keys), np.int64)
    units = np.empty_like(keys)
    beyond = np.iinfo(np.int64).max
    i = j = size = 0
    while i < len(left.keys) or j < len(right.keys):
        first = left.keys[i] if i < len(left.keys) else beyond
        second = right.keys[j] if j < len(right.keys) else beyond
        keys[size] = min(first, second)
        units[size] = (left.units[i] if first <= second else 0) + (right.units[j] if second <= first else 0)
        i += first <= second
        j += second <= first
        size += 1
    return SparseCounts(keys[:size], units[:size])
