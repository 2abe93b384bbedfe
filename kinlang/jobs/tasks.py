"""The Dask tasks of a map-reduce, and what each of them does besides its own work."""

import operator
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from typing import Any, TypeVar

import dask
from dask.delayed import Delayed

import kinlang
from kinlang.errors import KinlangError
from kinlang.io.files import patiently
from kinlang.jobs.trace import RECORDS, TaskRecord, pickled_size

Total = TypeVar("Total")

FAN_IN = 4


class Parcel:
    """Hides a value from Dask, which would otherwise search it for tasks."""

    def __init__(self, value: Any) -> None:
        self.value = value


def unpack(value: Any) -> Any:
    return value.value if isinstance(value, Parcel) else value


def add_up(*values: Total) -> Total:
    return reduce(operator.add, values)


@dataclass(frozen=True)
class _Call:
    function: Callable[..., Any]
    version: str
    place: tuple[int, int, int] | None  # in a trace: the stage, level and number

    def __call__(self, *arguments: Any) -> Any:
        if self.version != kinlang.__version__:  # Workers may join after the job has checked them all.
            raise KinlangError(
                f"this is kinlang {self.version}, but a worker has {kinlang.__version__}. "
                "Install the same version everywhere."
            )
        start = time.perf_counter()
        result = patiently(self.function)(*map(unpack, arguments))
        if self.place is not None:
            RECORDS.append(TaskRecord(*self.place, start, time.perf_counter() - start, pickled_size(result)))
        return result


def make_tasks(
    name: str, function: Callable[..., Any], rows: Iterable[Any], stage: int | None = None, level: int = 0
) -> Iterator[Delayed]:
    """A task for each row of arguments. They form one group, so the scheduler keeps no record of each."""
    group = f"{name}-{uuid.uuid4().hex}"
    for number, arguments in enumerate(rows):
        call = _Call(function, kinlang.__version__, None if stage is None else (stage, level, number))
        yield dask.delayed(call, name=name, traverse=False)(*arguments, dask_key_name=(group, number))


def literals(name: str, values: Iterable[Any]) -> list[Delayed]:
    return list(make_tasks(name, unpack, ([Parcel(value)] for value in values)))


def total_of(name: str, totals: list[Delayed], stage: int | None) -> Delayed:
    """The tasks that add results on the workers, in a fixed order."""
    level = 0
    while len(totals) > 1:
        groups, level = [totals[first : first + FAN_IN] for first in range(0, len(totals), FAN_IN)], level + 1
        totals = list(make_tasks(f"add_up_{name}", add_up, groups, stage, level))
    return totals[0]
