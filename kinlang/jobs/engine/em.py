"""Expectation maximisation on the driver, with a checkpoint after each iteration."""

import time
from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeVar

import numpy as np
from dask.delayed import Delayed

from kinlang.errors import log
from kinlang.io.stores.store import Arrays, Store
from kinlang.jobs.engine.driver import Driver
from kinlang.jobs.engine.progress import Progress

State = TypeVar("State")


class Learner(Protocol[State]):
    """A model that EM can fit. Only `expect` and what `broadcast` returns reach the workers."""

    @property
    def expect(self) -> Callable[[Any, Any], Any]: ...

    def start(self) -> State: ...

    def broadcast(self, state: State) -> Any: ...

    def maximise(self, state: State, counts: Any) -> tuple[State, float]:
        """The next state, and the log likelihood of this one."""

    def to_arrays(self, state: State) -> Arrays: ...

    def from_arrays(self, arrays: Arrays) -> State: ...


def run_em(
    learner: Learner[State],
    parts: Sequence[Delayed],
    iterations: int,
    driver: Driver,
    store: Store,
    progress: Progress,
) -> tuple[State, list[float]]:
    """The fitted state, and the log likelihood before each iteration."""
    done, state, likelihoods = 0, learner.start(), []
    if checkpoint := store.load_checkpoint():
        done, arrays = checkpoint
        state, likelihoods = learner.from_arrays(arrays), arrays["log_likelihood"].tolist()
        log.info("Resuming %s after iteration %d", store.name, done)
    unsaved: list[tuple[int, Arrays]] = []

    def save() -> None:
        if unsaved:
            store.save_checkpoint(*unsaved.pop())

    for iteration in range(done + 1, iterations + 1):
        latest = f", log likelihood {likelihoods[-1]:,.0f}" if likelihoods else ""
        progress.show(f"EM iteration {iteration} of {iterations}{latest}", done=iteration - 1)
        counts = driver.map_reduce(learner.expect, parts, learner.broadcast(state), meanwhile=save)
        started = time.perf_counter()
        state, likelihood = learner.maximise(state, counts)
        if driver.trace is not None:
            driver.trace.m_step_seconds += time.perf_counter() - started
        likelihoods.append(likelihood)
        unsaved.append((iteration, {**learner.to_arrays(state), "log_likelihood": np.array(likelihoods)}))
    save()
    return state, likelihoods
