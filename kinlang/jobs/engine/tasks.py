"""The Dask tasks of a map-reduce, and what each of them does besides its own work."""

import operator
import pickle
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any, TypeVar

import cloudpickle
import dask
import numpy as np
from dask.delayed import Delayed

import kinlang
from kinlang.errors import KinlangError
from kinlang.io.files import patiently
from kinlang.jobs.engine.trace import RECORDS, TaskRecord, pickled_size

Total = TypeVar("Total")

FAN_IN = 8
LARGE = 1 << 16  # bytes of an array that is worth sending without a copy


class Parcel:
    """Hides a value from Dask, which would search it for tasks, and unpickle it on the scheduler."""

    def __init__(self, value: Any, buffers: Sequence[Any] | None = None) -> None:
        """With `buffers`, the value is still pickled, and they hold its large arrays."""
        self._content, self._buffers = value, buffers

    @cached_property
    def value(self) -> Any:
        if self._buffers is None:
            return self._content
        return pickle.loads(
            self._content, buffers=map(bytearray, self._buffers)
        )  # numba wants them writable.

    def __reduce__(self) -> tuple[Any, ...]:
        content, buffers = self._content, list(self._buffers or ())

        def stays_inside(buffer: pickle.PickleBuffer) -> bool:
            buffers.extend([buffer.raw()] * (is_large := buffer.raw().nbytes >= LARGE))
            return not is_large

        if self._buffers is None:
            content = cloudpickle.dumps(content, 5, stays_inside)
        return Parcel, (content, [np.frombuffer(buffer, np.uint8) for buffer in buffers])


def unpack(value: Any) -> Any:
    return value.value if isinstance(value, Parcel) else value


def add_up(*values: Total) -> Total:
    return reduce(operator.add, values)


@dataclass(frozen=True)
class _Call:
    function: Parcel
    version: str
    place: tuple[int, int, int] | None  # in a trace: the stage, level and number

    def __call__(self, *arguments: Any) -> Any:
        if self.version != kinlang.__version__:  # Workers may join after the job has checked them all.
            raise KinlangError(
                f"this is kinlang {self.version}, but a worker has {kinlang.__version__}. "
                "Install the same version everywhere."
            )
        start = time.perf_counter()
        result = patiently(self.function.value)(*map(unpack, arguments))
        if self.place is not None:
            RECORDS.append(TaskRecord(*self.place, start, time.perf_counter() - start, pickled_size(result)))
        return result


def make_tasks(
    name: str, function: Callable[..., Any], rows: Iterable[Any], stage: int | None = None, level: int = 0
) -> Iterator[Delayed]:
    """A task for each row of arguments. They form one group, so the scheduler keeps no record of each."""
    group, wrapped = f"{name}-{uuid.uuid4().hex}", Parcel(function)
    for number, arguments in enumerate(rows):
        call = _Call(wrapped, kinlang.__version__, None if stage is None else (stage, level, number))
        yield dask.delayed(call, name=name, traverse=False)(*arguments, dask_key_name=(group, number))


def _same(value: Any) -> Any:
    return value


def inputs(parts: Iterable[Any]) -> list[Delayed]:
    return list(make_tasks("input", _same, ([Parcel(part)] for part in parts)))


def shared_by(name: str, value: Any) -> Delayed:
    """It stays in a parcel, which looks small. Or Dask would crowd the tasks on the worker that has it."""
    return next(make_tasks(f"shared_by_{name}", _same, [[Parcel(Parcel(value))]]))


def total_of(name: str, totals: list[Delayed], stage: int | None) -> Delayed:
    """The tasks that add results on the workers, in a fixed order."""
    level = 0
    while len(totals) > 1:
        groups, level = [totals[first : first + FAN_IN] for first in range(0, len(totals), FAN_IN)], level + 1
        totals = list(make_tasks(f"add_up_{name}", add_up, groups, stage, level))
    return totals[0]
