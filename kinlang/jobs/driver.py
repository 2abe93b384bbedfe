"""The map-reduce that every job runs, as Dask tasks."""

from __future__ import annotations

import heapq
import operator
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from functools import partial, reduce
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar

import dask
import dask.threaded
from dask.callbacks import Callback
from dask.delayed import Delayed
from dask.system import CPU_COUNT
from threadpoolctl import threadpool_limits

from kinlang.errors import KinlangError
from kinlang.jobs.cluster import connect

if TYPE_CHECKING:
    from distributed import Client

Total = TypeVar("Total")

BATCHES_PER_THREAD = 2
FEWEST_CLUSTER_BATCHES = 8  # More workers may yet join.
FAN_IN = 4
TASKS_AHEAD_PER_THREAD = 4


@contextmanager
def open_driver(
    workers: int | None = None, scheduler: str | None = None, local: bool = False
) -> Iterator[Driver]:
    """`local` is for a job whose tasks write to this process's memory."""
    if local and (workers or scheduler):
        raise KinlangError("workers need an output to write to")
    # Idle BLAS threads spin, and take the cores from Dask's.
    with threadpool_limits(1, "blas"), nullcontext() if local else connect(workers, scheduler) as client:
        yield Driver(client)


class Driver:
    def __init__(self, client: Client | None, threads: int | None = None) -> None:
        self.client, self._local_threads = client, threads or CPU_COUNT

    @property
    def threads(self) -> int:
        return self._local_threads if self.client is None else max(sum(self.client.nthreads().values()), 1)

    def plan(self, costs: Sequence[float]) -> list[list[int]]:
        """Deal items into batches of like cost, the costliest item first."""
        count = max(BATCHES_PER_THREAD * self.threads, 1 if self.client is None else FEWEST_CLUSTER_BATCHES)
        batches: list[list[int]] = [[] for _ in range(min(count, len(costs)))]
        loads = [(0.0, number) for number in range(len(batches))]
        for item in sorted(range(len(costs)), key=lambda item: -costs[item]):
            load, number = loads[0]
            batches[number].append(item)
            heapq.heapreplace(loads, (load + costs[item], number))
        return batches

    def hold(self, parts: Sequence[Any]) -> list[Delayed]:
        """Send parts to the workers once. Unlike scattered data, they outlive a worker's death."""
        held = [_literal(part) for part in parts]
        return held if self.client is None else list(self.client.persist(held))

    def map(self, task: Callable[[Any, Any], Any], parts: Sequence[Delayed], shared: Any) -> list[Delayed]:
        """`task(part, shared)` for each part, kept on the workers as the parts of further tasks."""
        results = _tasks(task, parts, shared)
        return self.hold(_on_threads(results)) if self.client is None else list(self.client.persist(results))

    def map_reduce(self, task: Callable[[Any, Any], Total], parts: Sequence[Delayed], shared: Any) -> Total:
        """The sum of `task(part, shared)` over the parts, added on the workers in a fixed order."""
        totals = _tasks(task, parts, shared)
        while len(totals) > 1:
            groups = (totals[first : first + FAN_IN] for first in range(0, len(totals), FAN_IN))
            totals = [dask.delayed(add_up, pure=False)(*group) for group in groups]
        # Dask's own `compute` would import `distributed`, which threads do not need.
        get = dask.threaded.get if self.client is None else self.client.get
        total: Total = get(dict(totals[0].dask), totals[0].key)
        return total

    def map_each(
        self,
        task: Callable[[Any, Any], Total],
        parts: Sequence[Any],
        shared: Any,
        on_result: Callable[[Total], None],
    ) -> None:
        """Run `task(part, shared)` for each part, and report the results as they come.

        A cluster is given only a few tasks for each thread at a time, however many parts there are.
        """
        (common,) = self.hold([shared])
        tasks = (
            dask.delayed(partial(_on_parcel, task), name=task.__name__, pure=False)(_Parcel(part), common)
            for part in parts
        )
        if self.client is None:
            report = Callback(
                posttask=lambda key, result, *_: None if key == common.key else on_result(result)
            )
            # A pool of its own lets the running tasks end before an error goes up.
            with ThreadPoolExecutor(self.threads) as pool:
                _on_threads(list(tasks), pool=pool, callbacks=[report._callback])
            return
        from distributed import as_completed

        running = as_completed(loop=self.client.loop)
        while True:
            room = TASKS_AHEAD_PER_THREAD * self.threads - running.count()
            running.update(self.client.compute(list(islice(tasks, max(room, 0))), optimize_graph=False))
            if running.is_empty():
                return
            for future in running.next_batch():
                on_result(future.result())


def _tasks(task: Callable[[Any, Any], Any], parts: Sequence[Delayed], shared: Any) -> list[Delayed]:
    common = _literal(shared)
    return [dask.delayed(task, pure=False)(part, common) for part in parts]


def _on_threads(tasks: Sequence[Delayed], **options: Any) -> Sequence[Any]:
    graph = {key: node for one in tasks for key, node in one.dask.items()}
    return dask.threaded.get(graph, [one.key for one in tasks], **options)


def _on_parcel(task: Callable[[Any, Any], Total], parcel: _Parcel, shared: Any) -> Total:
    return task(parcel.value, shared)


def add_up(*values: Total) -> Total:
    return reduce(operator.add, values)


class _Parcel:
    """Hides a value from Dask, which would otherwise search it for tasks."""

    def __init__(self, value: Any) -> None:
        self.value = value


def unpack(parcel: _Parcel) -> Any:
    return parcel.value


def _literal(value: Any) -> Delayed:
    literal: Delayed = dask.delayed(unpack, pure=False)(_Parcel(value))
    return literal
