"""Bytes and text at any path or URL."""

import errno
import gzip
import io
import lzma
import os
import time
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import wraps
from typing import Any, TypeVar, cast

import fsspec

from kinlang.errors import KinlangError, log

Location = str | os.PathLike[str]

Function = TypeVar("Function", bound=Callable[..., Any])

FRESH_LISTINGS = {"use_listings_cache": False}  # Other machines write to the same object stores.
PATIENCE_SECONDS = 120  # how long a job waits for a store or an input that has begun to fail
_DAMAGED_ARCHIVE = (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, gzip.BadGzipFile)
# The clients under fsspec's remote file systems raise errors of their own.
_STORAGE_CLIENTS = ("aiobotocore", "aiohttp", "azure", "botocore", "gcsfs", "paramiko", "requests")
_PASSING = {
    getattr(errno, name, None)
    for name in ("EIO", "EAGAIN", "EBUSY", "ESTALE", "EREMOTEIO", "ENETDOWN", "ENETUNREACH", "EHOSTUNREACH")
}


class PassingFault(KinlangError):
    """A failure of storage that may end by itself."""


def _is_remote(error: Exception) -> bool:
    return type(error).__module__.startswith(_STORAGE_CLIENTS)


def is_storage_fault(error: Exception) -> bool:
    """Whether the storage is to blame, and not what a file holds."""
    is_refusal = isinstance(error, ConnectionError | TimeoutError | PermissionError | FileNotFoundError)
    return (
        is_refusal or _is_remote(error) or isinstance(error, PassingFault) or bool(getattr(error, "errno", 0))
    )


@contextmanager
def explained(action: str, location: Location) -> Iterator[None]:
    """Turn a failure of the file system into an error for the user, without its cause's unredacted text."""
    try:
        yield
    except FileNotFoundError:
        raise KinlangError(f"cannot {action} {location}: no such file or folder") from None
    except Exception as error:
        if not (is_remote := _is_remote(error)) and not isinstance(error, (OSError, *_DAMAGED_ARCHIVE)):
            raise
        code, cause = getattr(error, "errno", None), getattr(error, "strerror", None) or error
        if code in (errno.ENOSPC, errno.EDQUOT):
            cause = f"{cause}. Make room, and run the same command again."
        may_pass = (
            (is_remote and not 400 <= getattr(error, "status", 500) < 429)
            or isinstance(error, ConnectionError | TimeoutError)
            or (code is not None and code in _PASSING)
        )
        raise (PassingFault if may_pass else KinlangError)(f"cannot {action} {location}: {cause}") from None


def patiently(function: Function) -> Function:
    """Call a function that is harmless to repeat again and again, while its storage fails."""

    @wraps(function)
    def call(*arguments: Any, **options: Any) -> Any:
        waited, pause = 0.0, 0.25
        while True:
            try:
                return function(*arguments, **options)
            except PassingFault as fault:
                if waited >= PATIENCE_SECONDS:
                    raise KinlangError(f"{fault}\nThe same command resumes the job.") from None
                if not waited:
                    log.warning("%s. Trying again for %d seconds.", fault, PATIENCE_SECONDS)
                time.sleep(pause)
                waited, pause = waited + pause, min(2 * pause, 10)

    return cast(Function, call)


def locate(location: Location) -> tuple[fsspec.AbstractFileSystem, str]:
    if not isinstance(location, str | os.PathLike):
        raise KinlangError(
            f"expected a path or URL, not a {type(location).__name__}. A job stores its result at output=."
        )
    try:
        filesystem, path = fsspec.core.url_to_fs(os.fspath(location))
        if filesystem.async_impl:
            filesystem, path = fsspec.core.url_to_fs(os.fspath(location), **FRESH_LISTINGS)
    except (ImportError, ValueError, OSError) as error:
        raise KinlangError(f"cannot open {location}: {error}") from None
    return filesystem, path


def exists(location: Location) -> bool:
    filesystem, path = locate(location)
    with explained("read", location):
        return bool(filesystem.exists(path))


def sibling_of(location: Location, name: str) -> str:
    """The file of this name in the same folder."""
    text = without_query(location)
    return text[: text.replace("\\", "/").rfind("/") + 1] + name


def without_query(location: Location) -> str:
    """What tells a file's name and format, where a URL goes on with a signature."""
    text = os.fspath(location)
    return text.partition("?")[0] if text.startswith(("http://", "https://")) else text


def compression_of(location: Location) -> str | None:
    return fsspec.utils.infer_compression(without_query(location))


def suffix_of(location: Location) -> str:
    """The lower-case suffix that tells the format: `.tsv` for `words.TSV.gz`."""
    stem, suffix = os.path.splitext(without_query(location).lower())
    return os.path.splitext(stem)[1] if suffix[1:] in fsspec.utils.compressions else suffix


def read_bytes(location: Location) -> bytes:
    filesystem, path = locate(location)
    with explained("read", location), filesystem.open(path, compression=compression_of(path)) as file:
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
        if not filesystem.async_impl:  # Object stores have no folders.
            filesystem.makedirs(filesystem._parent(path), exist_ok=True)
        try:
            with filesystem.open(partial, "wb", compression=compression_of(path)) as file:
                for chunk in chunks:
                    file.write(chunk)
        except BaseException:
            with suppress(OSError):
                filesystem.rm_file(partial)
            raise
        filesystem.mv(partial, path)
