"""Run a workload once on some of a cluster's workers, and see what it costs."""

from __future__ import annotations

import time
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from kinlang.io.files import locate
from kinlang.jobs.engine.driver import Driver
from kinlang.jobs.engine.trace import Trace, collect_records
from kinlang.jobs.scaling.workloads import MEGABYTE, Workload

if TYPE_CHECKING:
    from distributed import Client


@dataclass(frozen=True)
class Measurement:
    size: int
    workers: int
    seconds: float
    trace: Trace
    scheduler_seconds: float
    worker_peak_mb: float
    scheduler_peak_mb: float

    @property
    def serial_seconds(self) -> float:
        """The time in which the workers have nothing to do."""
        return self.seconds - sum(stage.seconds for stage in self.trace.stages if stage.tasks)

    def task_seconds(self, reduce: bool) -> float:
        tasks = (task for stage in self.trace.stages for task in stage.tasks)
        return sum(task.seconds for task in tasks if (task.level > 0) == reduce)

    @property
    def moved_mb(self) -> float:
        """What the tasks were sent and what they returned, without the files that they read and wrote."""
        return (
            sum(
                stage.sent_bytes
                + stage.shared_bytes * self.workers
                + sum(t.result_bytes for t in stage.tasks)
                for stage in self.trace.stages
            )
            / MEGABYTE
        )


def _peak_mb(since: float, dask_worker: Any = None, dask_scheduler: Any = None) -> float:
    """From the samples that Dask takes of each process twice a second."""
    monitor = (dask_worker or dask_scheduler).monitor
    monitor.update()
    times, memory = monitor.quantities["time"], monitor.quantities["memory"]
    return max(used for at, used in zip(times, memory, strict=True) if at >= times[-1] - since) / MEGABYTE


def measure(
    workload: Workload, client: Client, workers: list[str], store: str, plan_for: int = 0
) -> Measurement:
    trace, before = Trace(), client.run_on_scheduler(time.thread_time)
    client.run(collect_records, workers=workers)
    started = time.perf_counter()
    size = workload.run(Driver(client, plan_for, workers, trace), store)
    seconds = time.perf_counter() - started - trace.own_seconds
    scheduler_seconds = client.run_on_scheduler(time.thread_time) - before
    for records in client.run(collect_records, workers=workers).values():
        for record in records:
            trace.stages[record.stage].tasks.append(record)
    peaks = (
        max(client.run(_peak_mb, seconds, workers=workers).values()),
        client.run_on_scheduler(_peak_mb, seconds),
    )
    filesystem, path = locate(store)
    filesystem.rm(path, recursive=True)
    return Measurement(size, len(workers), seconds, trace, scheduler_seconds, *peaks)
