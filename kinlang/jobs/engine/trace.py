"""A record of where a job's time goes, for `kinlang scale`."""

import pickle
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple


class TaskRecord(NamedTuple):
    stage: int
    level: int  # 0 for a map task, and from 1 up in the tree that adds the results
    number: int
    start: float  # by its worker's clock
    seconds: float
    result_bytes: int


@dataclass
class Stage:
    """A stretch in which the client waits for the workers."""

    name: str
    parts: int  # that are sent
    sent_bytes: int  # in the tasks' own parts
    shared_bytes: int  # that every worker needs
    seconds: float = 0
    client_seconds: float = 0  # of work that the client does in the meantime
    tasks: list[TaskRecord] = field(default_factory=list)


@dataclass
class Trace:
    stages: list[Stage] = field(default_factory=list)
    m_step_seconds: float = 0
    own_seconds: float = 0  # spent on measuring

    @contextmanager
    def stage(self, name: str, parts: Any, shared: Any) -> Iterator[int]:
        before = time.perf_counter()
        self.stages.append(stage := Stage(name, len(parts or ()), pickled_size(parts), pickled_size(shared)))
        started = time.perf_counter()
        self.own_seconds += started - before
        yield len(self.stages) - 1
        stage.seconds = time.perf_counter() - started


def pickled_size(value: Any) -> int:
    """Arrays are measured where they lie, not copied."""
    buffers: list[pickle.PickleBuffer] = []
    return len(pickle.dumps(value, 5, buffer_callback=buffers.append)) + sum(b.raw().nbytes for b in buffers)


RECORDS: list[TaskRecord] = []  # on each worker, until they are collected


def collect_records() -> list[TaskRecord]:
    collected = RECORDS.copy()
    del RECORDS[: len(collected)]
    return collected
