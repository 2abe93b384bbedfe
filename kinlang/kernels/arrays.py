"""Array types that the kernels share."""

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
