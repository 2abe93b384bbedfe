import subprocess
import sys
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pandas as pd
import zarr

KINLANG = [sys.executable, "-m", "kinlang"]


def run_cli(*arguments, **options):
    command = [*KINLANG, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, **options)


def partition(labels):
    groups = {}
    for row, label in enumerate(labels):
        groups.setdefault(label, set()).add(row)
    return {frozenset(group) for group in groups.values()}


def snapshot(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def assert_same_store(first, second):
    arrays = [
        {
            path: node[...]
            for path, node in zarr.open_group(store, mode="r").members(None)
            if hasattr(node, "shape")
        }
        for store in (first, second)
    ]
    assert arrays[0].keys() == arrays[1].keys()
    for path, values in arrays[0].items():
        np.testing.assert_array_equal(values, arrays[1][path], err_msg=path)


class _FilesOnly(SimpleHTTPRequestHandler):
    def list_directory(self, path):
        self.send_error(404)

    def log_message(self, *_):
        pass


@contextmanager
def served(folder):
    """The URL of a folder, on a server that lists no folders."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_FilesOnly, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class Killed(Exception):
    pass


def kill_at(monkeypatch, owner, method, call):
    """Make the given call of a method fail, and return the list of the calls made."""
    original, calls = getattr(owner, method), []

    def counted(*arguments, **options):
        calls.append(arguments)
        if len(calls) == call:
            raise Killed
        return original(*arguments, **options)

    monkeypatch.setattr(owner, method, counted)
    return calls


def frame(*rows, extra=()):
    return pd.DataFrame([row.split("|") for row in rows], columns=["DOCULECT", "CONCEPT", "FORM", *extra])
