"""A real `dask scheduler` and real `dask worker`s as processes, on loopback."""

import json
import os
import subprocess
import sys
import time
import uuid
from contextlib import ExitStack

from distributed import Client


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return result


class Processes(ExitStack):
    """They are killed when the context ends."""

    def start(self, *command, **options):
        process = self.enter_context(subprocess.Popen(list(map(str, command)), **options))
        self.callback(process.kill)
        return process


class ProcessCluster(Processes):
    def __init__(self, folder, workers=0, environment=None):
        super().__init__()
        self.folder, self.workers, self.environment = folder, workers, os.environ | (environment or {})

    def __enter__(self):
        details = self.folder / "scheduler.json"
        details.unlink(missing_ok=True)
        self.scheduler = self._dask("scheduler", "--port=0", f"--scheduler-file={details}")
        try:
            wait_until(lambda: details.exists() and details.read_text().endswith("}"))
            self.address = json.loads(details.read_text())["address"]
            for _ in range(self.workers):
                self.add_worker()
            if self.workers:
                self.wait_for(self.workers)
        except BaseException:
            self.close()
            raise
        return self

    def _dask(self, *arguments):
        local = "--host=127.0.0.1", "--dashboard-address=127.0.0.1:0", "--no-dashboard"
        options = {"cwd": self.folder, "env": self.environment, "stderr": subprocess.DEVNULL}
        return self.start(sys.executable, "-m", "dask", *arguments, *local, **options)

    def add_worker(self, preload=""):
        """`preload` is Python that the worker runs first."""
        (script := self.folder / f"preload_{uuid.uuid4().hex}.py").write_text(preload)
        return self._dask("worker", self.address, "--nthreads=1", "--no-nanny", f"--preload={script}")

    def wait_for(self, workers):
        with Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(workers, timeout=90)
