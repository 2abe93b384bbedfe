import subprocess
import sys
from pathlib import Path

import numpy as np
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
