"""Time whole processes, and print tables."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

KINLANG = [sys.executable, "-m", "kinlang"]


class Measurement(NamedTuple):
    seconds: float
    peak_mb: float  # of the largest single process
    output: str


def data_folder() -> Path:
    if not (folder := os.environ.get("KINLANG_DATA")):
        sys.exit("Set KINLANG_DATA to the folder of real data (see docs/benchmarks.md).")
    return Path(folder)


def measure(*command: object, repeats: int = 1, environment: dict[str, str] | None = None) -> Measurement:
    """The run with the median wall time."""
    runs = []
    for _ in range(repeats):
        started = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)),
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
            env=os.environ | (environment or {}),
        )
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"failed: {' '.join(process.args)}")
        runs.append(Measurement(time.perf_counter() - started, usage.ru_maxrss / 1024, output))
    return sorted(runs)[repeats // 2]


def heading(title: str, *columns: str) -> None:
    print(f"\n## {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def verdict(target: str, met: bool) -> None:
    print(f"\n{'met' if met else 'MISSED'}: {target}", flush=True)
