"""The best alignment of two sequences, by Needleman and Wunsch's algorithm."""

from kinlang.kernels.arrays import Floats, Ints
from kinlang.kernels.jit import hot

UNMATCHED = -1


@hot
def align(table: Floats, length: int, partner: Ints) -> None:
    """Match each item of the second sequence with one of the first's `length` items, or with none.

    On entry, table[i + 1, j + 1] is what matching i with j gains over leaving both unmatched.
    """
    for j in range(len(partner) + 1):
        table[0, j] = 0
    for i in range(1, length + 1):
        table[i, 0] = 0
        for j in range(1, len(partner) + 1):
            table[i, j] = max(table[i, j] + table[i - 1, j - 1], table[i - 1, j], table[i, j - 1])
    i = length
    for j in range(len(partner), 0, -1):
        while i and table[i, j] == table[i - 1, j]:
            i -= 1
        if table[i, j] == table[i, j - 1]:
            partner[j - 1] = UNMATCHED
        else:
            i -= 1
            partner[j - 1] = i
