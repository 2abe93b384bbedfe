"""The files of a corpus, and reading a stretch of one."""

import os
import posixpath
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, BinaryIO

import fsspec

from kinlang.errors import KinlangError, without_login
from kinlang.io.files import Location, compression_of, explained, locate, without_query


@dataclass(frozen=True)
class CorpusFile:
    filesystem: fsspec.AbstractFileSystem
    path: str
    size: int
    stamp: str  # changes when the file does

    @property
    def compression(self) -> str | None:
        return compression_of(self.path)

    @property
    def name(self) -> str:
        """The shortest way to show the file in a message."""
        return self.path.removeprefix(os.getcwd() + "/")

    def check(self) -> None:
        with explained("read", self.name):
            size = self.filesystem.size(self.path) or 0
        if size != self.size:
            raise KinlangError(
                f"{self.name} has {size:,} bytes, and had {self.size:,} when the job began. "
                "It has changed since, or the workers and the client see different files."
            )

    @contextmanager
    def stream(self) -> Iterator[Any]:
        self.check()
        with (
            explained("read", self.name),
            self.filesystem.open(self.path, compression=self.compression) as file,
        ):
            yield file

    @contextmanager
    def open(self) -> Iterator["Reader"]:
        with self.stream() as file:
            yield Reader(file)

    def line_at(self, offset: int) -> int:
        """The number of the line that a byte of the uncompressed text is on."""
        line, step = 1, 1 << 24
        with self.open() as reader:
            for start in range(0, offset, step):
                reader.move_to(start)
                line += reader.read(start, min(start + step, offset)).count(b"\n")
        return line


class Reader:
    """Reads forwards only, since a compressed file can go back only by starting again."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._start, self._held = file, 0, bytearray()

    def move_to(self, offset: int) -> None:
        """Forget all before the offset."""
        if offset > self._start + len(self._held):
            self._file.seek(offset)
        del self._held[: offset - self._start]
        self._start = offset

    def read(self, start: int, end: int) -> bytearray:
        """The bytes from start to end, or fewer at the end of the file."""
        while (missing := end - self._start - len(self._held)) > 0 and (
            more := self._file.read(min(missing, 1 << 22))
        ):
            self._held += more
        return self._held[start - self._start : end - self._start]


def find_files(sources: Sequence[Location], without: Sequence[Location] = ()) -> list[CorpusFile]:
    """The files that paths, globs and folders name, in that order and then by name, each once.

    Globs and folders leave out hidden files, stores, and `without`.
    """
    outputs = [locate(location)[1] for location in without]
    files: dict[str, CorpusFile] = {}
    for source in sources:
        filesystem, path = locate(source)
        with explained("read", source):
            found = _list(filesystem, path)
        if path in outputs:
            raise KinlangError(f"{source} is both an input and the output")
        found = {name: info for name, info in found.items() if name not in outputs}
        if not found:
            raise KinlangError(
                f"cannot read {source}: {'it holds no files' if filesystem.exists(path) else 'no such file'}"
            )
        for name, info in sorted(found.items()):
            stamp = [info.get(key) for key in ("size", "mtime", "ETag", "LastModified", "updated")]
            files[filesystem.unstrip_protocol(name)] = CorpusFile(
                filesystem, name, info["size"] or 0, str(stamp)
            )
    return list(files.values())


def _list(filesystem: fsspec.AbstractFileSystem, path: str) -> dict[str, Any]:
    if filesystem.isfile(path):
        return {path: filesystem.info(path)}
    found = {}
    for match in [path] if filesystem.isdir(path) else filesystem.glob(path):
        top = match if match == path else posixpath.dirname(match)
        for name, info in filesystem.find(match, detail=True).items():
            steps = posixpath.relpath(name, top).split("/")
            if not any(step.startswith(".") or step.endswith((".zarr", ".partial")) for step in steps):
                found[name] = filesystem.info(name) if info.get("islink") else info
    return found


def document_names(files: Sequence[CorpusFile]) -> list[str]:
    """Each file is a document, named by its path within their common folder. A lone file needs no name."""
    if len(files) == 1:
        return [""]
    paths = [without_login(without_query(file.path)) for file in files]
    paths = [posixpath.splitext(path)[0] if compression_of(path) else path for path in paths]
    common = os.path.commonprefix([posixpath.dirname(path) + "/" for path in paths]).rpartition("/")[0]
    return [path[len(common) :].lstrip("/") for path in paths]
