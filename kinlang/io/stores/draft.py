"""Arrays as zarr's files, in memory. Sending those at once spares a remote store many round trips."""

from collections.abc import Sequence
from typing import Any

import numcodecs
import numpy as np
import zarr
from numpy.typing import NDArray
from zarr.codecs import ZstdCodec
from zarr.core.buffer.cpu import Buffer
from zarr.storage import MemoryStore

CHUNK_LENGTH = 1 << 22


class Draft:
    def __init__(self) -> None:
        self.files: dict[str, Any] = {}
        self.root = zarr.create_group(MemoryStore(self.files))

    def add(
        self, path: str, values: NDArray[Any], dimensions: Sequence[str] | None = None, **attributes: Any
    ) -> None:
        """An array of objects holds strings, and has a chunk for each row."""
        *leading, length = values.shape
        is_text, length = values.dtype == object, max(length, 1)
        array = self.root.create_array(
            path,
            shape=values.shape,
            dtype=str if is_text else values.dtype,
            chunks=(*[1] * len(leading), length) if is_text else (*leading, min(length, CHUNK_LENGTH)),
            compressors=ZstdCodec(),
            dimension_names=dimensions,
            attributes=attributes,
            # With every chunk written, a missing one is known to be damage.
            config={"write_empty_chunks": True},
        )
        if not is_text:
            array[...] = values
        elif values.size:  # zarr would convert every string twice, which takes twice as long.
            for row in np.ndindex(*leading):
                chunk = numcodecs.Zstd().encode(numcodecs.VLenUTF8().encode(values[row]))
                self.files[f"{path}/{array.metadata.encode_chunk_key((*row, 0))}"] = Buffer.from_bytes(chunk)
