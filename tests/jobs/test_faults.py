"""Whatever befalls a job, the store ends as a clean run's does."""

import errno
import logging
import subprocess
import sys
import threading
import time
from typing import NamedTuple

import pytest
import zarr.storage._local as zarr_files

import kinlang
from kinlang import KinlangError
from kinlang.io import files
from kinlang.io.stores import lease
from kinlang.io.stores.store import Job, Store
from tests.clusters import ProcessCluster, Processes, wait_until
from tests.helpers import KINLANG, assert_same_store

# Python for a worker or a client: it does ACTION when it comes to the NUMBERth call of OWNER.NAME.
AT_CALL = """
import itertools, os, pathlib, signal, time, zarr.storage._local
import kinlang.io.stores.store, kinlang.jobs.engine.tasks
def patch(owner, name, number):
    original, calls = getattr(owner, name), itertools.count(1)
    def counted(*arguments, **options):
        if next(calls) == number:
            {action}
        return original(*arguments, **options)
    setattr(owner, name, counted)
patch({owner}, {name!r}, {number})
"""
DIE = "os.kill(os.getpid(), signal.SIGKILL)"


def in_task(number, action):
    return AT_CALL.format(
        owner="kinlang.jobs.engine.tasks._Call", name="__call__", number=number, action=action
    )


def pause(marker):
    """Make the file, and wait until it is removed."""
    made = f"marker = pathlib.Path({str(marker)!r}); marker.touch()"
    return f"{made}; any(time.sleep(0.02) for _ in iter(marker.exists, False))"


def client_that(action, write):
    """The command line, which does `action` between writing a file of the store and giving it its name."""
    patch = AT_CALL.format(owner="pathlib.Path", name="replace", number=write, action=action)
    return [sys.executable, "-c", f"{patch}\nfrom kinlang.cli.main import main; main()"]


class Work(NamedTuple):
    arguments: list
    call: object
    clean: object
    late_task: int  # by which some of the work is in the store


@pytest.fixture(scope="module", params=["cognates", "tag"])
def work(request, family_files, finished_run, model, sisters, tmp_path_factory):
    if request.param == "cognates":
        arguments = ["cognates", family_files[0], "--tree", family_files[1]]
        return Work(arguments, lambda **options: kinlang.cognates(*family_files, **options), finished_run, 45)
    clean = tmp_path_factory.mktemp("clean") / "tagged.zarr"

    def call(**options):
        return kinlang.tag(model, sisters.text, shard_size=2000, **options)

    call(output=clean)
    return Work(["tag", model, sisters.text, "--shard-size=2000"], call, clean, 12)


@pytest.fixture
def store(tmp_path):
    return tmp_path / "out.zarr"


def assert_resumes(work, store, caplog, kept=True):
    with pytest.raises(KinlangError, match=r"unfinished|no such store"):
        Store.open(store)
    with caplog.at_level(logging.INFO, "kinlang"):
        work.call(output=store)
    assert ("Resum" in caplog.text) == kept
    assert_same_store(store, work.clean)


def test_a_worker_dies_in_a_task_and_another_joins(work, store, tmp_path):
    with ProcessCluster(tmp_path) as cluster:
        first = cluster.add_worker(in_task(work.late_task, DIE))
        options = {"stderr": subprocess.PIPE, "stdout": subprocess.DEVNULL, "text": True}
        job = cluster.start(*KINLANG, *work.arguments, "-o", store, "--scheduler", cluster.address, **options)
        assert first.wait(120) == -9
        cluster.add_worker(
            in_task(3, "os.kill(os.getpid(), signal.SIGINT)")
        )  # This one leaves in good order.
        cluster.add_worker()
        assert job.wait(120) == 0, job.stderr.read()
    assert_same_store(store, work.clean)


def test_a_local_worker_that_dies_is_replaced(work, store, tmp_path, monkeypatch):
    once = f"pathlib.Path({str(tmp_path / 'died')!r})"
    monkeypatch.setenv(
        "DASK_DISTRIBUTED__WORKER__PRELOAD",
        repr([in_task(work.late_task, f"{once}.exists() or ({once}.touch(), {DIE})")]),
    )
    work.call(output=store, workers=1)
    assert (tmp_path / "died").exists()
    assert_same_store(store, work.clean)


def test_the_scheduler_is_lost(work, store, tmp_path, caplog, monkeypatch):
    monkeypatch.setenv("DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT", "2s")
    with ProcessCluster(tmp_path) as cluster:
        cluster.add_worker(in_task(work.late_task, pause(tmp_path / "paused")))
        options = {"stderr": subprocess.PIPE, "text": True}
        job = cluster.start(*KINLANG, *work.arguments, "-o", store, "--scheduler", cluster.address, **options)
        wait_until((tmp_path / "paused").exists)
        cluster.scheduler.kill()
        message = job.communicate(timeout=60)[1]
    assert "error: the connection to the scheduler was lost" in message
    assert_resumes(work, store, caplog)


@pytest.mark.parametrize("write", [1, 70])
def test_the_client_is_killed_in_the_middle_of_a_write(work, store, caplog, write):
    assert subprocess.run([*client_that(DIE, write), *map(str, work.arguments), "-o", store]).returncode == -9
    assert_resumes(work, store, caplog, kept=write > 1)


def failing(monkeypatch, code, calls):
    original, made = zarr_files._put, []

    def put(*arguments, **options):
        made.append(arguments)
        if len(made) in calls:
            raise OSError(code, "it failed")
        return original(*arguments, **options)

    monkeypatch.setattr(zarr_files, "_put", put)


def test_the_store_fails_for_a_while(work, store, monkeypatch, caplog):
    failing(monkeypatch, errno.EIO, {*range(10, 13), *range(70, 75)})
    work.call(output=store)
    assert "it failed. Trying again" in caplog.text
    assert_same_store(store, work.clean)


@pytest.mark.parametrize(
    ("code", "advice"), [(errno.ENOSPC, "Make room"), (errno.EIO, "same command resumes")]
)
def test_the_store_fills_up_or_fails_for_good(work, store, monkeypatch, caplog, code, advice):
    with monkeypatch.context() as patch:
        patch.setattr(files, "PATIENCE_SECONDS", 0.2)
        failing(patch, code, range(70, 10**6))
        with pytest.raises(KinlangError, match=advice):
            work.call(output=store)
    assert_resumes(work, store, caplog)


def test_an_object_store_goes_down_and_comes_back(work, bucket, tmp_path, monkeypatch):
    original, calls = Store._put, []

    def put(*arguments):
        calls.append(arguments)
        if len(calls) == 3:
            bucket.server.stop()
            threading.Timer(3, bucket.start).start()
        original(*arguments)

    monkeypatch.setattr(Store, "_put", put)
    work.call(output=f"{bucket.url}/out.zarr")
    bucket.filesystem.get(f"{bucket.url}/out.zarr", str(tmp_path / "copy.zarr"), recursive=True)
    assert_same_store(tmp_path / "copy.zarr", work.clean)


def test_a_second_job_is_refused_while_the_first_runs(work, store, tmp_path):
    with Processes() as processes:
        first = processes.start(*client_that(pause(tmp_path / "paused"), 30), *work.arguments, "-o", store)
        wait_until((tmp_path / "paused").exists)
        for overwrite in False, True:
            with pytest.raises(KinlangError, match=f"another job \\(process {first.pid} on"):
                work.call(output=store, overwrite=overwrite)
        (tmp_path / "paused").unlink()
        assert first.wait(60) == 0
    assert_same_store(store, work.clean)


def test_of_many_jobs_that_begin_at_once_one_holds_the_store(store):
    holders, most, barrier = [], [], threading.Barrier(6)

    def contend():
        barrier.wait()
        try:
            with lease.hold_lease(str(store)):
                holders.append(None)
                time.sleep(0.2)
                most.append(len(holders))
                holders.pop()
        except KinlangError as error:
            most.append(0 if "another job" in str(error) else error)

    threads = [threading.Thread(target=contend) for _ in range(6)]
    for action in threading.Thread.start, threading.Thread.join:
        for thread in threads:
            action(thread)
    assert len(most) == 6
    assert set(most) == {0, 1}


def test_a_job_on_another_machine_is_displaced_only_when_silent(store, monkeypatch):
    monkeypatch.setattr(lease, "BEAT_SECONDS", 0.05)
    monkeypatch.setattr(lease, "STALE_SECONDS", 1)
    job, hosts = Job("test", {}, "input"), iter(range(10**9))
    monkeypatch.setattr(lease.socket, "gethostname", lambda: f"host{next(hosts)}")
    with Store.claim(store, job), pytest.raises(KinlangError, match="another job"), Store.claim(store, job):
        pass
    monkeypatch.setattr(lease, "BEAT_SECONDS", 3)
    with Store.claim(store, job) as silent, Store.claim(store, job) as second:
        with pytest.raises(KinlangError, match="another job has taken the store over"):
            silent.finish()
        second.finish()


def test_reconstruction_and_overwriting_exclude_each_other(copy_of_run):
    with lease.hold_lease(str(copy_of_run)), pytest.raises(KinlangError, match="another job"):
        kinlang.reconstruct(copy_of_run)


def test_an_overwrite_that_is_killed_leaves_nothing_to_resume(model, sisters, store, monkeypatch):
    kinlang.tag(model, sisters.source_text, output=store, shard_size=2000)
    with monkeypatch.context() as patch:
        patch.setattr(Store, "delete", lambda *_: sys.exit())
        with pytest.raises(SystemExit):
            kinlang.tag(model, sisters.text, output=store, overwrite=True)
    kinlang.tag(model, sisters.text, output=store)
    assert [path.name for path in (store / "shards").iterdir() if path.is_dir()] == ["0000000-0000000"]


def test_a_file_that_grows_during_the_job_is_noticed(model, write, store, monkeypatch):
    text, original = write("Una frase corta.\n" * 300, "text.txt"), Store.write_group
    monkeypatch.setattr(
        Store, "write_group", lambda *given: (original(*given), text.write_text("Otra frase.\n" * 900))
    )
    with pytest.raises(KinlangError, match="when the job began"):
        kinlang.tag(model, text, output=store, shard_size=300)


def test_termination_frees_the_store(work, store, tmp_path):
    done = subprocess.run(
        [*client_that("os.kill(os.getpid(), signal.SIGTERM)", 30), *map(str, work.arguments), "-o", store]
    )
    assert done.returncode == 143
    assert not (store / lease.FOLDER).exists()
