"""Start or join the cluster that a job's tasks run on."""

from __future__ import annotations

import logging
import os
import pkgutil
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import dask

from kinlang import __version__
from kinlang.errors import KinlangError, log, some_of
from kinlang.jobs.engine.launch import Launch

if TYPE_CHECKING:
    from distributed import Client

WORKER_START_SECONDS = 120
LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}


@contextmanager
def connect(launch: Launch) -> Iterator[tuple[Client | None, int]]:
    """The client to submit to, or None for local threads; and how many workers have been asked for."""
    with ExitStack() as stack:
        client: Client | None
        wanted = launch.workers or 0
        if launch.cluster is not None:
            client, wanted = _start_cluster(launch, stack)
        elif launch.workers is not None:
            client = _start_local_workers(launch.workers, stack)
        elif launch.scheduler is not None:
            client = stack.enter_context(_joined(launch.scheduler))
        else:
            client = _current_client()
        if client is not None:
            if launch != Launch() and (launch.scheduler or launch.cluster or find_spec("bokeh")):
                with suppress(KeyError):  # The scheduler serves no pages.
                    log.info("Dashboard: %s", client.dashboard_link)
            _check_versions(client)
        yield client, wanted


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
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        advice = " Name its certificates in Dask's configuration." * address.startswith("tls:")
        raise KinlangError(f"cannot reach a Dask scheduler at {address}: {error}.{advice}") from None
    if not client.nthreads():
        log.warning("The scheduler has no workers yet. The job waits for them.")
    return client


def _check_versions(client: Client) -> None:
    def version() -> str | None:  # Defined here, it reaches even a machine that lacks kinlang.
        with suppress(ImportError):
            return import_module("kinlang").__version__
        return None

    versions = {"the scheduler": client.run_on_scheduler(version), **client.run(version, on_error="ignore")}
    if others := [f"{name} has {has or 'none'}" for name, has in versions.items() if has != __version__]:
        raise KinlangError(
            f"this is kinlang {__version__}, but {some_of(others, 4)}. Install the same version everywhere."
        )


def _start_cluster(launch: Launch, stack: ExitStack) -> tuple[Client, int]:
    from distributed import Client, LocalCluster

    from kinlang.io.cluster_file import read_recipe

    recipe = read_recipe(launch.cluster)
    try:
        kind = pkgutil.resolve_name(recipe.class_name)
    except (ImportError, AttributeError, ValueError) as error:
        raise KinlangError(
            f"cannot import the cluster class {recipe.class_name}: {error}. Is its package installed?"
        ) from None
    options, workers = (
        dask.config.expand_environment_variables(recipe.options),
        launch.workers or recipe.workers,
    )
    if kind is LocalCluster:
        options = LOOPBACK | ({"n_workers": workers} if workers else {}) | options
    stack.enter_context(dask.config.set(_flattened(dask.config.expand_environment_variables(recipe.dask))))
    try:
        cluster = stack.enter_context(kind(**options))
        client = stack.enter_context(Client(cluster, set_as_default=False))
        if recipe.adapt is not None and not launch.workers:
            cluster.adapt(**recipe.adapt)
            return client, 0
        if workers or not (client.nthreads() or cluster.requested):
            cluster.scale(workers or 1)
        if not client.nthreads():
            log.info("Waiting for the first worker")
            client.wait_for_workers(1)
    except Exception as error:  # Each class has its own.
        raise KinlangError(f"cannot start {recipe.class_name}: {error}") from None
    return client, workers or 0


def _flattened(settings: dict[str, Any]) -> dict[str, Any]:
    """Set one by one, they leave their neighbours' defaults in place."""
    flat: dict[str, Any] = {}
    for key, value in settings.items():
        inner = _flattened(value) if isinstance(value, dict) else {"": value}
        flat |= {f"{key}.{name}".rstrip("."): leaf for name, leaf in inner.items()}
    return flat


def _start_local_workers(count: int, stack: ExitStack) -> Client:
    """Workers are started as programs: `multiprocessing` would run an unguarded script again."""
    from distributed import Client, LocalCluster

    pages = {"dashboard": find_spec("bokeh") is not None}
    cluster = stack.enter_context(
        LocalCluster(n_workers=0, scheduler_kwargs=pages, silence_logs=logging.ERROR, **LOOPBACK)
    )
    for _ in range(count):
        stack.enter_context(_local_worker(cluster.scheduler_address))
    client: Client = stack.enter_context(Client(cluster, set_as_default=False))
    try:
        client.wait_for_workers(count, timeout=WORKER_START_SECONDS)
    except TimeoutError as error:
        raise KinlangError(f"the local workers did not start: {error}") from error
    return client


@contextmanager
def _local_worker(scheduler: str) -> Iterator[None]:
    """A worker process, which is replaced if it dies."""
    command = [
        *(sys.executable, "-P", "-m", "distributed.cli.dask_worker", scheduler),
        *("--host=127.0.0.1", "--dashboard-address=127.0.0.1:0", "--no-dashboard"),
        *("--nthreads=1", "--no-nanny", "--memory-limit=0", f"--death-timeout={WORKER_START_SECONDS}"),
    ]
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(sys.path),
        "OPENBLAS_NUM_THREADS": "1",
        "DASK_LOGGING__DISTRIBUTED": "critical",
    }
    ended = threading.Event()

    def keep_running() -> None:
        while not ended.is_set():
            with subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL) as process:
                while not ended.wait(0.5) and process.poll() is None:
                    pass
                process.kill()

    keeper = threading.Thread(target=keep_running, daemon=True)
    keeper.start()
    try:
        yield
    finally:
        ended.set()
        keeper.join()
