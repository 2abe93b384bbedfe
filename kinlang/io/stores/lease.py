"""One job at a time in a store, on any file system.

A job keeps a small file in the store, and rewrites it every few seconds. Another job removes that file
only if its process is dead or the file has stopped changing. Every write first checks that the job's own
file is there, so the tasks of a job that was displaced, or that see another folder, write nothing.
"""

import json
import os
import posixpath
import random
import socket
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import psutil

from kinlang.errors import KinlangError, log
from kinlang.io.files import explained, locate

FOLDER = "lock.partial"
BEAT_SECONDS, STALE_SECONDS = 2.0, 20.0


@dataclass(frozen=True)
class Lease:
    store: str
    token: str

    def check(self) -> None:
        filesystem, path = locate(f"{self.store}/{FOLDER}/{self.token}")
        # `exists` would take a server that is down for a file that is gone.
        with explained("write", self.store):
            try:
                filesystem.cat_file(path)
            except FileNotFoundError:
                raise KinlangError(
                    f"cannot write {self.store}: this job's lock is not in it. Either {socket.gethostname()} "
                    "does not share that folder with the client, or another job has taken the store over."
                ) from None

    def _write(self, beat: int) -> None:
        filesystem, path = locate(f"{self.store}/{FOLDER}/{self.token}")
        holder = {"host": socket.gethostname(), "pid": os.getpid(), "started": _started(os.getpid())}
        with explained("write", self.store):
            if not beat and not filesystem.async_impl:  # Object stores have no folders.
                filesystem.makedirs(posixpath.dirname(path), exist_ok=True)
            filesystem.pipe_file(path, json.dumps(holder | {"beat": beat}).encode())

    def _others(self) -> dict[str, bytes]:
        filesystem, folder = locate(f"{self.store}/{FOLDER}")
        found = {}
        with explained("write", self.store), suppress(FileNotFoundError):
            for path in filesystem.ls(folder, detail=False):
                if posixpath.basename(path) != self.token:
                    with suppress(FileNotFoundError):
                        found[posixpath.basename(path)] = filesystem.cat_file(path)
        return found

    def _remove(self) -> None:
        filesystem, path = locate(f"{self.store}/{FOLDER}/{self.token}")
        with explained("write", self.store), suppress(FileNotFoundError):
            filesystem.rm_file(path)
        if "file" in filesystem.protocol:
            with suppress(OSError):
                os.rmdir(posixpath.dirname(path))


def _started(pid: int) -> float | None:
    """When a living process began, which tells it from a later one with its number."""
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        return None if process.status() == psutil.STATUS_ZOMBIE else process.create_time()
    return None


def _holder(content: bytes) -> dict[str, Any]:
    try:
        return dict(json.loads(content))
    except ValueError:  # It is being written, or its job was killed while writing it.
        return {}


def _is_running(lease: Lease, token: str, content: bytes) -> bool:
    holder = _holder(content)
    if holder.get("host") == socket.gethostname():
        return abs((_started(holder["pid"]) or 0) - holder["started"]) < 2
    log.info(
        "%s has another job's lock. Watching for up to %d s whether it runs.", lease.store, STALE_SECONDS
    )
    deadline = time.monotonic() + STALE_SECONDS
    while time.monotonic() < deadline:
        time.sleep(BEAT_SECONDS / 4)
        if (latest := lease._others().get(token)) != content:
            return latest is not None
    return False


def _acquire(lease: Lease) -> None:
    while True:
        for token, content in lease._others().items():
            if _is_running(lease, token, content):
                holder = _holder(content)
                who = f" (process {holder['pid']} on {holder['host']})" if holder else ""
                raise KinlangError(f"another job{who} is writing {lease.store}. Wait for it, or stop it.")
            Lease(lease.store, token)._remove()
        lease._write(0)
        if not lease._others():
            return
        lease._remove()  # Two jobs began at once. The first to come back wins.
        time.sleep(random.random())


@contextmanager
def hold_lease(store: str) -> Iterator[Lease]:
    lease, ended = Lease(store, uuid.uuid4().hex), threading.Event()

    def keep_beating() -> None:
        beat = 0
        while not ended.wait(BEAT_SECONDS):
            beat += 1
            with suppress(KinlangError):  # The job's own writes will meet the same fault, and report it.
                lease.check()
                lease._write(beat)

    heart = threading.Thread(target=keep_beating, daemon=True)
    try:
        _acquire(lease)
        heart.start()
        yield lease
    finally:
        ended.set()
        if heart.is_alive():
            heart.join()
        with suppress(KinlangError):
            lease._remove()
