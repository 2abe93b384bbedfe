"""Predict a job's time on many workers, by replaying the tasks that one worker ran."""

import heapq
import math
from typing import NamedTuple

from kinlang.jobs.tasks import FAN_IN
from kinlang.jobs.trace import Stage


class Machine(NamedTuple):
    threads: int  # of a worker
    dispatch_seconds: float  # of the scheduler's time, for each task
    bandwidth: float  # bytes a second between two workers


def stage_seconds(stage: Stage, workers: int, machine: Machine) -> float:
    """Tasks go in their order to the first free thread, as fast as the scheduler can hand them out."""
    if not stage.tasks:
        return stage.seconds
    span = max(task.start + task.seconds for task in stage.tasks) - min(task.start for task in stage.tasks)
    busy, threads = sum(task.seconds for task in stage.tasks), min(machine.threads, len(stage.tasks))
    # What a worker spends between tasks is shared out. What comes before the first and after the last is not.
    between, around = max(span * threads - busy, 0) / len(stage.tasks), max(stage.seconds - span, 0)
    # Each worker that has the shared data passes it on.
    free = [stage.shared_bytes / machine.bandwidth * math.log2(workers)] * (workers * machine.threads)
    arrival: dict[tuple[int, int], float] = {}
    for at, task in enumerate(sorted(stage.tasks)):
        first = task.number * FAN_IN
        inputs = [arrival.get((task.level - 1, number), 0) for number in range(first, first + FAN_IN)]
        end = max(free[0], at * machine.dispatch_seconds, *inputs) + between + task.seconds
        heapq.heapreplace(free, end)
        arrival[task.level, task.number] = end + task.result_bytes / machine.bandwidth * (workers > 1)
    return around + max(free)
