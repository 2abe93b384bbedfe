"""The map-reduce that every job runs, as Dask tasks."""

from __future__ import annotations

import heapq
import operator
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from typing import TYPE_CHECKING, Any, TypeVar

import dask
import dask.threaded
from dask.delayed import Delayed
from dask.system import CPU_COUNT

from kinlang.jobs.cluster import connect

if TYPE_CHECKING:
    from distributed import Client

Total = TypeVar("Total")

BATCHES_PER_THREAD = 2
FEWEST_CLUSTER_BATCHES = 8  # More workers may yet join.
FAN_IN = 4


@contextmanager
def open_driver(workers: int | None = None, scheduler: str | None = None) -> Iterator[Driver]:
    with connect(workers, scheduler) as client:
        yield Driver(client)


class Driver:
    def __init__(self, client: Client | None) -> None:
        self.client = client

    def plan(self, costs: Sequence[float]) -> list[list[int]]:
        """Deal items into batches of like cost, the costliest item first."""
        count = BATCHES_PER_THREAD * CPU_COUNT
        if self.client is not None:
            count = max(BATCHES_PER_THREAD * sum(self.client.nthreads().values()), FEWEST_CLUSTER_BATCHES)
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

    def map_reduce(self, task: Callable[[Any, Any], Total], parts: Sequence[Delayed], shared: Any) -> Total:
        """The sum of `task(part, shared)` over the parts, added on the workers in a fixed order."""
        common = _literal(shared)
        totals = [dask.delayed(task, pure=False)(part, common) for part in parts]
        while len(totals) > 1:
            groups = (totals[first : first + FAN_IN] for first in range(0, len(totals), FAN_IN))
            totals = [dask.delayed(add_up, pure=False)(*group) for group in groups]
        # Dask's own `compute` would import `distributed`, which threads do not need.
        get = dask.threaded.get if self.client is None else self.client.get
        total: Total = get(dict(totals[0].dask), totals[0].key)
        return total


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
