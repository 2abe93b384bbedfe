"""Run tasks that each write their own shards of a store, and keep those of an earlier run."""

from collections.abc import Callable, Sequence
from itertools import count
from typing import Any, TypeVar

from kinlang.errors import log
from kinlang.io.stores.store import Store
from kinlang.jobs.engine.driver import Driver

Summary = TypeVar("Summary", bound=tuple[Any, ...])


def run_shards(
    task: Callable[[Any, Any], list[tuple[Summary, bool]]],
    parts: Sequence[Any],
    shared: Any,
    driver: Driver,
    store: Store,
    show: Callable[[int, list[Summary]], None],
) -> list[Summary]:
    """The shards' summaries, in order. A task gives each with whether an earlier run had done it.

    `show` is told how many tasks have ended, and the summaries of the latest.
    """
    results: list[tuple[Summary, bool]] = []
    done = count(1)

    def collect(latest: list[tuple[Summary, bool]]) -> None:
        results.extend(latest)
        show(next(done), [summary for summary, _ in latest])

    driver.map_each(task, parts, shared, collect)
    if kept := sum(was_done for _, was_done in results):
        log.info("Resumed %s: %d of %d shards were done", store.name, kept, len(results))
    return sorted(summary for summary, _ in results)
