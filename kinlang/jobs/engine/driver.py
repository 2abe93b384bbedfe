"""The map-reduce that every job runs, as Dask tasks."""

from __future__ import annotations

import heapq
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from itertools import islice
from typing import TYPE_CHECKING, Any

import dask
import dask.threaded
from dask.callbacks import Callback
from dask.delayed import Delayed
from dask.system import CPU_COUNT
from threadpoolctl import threadpool_limits

from kinlang.errors import KinlangError, some_of
from kinlang.jobs.engine.cluster import connect
from kinlang.jobs.engine.launch import Launch
from kinlang.jobs.engine.tasks import Parcel, Total, inputs, make_tasks, shared_by, total_of
from kinlang.jobs.engine.trace import Trace

if TYPE_CHECKING:
    from distributed import Client

BATCHES_PER_THREAD = 2
FEWEST_CLUSTER_BATCHES = 8  # More workers may yet join.
MANY_BATCHES = 64
TASKS_AHEAD_PER_THREAD = 4
RESUME = "Finished work is kept, and the same command resumes the job."


@contextmanager
def open_driver(launch: Launch | Driver, local: bool = False) -> Iterator[Driver]:
    """`local` is for a job whose tasks write to this process's memory."""
    if isinstance(launch, Driver):
        yield launch
        return
    if local and launch != Launch():
        raise KinlangError("workers need an output to write to")
    with ExitStack() as stack:
        stack.enter_context(threadpool_limits(1, "blas"))  # Idle BLAS threads spin, and take Dask's cores.
        client, wanted = (None, 0) if local else stack.enter_context(connect(launch))
        if client is not None:
            stack.enter_context(_explaining_losses())
        yield Driver(client, wanted)


@contextmanager
def _explaining_losses() -> Iterator[None]:
    from distributed import KilledWorker
    from distributed.client import ClosedClientError
    from distributed.comm import CommClosedError

    try:
        yield
    except KilledWorker as error:
        raise KinlangError(
            f"{error.allowed_failures + 1} workers died while running {dask.utils.key_split(error.task)}. "
            f"They may lack memory: give them more, or use a smaller --shard-size. {RESUME}"
        ) from None
    except (CancelledError, CommClosedError, ClosedClientError):
        raise KinlangError(f"the connection to the scheduler was lost. {RESUME}") from None


def cluster_batches(threads: int) -> int:
    """Each batch costs the scheduler time, so a large cluster gets one for each thread."""
    return max(FEWEST_CLUSTER_BATCHES, min(BATCHES_PER_THREAD * threads, MANY_BATCHES), threads)


class Driver:
    def __init__(
        self,
        client: Client | None,
        planned_threads: int = 0,
        workers: list[str] | None = None,
        trace: Trace | None = None,
    ) -> None:
        """Work is divided for at least `planned_threads`, and runs only on `workers` if they are given."""
        self.client, self.trace, self._planned_threads, self._workers = (
            client,
            trace,
            planned_threads,
            workers,
        )

    @property
    def threads(self) -> int:
        if self.client is None:
            return self._planned_threads or CPU_COUNT
        return max(sum(self.client.nthreads(self._workers).values()), self._planned_threads, 1)

    def plan(self, costs: Sequence[float], least_cost: float = 1) -> list[list[int]]:
        """Deal items into batches of like cost, the costliest item first.

        A batch under `least_cost` would cost the scheduler more time than it saves the workers.
        """
        count = BATCHES_PER_THREAD * self.threads if self.client is None else cluster_batches(self.threads)
        count = min(count, max(int(sum(costs) / least_cost), FEWEST_CLUSTER_BATCHES))
        batches: list[list[int]] = [[] for _ in range(min(count, len(costs)))]
        loads = [(0.0, number) for number in range(len(batches))]
        for item in sorted(range(len(costs)), key=lambda item: -costs[item]):
            load, number = loads[0]
            batches[number].append(item)
            heapq.heapreplace(loads, (load + costs[item], number))
        return batches

    def check_workers(self, check: Callable[[], object]) -> None:
        """Run a check of some file on every worker, before any work. It raises a KinlangError to fail."""
        if self.client is None:
            return
        results = self.client.run(_problem_with, Parcel(check), workers=self._workers, on_error="ignore")
        if problems := {worker: problem for worker, problem in results.items() if problem}:
            raise KinlangError(
                f"on the worker{'s' * (len(problems) > 1)} {some_of(sorted(problems), 3)}: "
                f"{min(problems.values())}\nWorkers read the inputs and write the store themselves, so put "
                "them on a file system that all the machines share, or at a URL such as s3://."
            )

    def hold(self, parts: Sequence[Any]) -> list[Delayed]:
        """Send parts to the workers once. Unlike scattered data, they outlive a worker's death."""
        with self._stage("input", parts, None):
            return self._kept(inputs(parts))

    def map(self, task: Callable[[Any, Any], Any], parts: Sequence[Delayed], shared: Any) -> list[Delayed]:
        """`task(part, shared)` for each part, kept on the workers as the parts of further tasks."""
        with self._stage(task.__name__, None, shared) as stage:
            results = _tasks(task, parts, shared, stage)
            return self.hold(_on_threads(results)) if self.client is None else self._kept(results)

    def map_reduce(
        self,
        task: Callable[[Any, Any], Total],
        parts: Sequence[Delayed],
        shared: Any,
        meanwhile: Callable[[], object] = lambda: None,
    ) -> Total:
        """The sum of `task(part, shared)` over the parts, added on the workers in a fixed order.

        The client does `meanwhile` while it would otherwise wait for a cluster.
        """
        with self._stage(task.__name__, None, shared) as stage:
            total = total_of(task.__name__, _tasks(task, parts, shared, stage), stage)
            # Dask's own `compute` would import `distributed`, which threads do not need.
            if self.client is None:
                meanwhile()
                return _on_threads([total])[0]
            with _sending_data():
                (future,) = self.client.get(dict(total.dask), [total.key], workers=self._workers, sync=False)
            started = time.perf_counter()
            meanwhile()
            if self.trace is not None:
                self.trace.stages[-1].client_seconds = time.perf_counter() - started
            return future.result()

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
        with self._stage(task.__name__, parts, shared) as stage:
            (common,) = self._kept([shared_by(task.__name__, shared)])
            tasks = make_tasks(task.__name__, task, ((Parcel(part), common) for part in parts), stage)
            if self.client is None:
                report = Callback(
                    posttask=lambda key, result, *_: None if key == common.key else on_result(result)
                )
                _on_threads(list(tasks), self.threads, callbacks=[report._callback])
            else:
                self._in_turn(self.client, tasks, on_result)

    def _in_turn(self, client: Client, tasks: Iterator[Delayed], on_result: Callable[[Any], None]) -> None:
        from distributed import as_completed

        running = as_completed(loop=client.loop, with_results=True)
        while True:
            # Topping up costs the scheduler as much as a task does, so it is done for several at once.
            if running.count() <= (ahead := TASKS_AHEAD_PER_THREAD * self.threads):
                more = list(islice(tasks, 2 * ahead - running.count()))
                running.update(client.compute(more, optimize_graph=False, workers=self._workers))
            if running.is_empty():
                return
            for future, result in running.next_batch():
                on_result(future.result() if future.cancelled() else result)

    def _kept(self, tasks: list[Delayed]) -> list[Delayed]:
        if self.client is None:
            return tasks
        with _sending_data():
            kept = list(self.client.persist(tasks, optimize_graph=False, workers=self._workers))
        if self.trace is not None:  # Or its time would be put down to the next stage.
            from distributed import wait

            with self.client.as_current():
                wait(kept)
        return kept

    def _stage(self, name: str, parts: Any, shared: Any) -> AbstractContextManager[int | None]:
        return nullcontext() if self.trace is None else self.trace.stage(name, parts, shared)


def _sending_data() -> AbstractContextManager[Any]:
    """Data goes in the graph on purpose, since that is what lets Dask make it again."""
    return dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"})


def _problem_with(check: Parcel) -> str:
    try:
        check.value()
    except KinlangError as error:
        return str(error)
    return ""


def _tasks(
    task: Callable[..., Any], parts: Sequence[Delayed], shared: Any, stage: int | None
) -> list[Delayed]:
    common = shared_by(task.__name__, shared)
    return list(make_tasks(task.__name__, task, ((part, common) for part in parts), stage))


def _on_threads(tasks: Sequence[Delayed], threads: int = 0, **options: Any) -> Sequence[Any]:
    graph = {key: node for one in tasks for key, node in one.dask.items()}
    # A pool of its own lets the running tasks end before an error goes up.
    with ThreadPoolExecutor(threads or CPU_COUNT) as pool:
        return dask.threaded.get(graph, [one.key for one in tasks], pool=pool, **options)
