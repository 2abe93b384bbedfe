"""What every kinlang store has in common: its identity, checkpoints and the mark of completion."""

import asyncio
import hashlib
import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np
import zarr
from numpy.typing import NDArray
from zarr.core.sync import sync
from zarr.storage import MemoryStore

from kinlang import __version__
from kinlang.errors import KinlangError, without_login
from kinlang.io.files import FRESH_LISTINGS, Location, explained, locate, patiently
from kinlang.io.stores.draft import Draft
from kinlang.io.stores.lease import Lease, hold_lease

FORMAT_VERSION = 1
CLEARED = ""  # the digest of a store that is being emptied, and so belongs to no job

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


def address_digest(location: Location) -> str:
    """Tells whether two paths are the same, without giving either away."""
    address = _address(location)
    return digest([[without_login(address) if "://" in address else os.path.realpath(address)]])


class Store:
    """A zarr group whose root attribute `kinlang` says what it holds and how far it has come."""

    def __init__(self, name: str, group: zarr.Group, lease: Lease | None = None) -> None:
        self.name, self.address, self.group, self.lease = name, _address(name), group, lease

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
    @contextmanager
    def claim(
        cls,
        location: Location | None,
        job: Job,
        overwrite: bool = False,
        disposable: bool = False,
        within: "Store | None" = None,
        check: Callable[[Callable[[], None]], None] = lambda _: None,
    ) -> Iterator["Store"]:
        """The store for a job: new, or the one that the same job began. None is a store in memory.

        No other job can claim it, or the store that it lies `within`, until the context ends. A `disposable`
        store is only a step towards a result, so another job's is replaced unasked. `check` runs under
        the lock, before anything changes, and is given a test of whether a worker can reach the store.
        """
        if location is None:
            yield cls("memory", zarr.create_group(MemoryStore(), attributes={"kinlang": _fresh_record(job)}))
            return
        is_new = cls._existing(location, "r") is None
        if not (is_new or overwrite or disposable) and (done := cls.finished(location, job)):
            yield done
            return
        try:
            with hold_lease(within.address if within else _address(location)) as lease:
                check(lease.check)
                yield cls._begin(location, job, overwrite, disposable, lease)
        finally:
            if "://" not in str(location) and (is_new or disposable):
                with suppress(OSError):  # It goes only if the lock was all that it held.
                    os.rmdir(_address(location))

    @classmethod
    def _begin(cls, location: Location, job: Job, overwrite: bool, disposable: bool, lease: Lease) -> "Store":
        if (store := cls._existing(location, "r+")) is None:
            with explained("write", location):
                attributes = {"kinlang": _fresh_record(job)}
                return cls(
                    str(location), zarr.create_group(**_target(location), attributes=attributes), lease
                )
        store.lease = lease
        overwrite = overwrite or (disposable and bool(store._difference(job)))
        if not overwrite:
            store._refuse_other_job(job)
        is_cleared = store.record["input_digest"] == CLEARED
        if overwrite or is_cleared or (not store.complete and store.record["version"] != __version__):
            store.clear()
            store._set_record(_fresh_record(job))
        elif not store.complete:
            store._set_record(store.record | asdict(job))
            store._drop_old_checkpoint()
        return store

    @classmethod
    def _existing(cls, location: Location, mode: Any) -> "Store | None":
        filesystem, path = locate(location)
        with explained("read", location):
            if not filesystem.exists(path):
                return None
            # A `.partial` name is a lock, or what zarr leaves when it is killed during its first write.
            is_bare = not filesystem.exists(f"{path}/zarr.json") and filesystem.isdir(path)
            if is_bare and all(name.endswith(".partial") for name in filesystem.ls(path, detail=False)):
                return None
            group = None
            with suppress(ValueError, TypeError, FileNotFoundError, FileExistsError, NotADirectoryError):
                group = zarr.open_group(**_target(location), mode=mode, zarr_format=3, use_consolidated=False)
        if group is None or "kinlang" not in group.attrs:
            raise KinlangError(
                f"{location} is not a kinlang store, which is a folder that a job's -o NAME.zarr makes"
            )
        store = cls(str(location), group)
        if store.record["format_version"] > FORMAT_VERSION:
            raise KinlangError(
                f"{location} was written by kinlang {store.record['version']}. Upgrade to read it."
            )
        return store

    def _difference(self, job: Job) -> str:
        record, options = self.record, json.loads(json.dumps(job.options))
        if record["input_digest"] == CLEARED:
            return ""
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

    @contextmanager
    def _writing(self) -> Iterator[None]:
        if self.lease is not None:
            self.lease.check()
        with explained("write", self.name):
            yield

    @patiently
    def _set_record(self, record: dict[str, Any]) -> None:
        with self._writing():
            self.group.attrs["kinlang"] = record

    @patiently
    def delete(self, *paths: str) -> None:
        """A node's description goes first, so that what is left of it is never taken for the whole."""
        with self._writing():
            for path in paths:
                sync(self.group.store.delete(f"{path}/zarr.json"))
                with suppress(FileNotFoundError):
                    sync(self.group.store.delete_dir(path))

    def clear(self) -> None:
        """Were this cut short, no job would take what is left for its own work."""
        self._set_record(self.record | {"complete": False, "checkpoint": None, "input_digest": CLEARED})
        self.delete(*self.children(""))

    def remove(self) -> None:
        """Its folder goes when the claim ends."""
        self.clear()
        filesystem, path = locate(self.name)
        with self._writing():
            for name in filesystem.ls(path, detail=False):
                if filesystem.isfile(name):
                    filesystem.rm_file(name)

    def expect(self, kind: str) -> "Store":
        if self.record["kind"] != kind:
            raise KinlangError(f"{self.name} is a {self.record['kind']} store, not a {kind} store")
        return self

    def finish(self, **summary: Any) -> None:
        """Mark the store complete. This is a job's last write."""
        self._set_record(json.loads(json.dumps(self.record | summary | {"complete": True})))

    @patiently
    def children(self, path: str) -> set[str]:
        """The nodes under a group, by one listing. A name with a dot, such as `.DS_Store`, is none."""

        async def names() -> set[str]:
            return {name async for name in self.group.store.list_dir(path)}

        with explained("read", self.name):
            return {name for name in sync(names()) if "." not in name}

    @patiently
    def attributes_of(self, path: str) -> dict[str, Any]:
        with explained("read", self.name):
            node = self.group.get(path)
        return {} if node is None else dict(node.attrs)

    def finished_group(self, path: str, digest: str) -> dict[str, Any]:
        """A group's attributes, if it is whole and has this digest. One with another digest is removed."""
        if (written := self.attributes_of(path)) and written.get("digest") != digest:
            self.delete(path)
            return {}
        return written

    def write_group(self, path: str, arrays: Arrays, attributes: dict[str, Any]) -> None:
        """Write a group. Its attributes come last, and so show that it is whole."""
        draft = Draft()
        draft.root.create_group(path, attributes=attributes)
        for name, values in arrays.items():
            draft.add(f"{path}/{name}", values)
        description = draft.files.pop(key := f"{path}/zarr.json")
        self._put(draft.files)
        self._put({key: description})

    def write(self, arrays: Arrays) -> None:
        draft = Draft()
        for path, values in arrays.items():
            draft.add(path, values)
        self._put(draft.files)

    def write_described(self, schema: Mapping[str, Variable], arrays: Mapping[str, Any]) -> None:
        draft = Draft()
        for path, values in arrays.items():
            dimensions, dtype, meaning = schema[path]
            draft.add(
                path, np.asarray(values, object if dtype is str else dtype), dimensions, meaning=meaning
            )
        self._put(draft.files)

    @patiently
    def _put(self, files: Mapping[str, Any]) -> None:
        """Nothing is deleted first, so a task that runs twice does no harm."""

        async def put_all() -> None:
            puts = (self.group.store.set(key, data) for key, data in files.items() if key != "zarr.json")
            # All must have ended before a failure is reported, or one might land after the lock has gone.
            for failure in await asyncio.gather(*puts, return_exceptions=True):
                if failure is not None:
                    raise failure

        with self._writing():
            sync(put_all())

    @patiently
    def array(self, path: str) -> "zarr.Array[Any]":
        with explained("read", self.name):
            array = self.group.get(path)
            if not isinstance(array, zarr.Array) or array.nchunks_initialized < array.nchunks:
                raise KinlangError(f"{self.name} is damaged: {path} is missing or incomplete")
        return array

    @patiently
    def read(self, path: str) -> NDArray[Any]:
        array = self.array(path)
        try:
            with explained("read", self.name):
                values = np.asarray(array[...])
        except KinlangError:
            raise
        except (RuntimeError, ValueError) as error:
            raise KinlangError(f"{self.name} is damaged: cannot read {path} ({error})") from error
        return values.astype(object) if values.dtype.kind == "T" else values

    def save_checkpoint(self, iteration: int, arrays: Arrays) -> None:
        """Replace the last checkpoint. It stays valid until the new one is whole."""
        # An array costs zarr milliseconds however small it is, so those of one type are joined.
        draft = Draft()
        for dtype in sorted({array.dtype.name for array in arrays.values()}):
            parts = {name: array for name, array in arrays.items() if array.dtype.name == dtype}
            joined = np.concatenate([array.ravel() for array in parts.values()])
            shapes = [[name, array.shape] for name, array in parts.items()]
            draft.add(f"checkpoints/{iteration}/{dtype}", joined, parts=shapes)
        self._put(draft.files)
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
        for dtype in self.children(f"checkpoints/{iteration}"):
            path = f"checkpoints/{iteration}/{dtype}"
            parts: Any = self.array(path).attrs["parts"]
            joined = self.read(path)
            for name, shape in parts:
                size = int(np.prod(shape))
                arrays[name], joined = joined[:size].reshape(shape), joined[size:]
        return iteration, arrays


def _fresh_record(job: Job) -> dict[str, Any]:
    state = {"format_version": FORMAT_VERSION, "version": __version__, "checkpoint": None, "complete": False}
    return asdict(job) | state


def _target(location: Location) -> dict[str, Any]:
    is_object_store = locate(location)[0].async_impl
    return {"store": _address(location), "storage_options": FRESH_LISTINGS if is_object_store else None}


def _address(location: Location) -> str:
    """Workers may have another working folder."""
    text = os.fspath(location)
    return text.rstrip("/") if "://" in text else os.path.abspath(os.path.expanduser(text))
