"""Time whole processes, and print tables."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

KINLANG = [sys.executable, "-m", "kinlang"]
# A child starts with its parent's peak memory, so a small process stands between.
LAUNCHER = """
import os, resource, subprocess, sys, time
if cores := int(sys.argv[1]):
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])
started = time.perf_counter()
status = subprocess.call(sys.argv[2:])
print(chr(0), time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
sys.exit(status)
"""


class Measurement(NamedTuple):
    seconds: float
    peak_mb: float  # of the largest single process
    output: str


def data_folder() -> Path:
    if not (folder := os.environ.get("KINLANG_DATA")):
        sys.exit("Set KINLANG_DATA to the folder of real data (see docs/benchmarks.md).")
    return Path(folder)


def measure(
    *command: object, repeats: int = 1, cores: int | None = None, environment: dict[str, str] | None = None
) -> Measurement:
    """The run with the median wall time. `cores` pins it to so many cores."""
    launcher = [sys.executable, "-S", "-c", LAUNCHER, str(cores or 0), *map(str, command)]
    runs = []
    for _ in range(repeats):
        done = subprocess.run(launcher, capture_output=True, text=True, env=os.environ | (environment or {}))
        if done.returncode:
            sys.exit(f"failed: {' '.join(launcher[5:])}\n{done.stderr}")
        output, _, figures = done.stdout.rpartition("\0")
        runs.append(Measurement(*map(float, figures.split()), output))
    return sorted(runs)[repeats // 2]


def timed(function, *arguments, **options):
    started = time.perf_counter()
    return function(*arguments, **options), time.perf_counter() - started


def run_sections(sections, usage, slow=()):
    """Run the sections named on the command line, or all but the slow ones."""
    chosen = sys.argv[1:] or [name for name in sections if name not in slow]
    if not set(chosen) <= set(sections):
        sys.exit(f"{usage}\nSections: {', '.join(sections)}")
    for name in chosen:
        sections[name]()


def heading(title: str, *columns: str) -> None:
    print(f"\n## {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def verdict(target: str, met: bool) -> None:
    print(f"\n{'met' if met else 'MISSED'}: {target}", flush=True)
