"""Collecting items in kernels: a counting sort, and arrays that grow."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from kinlang.kernels.arrays import Ints, Longs
from kinlang.kernels.jit import helper


@helper
def group_by(group: Ints, groups: int) -> tuple[Longs, Longs]:
    """(order, start) such that order[start[g] : start[g + 1]] are the members of group g."""
    start = np.zeros(groups + 2, np.int64)
    for g in group:
        start[g + 2] += 1
    for g in range(groups):
        start[g + 2] += start[g + 1]
    order = np.empty(len(group), np.int64)
    for member, g in enumerate(group):
        order[start[g + 1]] = member
        start[g + 1] += 1
    return order, start


@helper
def with_room(array: NDArray[Any], length: int) -> NDArray[Any]:
    """The array, or a longer copy if it is shorter than `length`."""
    if length <= len(array):
        return array
    grown = np.empty((2 * length,) + array.shape[1:], array.dtype)  # noqa: RUF005
    old, new = array.reshape(-1), grown.reshape(-1)
    for at in range(len(old)):
        new[at] = old[at]
    return grown
