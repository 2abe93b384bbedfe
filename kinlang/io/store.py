"""What every kinlang store has in common: its identity, checkpoints and the mark of completion."""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np
import zarr
from numpy.typing import NDArray
from zarr.core.sync import sync
from zarr.storage import MemoryStore

from kinlang import __version__
from kinlang.errors import KinlangError
from kinlang.io.files import Location, explained, locate

FORMAT_VERSION = 1
CHUNK_LENGTH = 1 << 22

Arrays = Mapping[str, NDArray[Any]]


@dataclass(frozen=True)
class Job:
    """All that decides a result. Where and on how many workers it runs is no part of it."""

    kind: str
    options: dict[str, Any]
    input_digest: str
    # Where each part of the result is checked against its own input, an unfinished store may be
    # resumed with mended files. Their state then counts only once the store is complete.
    file_stamps: str = ""


class Variable(NamedTuple):
    dimensions: tuple[str, ...]
    dtype: type
    meaning: str


def digest(texts: Iterable[Sequence[str]]) -> str:
    hasher = hashlib.sha256()
    for cells in texts:
        hasher.update("\0".join([str(len(cells)), *cells, ""]).encode(errors="surrogatepass"))
    return hasher.hexdigest()


class Store:
    """A zarr group whose root attribute `kinlang` says what it holds and how far it has come."""

    def __init__(self, name: str, group: zarr.Group) -> None:
        self.name, self.group = name, group

    @classmethod
    def open(cls, location: Location) -> "Store":
        """A finished store, for reading."""
        if (store := cls._existing(location, "r")) is None:
            raise KinlangError(f"cannot read {location}: no such store")
        if not store.complete:
            raise KinlangError(f"{location} is unfinished. Run the command that began it again to resume.")
        return store

    @classmethod
    def finished(cls, location: Location, job: Job) -> "Store | None":
        """The job's store if it is complete. Like `claim` it refuses another job's, but it writes nothing."""
        if (store := cls._existing(location, "r")) is None:
            return None
        store._refuse_other_job(job)
        return store if store.complete else None

    @classmethod
    def claim(
        cls, location: Location | None, job: Job, overwrite: bool = False, disposable: bool = False
    ) -> "Store":
        """The store for a job: new, or the one that the same job began. None is a store in memory.

        A `disposable` store is only a step towards a file, so another job's is replaced unasked.
        """
        store = None if location is None else cls._existing(location, "r+")
        record = asdict(job) | {"format_version": FORMAT_VERSION, "version": __version__}
        fresh: dict[str, Any] = record | {"checkpoint": None, "complete": False}
        if store is None:
            name = "memory" if location is None else str(location)
            with explained("write", name):
                target = MemoryStore() if location is None else _address(location)
                return cls(name, zarr.create_group(target, attributes={"kinlang": fresh}))
        overwrite = overwrite or (disposable and bool(store._difference(job)))
        if not overwrite:
            store._refuse_other_job(job)
        if overwrite or (not store.complete and store.record["version"] != __version__):
            store._set_record(fresh)
            store.delete(*store.children(""))
        elif not store.complete:
            store._set_record(store.record | record)
            store._drop_old_checkpoint()
        return store

    @classmethod
    def _existing(cls, location: Location, mode: Any) -> "Store | None":
        filesystem, path = locate(location)
        with explained("read", location):
            if not filesystem.exists(path):
                return None
            # A `.partial` file is what zarr leaves when it is killed during its first write.
            if filesystem.isdir(path) and all(
                name.endswith(".partial") for name in filesystem.ls(path, detail=False)
            ):
                return None
            group = None
            with suppress(ValueError, TypeError, FileNotFoundError, FileExistsError, NotADirectoryError):
                group = zarr.open_group(_address(location), mode=mode, zarr_format=3, use_consolidated=False)
        if group is None or "kinlang" not in group.attrs:
            raise KinlangError(f"{location} exists and is not a kinlang store")
        store = cls(str(location), group)
        if store.record["format_version"] > FORMAT_VERSION:
            raise KinlangError(
                f"{location} was written by kinlang {store.record['version']}. Upgrade to read it."
            )
        return store

    def _difference(self, job: Job) -> str:
        record, options = self.record, json.loads(json.dumps(job.options))
        if record["kind"] != job.kind:
            return f"it is a {record['kind']} store"
        if record["input_digest"] != job.input_digest or (
            self.complete and record["file_stamps"] != job.file_stamps
        ):
            return "its input differs"
        changed = [name for name, value in options.items() if record["options"].get(name) != value]
        return ", ".join(f"it has {name} {record['options'].get(name)}" for name in changed)

    def _refuse_other_job(self, job: Job) -> None:
        if difference := self._difference(job):
            raise KinlangError(
                f"{self.name} belongs to another job: {difference}. Choose another output, "
                "or add --overwrite."
            )

    @property
    def record(self) -> dict[str, Any]:
        record: Any = self.group.attrs["kinlang"]
        return dict(record)

    @property
    def complete(self) -> bool:
        return bool(self.record["complete"])

    def _set_record(self, record: dict[str, Any]) -> None:
        with explained("write", self.name):
            self.group.attrs["kinlang"] = record

    def delete(self, *paths: str) -> None:
        with explained("write", self.name):
            for path in paths:
                del self.group[path]

    def remove(self) -> None:
        filesystem, path = locate(self.name)
        # Were this cut short, what is left must not pass for a finished store.
        self._set_record(self.record | {"complete": False, "input_digest": ""})
        self.delete(*self.children(""))
        with explained("remove", self.name):
            filesystem.rm(path, recursive=True)

    def expect(self, kind: str) -> "Store":
        if self.record["kind"] != kind:
            raise KinlangError(f"{self.name} is a {self.record['kind']} store, not a {kind} store")
        return self

    def finish(self, **summary: Any) -> None:
        """Mark the store complete. This is a job's last write."""
        self._set_record(json.loads(json.dumps(self.record | summary | {"complete": True})))

    def children(self, path: str) -> set[str]:
        """The names under a group, by one listing."""

        async def names() -> set[str]:
            return {name async for name in self.group.store.list_dir(path)}

        with explained("read", self.name):
            return {name for name in sync(names()) if name != "zarr.json" and not name.endswith(".partial")}

    def attributes_of(self, path: str) -> dict[str, Any]:
        with explained("read", self.name):
            node = self.group.get(path)
        return {} if node is None else dict(node.attrs)

    def write_group(self, path: str, arrays: Arrays, attributes: dict[str, Any]) -> None:
        """Replace a group. Its attributes come last, and so show that it is whole."""
        with explained("write", self.name):
            part = Store(self.name, self.group.create_group(path, overwrite=True))
            for name, values in arrays.items():
                part.write(name, values)
            part.group.update_attributes(attributes)

    def write(
        self, path: str, values: NDArray[Any], dimensions: Sequence[str] | None = None, **attributes: Any
    ) -> None:
        """Write a whole array."""
        *leading, length = values.shape
        if values.dtype.kind == "T":
            leading = [1] * len(leading)
        with explained("write", self.name):
            array = self.group.create_array(
                path,
                shape=values.shape,
                dtype=str if values.dtype.kind == "T" else values.dtype,
                chunks=(*leading, min(max(length, 1), CHUNK_LENGTH)),
                dimension_names=dimensions,
                attributes=attributes,
                overwrite=True,
                # With every chunk written, a missing one is known to be damage.
                config={"write_empty_chunks": True},
            )
            array[...] = values

    def write_described(self, schema: Mapping[str, Variable], arrays: Mapping[str, Any]) -> None:
        for path, values in arrays.items():
            dimensions, dtype, meaning = schema[path]
            self.write(path, np.asarray(values, "T" if dtype is str else dtype), dimensions, meaning=meaning)

    def array(self, path: str) -> "zarr.Array[Any]":
        with explained("read", self.name):
            array = self.group.get(path)
            if not isinstance(array, zarr.Array) or array.nchunks_initialized < array.nchunks:
                raise KinlangError(f"{self.name} is damaged: {path} is missing or incomplete")
        return array

    def read(self, path: str) -> NDArray[Any]:
        array = self.array(path)
        try:
            values = np.asarray(array[...])
        except (OSError, RuntimeError, ValueError) as error:
            raise KinlangError(f"{self.name} is damaged: cannot read {path} ({error})") from error
        return values.astype(object) if values.dtype.kind == "T" else values

    def save_checkpoint(self, iteration: int, arrays: Arrays) -> None:
        """Replace the last checkpoint. It stays valid until the new one is whole."""
        # An array costs zarr milliseconds however small it is, so those of one type are joined.
        for dtype in sorted({array.dtype.name for array in arrays.values()}):
            parts = {name: array for name, array in arrays.items() if array.dtype.name == dtype}
            joined = np.concatenate([array.ravel() for array in parts.values()])
            shapes = [[name, array.shape] for name, array in parts.items()]
            self.write(f"checkpoints/{iteration}/{dtype}", joined, parts=shapes)
        self._set_record(self.record | {"checkpoint": iteration})
        self._drop_old_checkpoint()

    def _drop_old_checkpoint(self) -> None:
        if (latest := self.record["checkpoint"]) is not None:
            self.delete(f"checkpoints/{latest - 1}")

    def drop_checkpoints(self) -> None:
        self._set_record(self.record | {"checkpoint": None})
        self.delete("checkpoints")

    def load_checkpoint(self) -> tuple[int, dict[str, NDArray[Any]]] | None:
        if (iteration := self.record["checkpoint"]) is None:
            return None
        arrays = {}
        for dtype in self.group.require_group(f"checkpoints/{iteration}"):
            path = f"checkpoints/{iteration}/{dtype}"
            parts: Any = self.array(path).attrs["parts"]
            joined = self.read(path)
            for name, shape in parts:
                size = int(np.prod(shape))
                arrays[name], joined = joined[:size].reshape(shape), joined[size:]
        return iteration, arrays


def _address(location: Location) -> str:
    """Workers may have another working folder."""
    return (
        os.fspath(location) if "://" in os.fspath(location) else os.path.abspath(os.path.expanduser(location))
    )
