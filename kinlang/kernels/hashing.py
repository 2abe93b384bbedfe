"""64-bit hashes, and a table from hashes to row numbers.

Stored models hold these hashes, so `mix` is part of the store format.
"""

from typing import Any

import numpy as np

from kinlang.kernels.arrays import Hashes, Ints
from kinlang.kernels.jit import hot, kernel

ABSENT = -1
MOST_ROWS = (1 << 26) - 1

# A slot holds the top 38 bits of a hash, and its row plus one. The low bits chose the slot.
_ROW_MASK = np.uint64(MOST_ROWS)


@hot
def mix(state: Any, value: Any) -> np.uint64:
    product = (np.uint64(state) + np.uint64(0x632BE59BD9B4E019) ^ np.uint64(value)) * np.uint64(
        0x9E3779B97F4A7C15
    )
    return product ^ product >> np.uint64(29)


@hot
def fold(chars: Any) -> np.uint64:
    """A string as one number. It is quicker than a `mix` for each character, and needs one after it."""
    state = np.uint64(0)
    for char in chars:
        state = state * np.uint64(0x100000001B3) + np.uint64(char)
    return state


@hot
def next_random(state: Any) -> np.uint64:
    """Knuth's MMIX generator, which draws alike on every thread and machine. Use the top bits."""
    return np.uint64(state) * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)


@hot
def table_size(items: int) -> int:
    size = 16
    while size < 2 * items:
        size *= 2
    return size


@kernel
def build_table(keys: Hashes) -> Hashes:
    """The table in which `find` gives k for keys[k]."""
    slots = np.zeros(table_size(len(keys)), np.uint64)
    last = np.uint64(len(slots) - 1)
    for row, key in enumerate(keys):
        slot = key & last
        while slots[slot]:
            slot = slot + np.uint64(1) & last
        slots[slot] = key & ~_ROW_MASK | np.uint64(row + 1)
    return slots


@hot
def find(slots: Hashes, key: np.uint64) -> int:
    last = np.uint64(len(slots) - 1)
    slot = key & last
    while slots[slot] and (slots[slot] ^ key) > _ROW_MASK:
        slot = slot + np.uint64(1) & last
    return np.int64(slots[slot] & _ROW_MASK) - 1  # type: ignore[return-value]


@kernel
def find_all(slots: Hashes, keys: Hashes) -> Ints:
    rows = np.empty(len(keys), np.int32)
    for k, key in enumerate(keys):
        rows[k] = find(slots, key)
    return rows
