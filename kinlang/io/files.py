"""Bytes and text at any path or URL."""

import io
import lzma
import os
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import fsspec

from kinlang.errors import KinlangError

Location = str | os.PathLike[str]

_DAMAGED_ARCHIVE = (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


@contextmanager
def explained(action: str, location: Location) -> Iterator[None]:
    """Turn a failure of the file system into an error for the user."""
    try:
        yield
    except FileNotFoundError:
        raise KinlangError(f"cannot {action} {location}: no such file or folder") from None
    except (OSError, *_DAMAGED_ARCHIVE) as error:
        cause = getattr(error, "strerror", None) or error
        raise KinlangError(f"cannot {action} {location}: {cause}") from error


def locate(location: Location) -> tuple[fsspec.AbstractFileSystem, str]:
    try:
        filesystem, path = fsspec.core.url_to_fs(os.fspath(location))
    except (ImportError, ValueError) as error:
        raise KinlangError(f"cannot open {location}: {error}") from error
    return filesystem, path


def suffix_of(location: Location) -> str:
    """The lower-case suffix that tells the format: `.tsv` for `words.TSV.gz`."""
    stem, suffix = os.path.splitext(os.fspath(location).lower())
    return os.path.splitext(stem)[1] if suffix[1:] in fsspec.utils.compressions else suffix


def read_bytes(location: Location) -> bytes:
    filesystem, path = locate(location)
    with explained("read", location), filesystem.open(path, compression="infer") as file:
        return bytes(file.read())


def read_text(location: Location, encoding: str = "utf-8") -> str:
    """The file's text, with `\\n` line ends and no byte-order mark."""
    data = read_bytes(location)
    try:
        return io.TextIOWrapper(io.BytesIO(data), encoding).read().removeprefix("\ufeff")
    except LookupError:
        raise KinlangError(f"{encoding} is not a known text encoding") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise KinlangError(
            f"{location}, line {line}: the text is not {encoding}. Save the file as UTF-8, "
            "or name a word list's encoding with --encoding (such as utf-16 or cp1252)."
        ) from None


def write_bytes(location: Location, data: bytes) -> None:
    write_chunks(location, [data])


def write_chunks(location: Location, chunks: Iterable[Any]) -> None:
    """Write a file under another name first, so that a part of it is never taken for the whole."""
    filesystem, path = locate(location)
    partial = f"{path}.partial"
    with explained("write", location):
        if filesystem.isdir(path):
            raise KinlangError(f"cannot write {location}: it is a folder")
        filesystem.makedirs(filesystem._parent(path), exist_ok=True)
        try:
            with filesystem.open(partial, "wb", compression=fsspec.utils.infer_compression(path)) as file:
                for chunk in chunks:
                    file.write(chunk)
        except BaseException:
            with suppress(OSError):
                filesystem.rm_file(partial)
            raise
        filesystem.mv(partial, path)
