"""A counting sort."""

import numpy as np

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
