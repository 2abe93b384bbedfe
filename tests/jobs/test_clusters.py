import socket
import subprocess
import sys

import dask
import pytest
from distributed import Client, get_task_stream
from hypothesis import given
from hypothesis import strategies as st

import kinlang
from kinlang.jobs.engine import driver
from tests.helpers import assert_same_store, run_cli


@pytest.mark.parametrize("with_tree", [True, False])
def test_threads_workers_and_a_cluster_write_the_same_store(family_files, scheduler, tmp_path, with_tree):
    words, tree = family_files
    ways = {"threads": [], "workers": ["--workers", 2], "cluster": ["--scheduler", scheduler]}
    for name, options in ways.items():
        done = run_cli("cognates", words, *["--tree", tree] * with_tree, *options, "-o", tmp_path / name)
        assert done.returncode == 0
        assert all(line.startswith("Dashboard: ") for line in done.stderr.splitlines())
        assert_same_store(tmp_path / "threads", tmp_path / name)


@pytest.mark.parametrize("batches", [1, 3, 100])
def test_batching_changes_nothing(family_files, finished_run, tmp_path, monkeypatch, batches):
    monkeypatch.setattr(driver, "CPU_COUNT", 1)
    for name in "BATCHES_PER_THREAD", "FEWEST_CLUSTER_BATCHES":
        monkeypatch.setattr(driver, name, batches)
    kinlang.cognates(*family_files, output=tmp_path / "run.zarr")
    assert_same_store(tmp_path / "run.zarr", finished_run)


def test_the_python_api_uses_the_current_client(family_files, finished_run, scheduler, tmp_path):
    with Client(scheduler) as client, get_task_stream(client) as stream:
        kinlang.cognates(*family_files, output=tmp_path / "run.zarr")
    assert len({task["worker"] for task in stream.data if task["key"][0].startswith("count_concepts")}) == 2
    assert any(task["key"][0].startswith("add_up_count_concepts") for task in stream.data)
    assert_same_store(tmp_path / "run.zarr", finished_run)


def test_a_script_needs_no_main_guard(family_files, write):
    script = f"import kinlang\nprint(len(kinlang.cognates({str(family_files[0])!r}, workers=2)) > 0)"
    done = subprocess.run(
        [sys.executable, write(script, "script.py")], capture_output=True, text=True, timeout=200
    )
    assert (done.returncode, done.stdout) == (0, "True\n")


def test_an_absent_scheduler_is_a_clear_error(family_files, tmp_path):
    with socket.socket() as silent, dask.config.set({"distributed.comm.timeouts.connect": "1s"}):
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(kinlang.KinlangError, match="cannot reach a Dask scheduler"):
            kinlang.cognates(
                *family_files, output=tmp_path / "run", scheduler=f"127.0.0.1:{silent.getsockname()[1]}"
            )
    assert not (tmp_path / "run").exists()


def test_a_small_job_is_not_divided_among_all_of_many_workers():
    many = driver.Driver(None, 100)
    assert [len(many.plan([1] * 300, least)) for least in (1, 10, 1000)] == [200, 30, 8]


@given(st.lists(st.floats(0.1, 100), min_size=1, max_size=50))
def test_a_plan_deals_every_item_once_and_evenly(costs):
    batches = driver.Driver(None).plan(costs)
    assert sorted(item for batch in batches for item in batch) == list(range(len(costs)))
    loads = [sum(costs[item] for item in batch) for batch in batches]
    assert max(loads) - min(loads) <= max(costs) + 1e-9
