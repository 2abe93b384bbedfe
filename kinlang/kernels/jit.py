"""The numba options of every kernel, and the cache of compiled code."""

import hashlib
import os
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from filelock import FileLock
from numba.core import event
from numba.core.compiler_lock import global_compiler_lock
from platformdirs import user_cache_path

from kinlang.errors import log

Function = TypeVar("Function", bound=Callable[..., Any])

# Serial and without the GIL: Dask supplies the threads.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def _cache_folder() -> Path:
    # Numba misses a change in a callee from another file, so the folder is named for all the sources.
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    base = os.environ.get("NUMBA_CACHE_DIR") or user_cache_path()
    return Path(base, "kinlang", hashlib.sha256(sources).hexdigest()[:16])


_CACHE_FOLDER = _cache_folder()
_CACHE_LOCK = FileLock(_CACHE_FOLDER / "lock")


@cache
def _announce() -> None:
    log.info("Compiling this job's kernels. That can take a minute, and is done once on each machine.")


class _Announcer(event.Listener):
    def on_start(self, event: event.Event) -> None:
        _announce()

    def on_end(self, event: event.Event) -> None:
        pass


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, and keep its machine code between runs."""
    config: Any = numba.config
    dispatcher: Any = numba.njit(**_OPTIONS)(function)
    users_folder, config.CACHE_DIR = config.CACHE_DIR, str(_CACHE_FOLDER)
    with suppress(RuntimeError):  # If no folder is writable, each process compiles for itself.
        dispatcher.enable_caching()
    config.CACHE_DIR = users_folder
    load_or_compile = dispatcher.compile

    def one_process_at_a_time(signature: Any) -> Any:
        # Cold workers that fill one cache together can corrupt it.
        with global_compiler_lock, ExitStack() as stack:
            with suppress(OSError):
                stack.enter_context(_CACHE_LOCK)
            stack.enter_context(event.install_listener("numba:compile", _Announcer()))
            return load_or_compile(signature)

    dispatcher.compile = one_process_at_a_time
    return cast(Function, dispatcher)


def helper(function: Function) -> Function:
    """Compile a function that only kernels call."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def hot(function: Function) -> Function:
    """Compile an inner loop. It may not allocate, and in return counts no references."""
    options = {**_OPTIONS, "_nrt": False, "forceinline": True, "no_cpython_wrapper": True}
    return cast(Function, numba.njit(**options)(function))


def inline(function: Function) -> Function:
    """Paste a small function into its callers. Unlike a `hot` one, it may return part of an array."""
    return cast(Function, numba.njit(inline="always", **_OPTIONS)(function))
