"""Predict a job's time on many workers from two runs on one: as usual, and divided as finely as it can be.

A cluster's division lies between the two, and so do the costs that come with the number of tasks.
"""

import heapq
import math
from statistics import mean
from typing import NamedTuple

import numpy as np

from kinlang.jobs.engine.driver import cluster_batches
from kinlang.jobs.engine.tasks import FAN_IN
from kinlang.jobs.engine.trace import Stage, TaskRecord


class Machine(NamedTuple):
    threads: int  # of a worker
    dispatch_seconds: float  # of the scheduler's time, for each task
    bandwidth: float  # bytes a second between two workers


def _level(stage: Stage, level: int) -> list[TaskRecord]:
    return sorted(task for task in stage.tasks if task.level == level)


def _overheads(stage: Stage, threads: int) -> tuple[float, float]:
    """The seconds before the first task and after the last, and those between tasks, for each."""
    span = max(task.start + task.seconds for task in stage.tasks) - min(task.start for task in stage.tasks)
    idle = span * min(threads, len(_level(stage, 0))) - sum(task.seconds for task in stage.tasks)
    return max(stage.seconds - span, 0), max(idle, 0) / len(stage.tasks)


def _dealt(seconds: list[float], hands: int, dispatch_seconds: float = 0) -> list[float]:
    """Each hand's total, when each task in turn goes to the first that is free."""
    loads = [0.0] * hands
    for at, task in enumerate(seconds):
        heapq.heapreplace(loads, max(loads[0], at * dispatch_seconds) + task)
    return loads


def stage_seconds(usual: Stage, fine: Stage, workers: int, machine: Machine) -> float:
    few, many, threads = _level(usual, 0), _level(fine, 0), workers * machine.threads
    count = max(min(cluster_batches(threads), len(many)), len(few))

    def between(first: float, second: float) -> float:
        return float(np.interp(count, [len(few), len(many)], [first, second]))

    if not many:  # The stage only sends data, in a task for each batch.
        count = cluster_batches(threads)
        return float(np.interp(count, [usual.parts, fine.parts], [usual.seconds, fine.seconds]))
    around, idle = map(between, _overheads(usual, machine.threads), _overheads(fine, machine.threads))
    work = [sum(task.seconds for task in tasks) for tasks in (few, many)]
    batches = [task.seconds * between(*work) / work[1] for task in many]
    batches = _dealt(batches, count) if count < len(many) else batches
    seconds = max(_dealt([batch + idle for batch in batches], threads, machine.dispatch_seconds))
    # Each worker that has the shared data passes it on.
    seconds += fine.shared_bytes * math.log2(workers) / machine.bandwidth
    # A level of sums fetches its inputs and adds them. Counted from the top, it is like the fine run's.
    top = max(task.level for task in fine.tasks)
    while top and count > 1:
        inputs = mean(task.result_bytes for task in _level(fine, top - 1)) * (min(count, FAN_IN) - 1)
        count, adding = math.ceil(count / FAN_IN), max(task.seconds for task in _level(fine, top))
        seconds += math.ceil(count / threads) * (idle + adding + (workers > 1) * inputs / machine.bandwidth)
        top -= 1
    return max(around + seconds, fine.client_seconds)
