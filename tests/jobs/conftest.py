import json
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest
from distributed import Client


@pytest.fixture(scope="session")
def scheduler(tmp_path_factory):
    """The address of a real `dask scheduler` with two `dask worker`s, all on loopback."""
    folder = tmp_path_factory.mktemp("cluster")
    details = folder / "scheduler.json"
    common = [
        "--host=127.0.0.1",
        "--dashboard-address=127.0.0.1:0",
        "--no-dashboard",
        f"--scheduler-file={details}",
    ]
    worker = ["worker", "--nthreads=1", "--no-nanny"]
    with ExitStack() as stack:
        for command in ["scheduler", "--port=0"], worker, worker:
            process = subprocess.Popen(
                [sys.executable, "-m", "dask", *command, *common], cwd=folder, stderr=subprocess.DEVNULL
            )
            stack.enter_context(process)
            stack.callback(process.kill)
        deadline = time.monotonic() + 60
        while not (details.exists() and details.read_text().endswith("}")):
            assert time.monotonic() < deadline, "the scheduler did not start"
            time.sleep(0.1)
        address = json.loads(details.read_text())["address"]
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
        yield address
