"""Where a job's tasks run: local threads, local worker processes, or the user's cluster."""

from __future__ import annotations

import logging
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING

from kinlang.errors import KinlangError

if TYPE_CHECKING:
    from distributed import Client

log = logging.getLogger(__name__)

WORKER_START_SECONDS = 120


def check_choice(workers: int | None, scheduler: str | None) -> None:
    if workers is not None and scheduler is not None:
        raise KinlangError("give --workers or --scheduler, not both")
    if workers is not None and workers < 1:
        raise KinlangError("--workers must be at least 1")


@contextmanager
def connect(workers: int | None, scheduler: str | None) -> Iterator[Client | None]:
    """The client to submit to, or None for local threads."""
    check_choice(workers, scheduler)
    if workers is not None:
        with _local_workers(workers) as client:
            yield client
    elif scheduler is not None:
        with _joined(scheduler) as client:
            yield client
    else:
        yield _current_client()


def _current_client() -> Client | None:
    if (distributed := sys.modules.get("distributed")) is not None:
        with suppress(ValueError):
            client: Client = distributed.Client.current()
            return client
    return None


def _joined(address: str) -> Client:
    from distributed import Client

    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise KinlangError(f"cannot reach a Dask scheduler at {address}: {error}") from error
    if not client.nthreads():
        log.warning("The scheduler has no workers yet. The job waits for them.")
    return client


@contextmanager
def _local_workers(count: int) -> Iterator[Client]:
    """Workers are started as programs: `multiprocessing` would run an unguarded script again."""
    from distributed import Client, LocalCluster

    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(sys.path),
        "OPENBLAS_NUM_THREADS": "1",
        "DASK_LOGGING__DISTRIBUTED": "critical",
    }
    with ExitStack() as stack:
        cluster = stack.enter_context(
            LocalCluster(
                n_workers=0,
                host="127.0.0.1",
                dashboard_address="127.0.0.1:0",
                scheduler_kwargs={"dashboard": False},
                silence_logs=logging.ERROR,
            )
        )
        command = [
            *(sys.executable, "-P", "-m", "distributed.cli.dask_worker", cluster.scheduler_address),
            *("--host=127.0.0.1", "--dashboard-address=127.0.0.1:0", "--no-dashboard"),
            *("--nthreads=1", "--no-nanny", "--memory-limit=0"),
        ]
        for _ in range(count):
            worker = stack.enter_context(subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL))
            stack.callback(worker.kill)
        client = stack.enter_context(Client(cluster, set_as_default=False))
        try:
            client.wait_for_workers(count, timeout=WORKER_START_SECONDS)
        except TimeoutError as error:
            raise KinlangError(f"the local workers did not start: {error}") from error
        yield client
