"""Find the paragraphs that repeat an earlier one, exactly or nearly, by locality-sensitive hashing."""

import numpy as np
from numpy.typing import NDArray

from kinlang.kernels.arrays import Bytes, Flags, Hashes

BANDS, ROWS = 32, 4
SKETCH = 64  # MinHashes whose lowest byte is kept, to confirm what a band suggests
LEAST_SHARED = 0.45  # of their word pairs, for two paragraphs to be copies
PAIRS_AT_A_TIME = 1 << 18


def summarise(minhashes: NDArray[np.uint32]) -> tuple[NDArray[np.uint32], Bytes]:
    """From (paragraphs, BANDS * ROWS) MinHashes, the (BANDS, paragraphs) keys and the sketches."""
    keys = np.zeros((len(minhashes), BANDS), np.uint32)
    for row in range(ROWS):
        keys = keys * np.uint32(0x9E3779B1) + minhashes[:, row::ROWS]
    return np.ascontiguousarray(keys.T), minhashes[:, :: BANDS * ROWS // SKETCH].astype(np.uint8)


def exact_copies(keys: Hashes) -> Flags:
    is_copy = np.ones(len(keys), np.bool_)
    is_copy[np.unique(keys, return_index=True)[1]] = False
    return is_copy


def near_copies(keys: NDArray[np.uint32], sketches: Bytes) -> Flags:
    """By one band. A paragraph is compared with the first that has its key, and with the latest."""
    order, is_copy = np.argsort(keys, kind="stable"), np.zeros(len(keys), np.bool_)
    ordered = keys[order]
    repeats = np.flatnonzero(ordered[1:] == ordered[:-1]) + 1
    for first in range(0, len(repeats), PAIRS_AT_A_TIME):
        later = repeats[first : first + PAIRS_AT_A_TIME]
        for earlier in later - 1, np.searchsorted(ordered, ordered[later]):
            shared = (sketches[order[later]] == sketches[order[earlier]]).mean(axis=1)
            is_copy[order[later]] |= shared >= LEAST_SHARED
    return is_copy
