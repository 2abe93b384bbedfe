import base64
import functools
import gzip
import http.server
import subprocess
import threading
from pathlib import Path

import psutil
import pytest

import kinlang
from kinlang import KinlangError
from kinlang.errors import redact
from kinlang.jobs.engine.driver import open_driver
from kinlang.jobs.engine.launch import Launch
from tests.clusters import ProcessCluster
from tests.helpers import assert_same_store, run_cli, snapshot

DEPLOY = Path(__file__).parents[2] / "deploy"


def test_a_file_starts_any_cluster_class_for_the_length_of_a_job(family_files, finished_run, write, tmp_path):
    recipe = write(
        "class: distributed.LocalCluster\noptions: {threads_per_worker: 1, security: true}\nworkers: 2",
        "cluster.yaml",
    )
    done = run_cli(
        "cognates", family_files[0], "--tree", family_files[1], "--cluster", recipe, "-o", tmp_path / "a"
    )
    assert done.returncode == 0, done.stderr
    assert "Dashboard: http://127.0.0.1:" in done.stderr
    assert_same_store(tmp_path / "a", finished_run)


@pytest.mark.parametrize("launch", [Launch(workers=1), Launch(workers=1, cluster="distributed.LocalCluster")])
def test_local_clusters_listen_on_loopback_only_and_end_with_the_job(launch):
    me = psutil.Process()
    before = set(me.children(recursive=True)), set(me.net_connections())
    with open_driver(launch) as driver:
        (worker,) = driver.client.run(lambda: psutil.Process().pid).values()
        sockets = {one for process in (me, psutil.Process(worker)) for one in process.net_connections()}
        assert {one.laddr.ip for one in sockets - before[1] if one.status == "LISTEN"} == {"127.0.0.1"}
    assert not psutil.pid_exists(worker)


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        ("no_such_package.Cluster", "cannot import the cluster class no_such_package.Cluster"),
        ({"options": {}}, "must name a Dask cluster class"),
        ({"class": "distributed.LocalCluster", "cores": 4}, "own arguments go under options"),
        ({"class": "distributed.LocalCluster", "workers": "many"}, "workers must be a number"),
        (
            {"class": "distributed.SSHCluster", "options": {"hosts": []}},
            "cannot start distributed.SSHCluster",
        ),
        ("absent.yaml", "no such file"),
    ],
)
def test_a_bad_cluster_is_a_clear_error(family_files, tmp_path, recipe, message):
    with pytest.raises(KinlangError, match=message):
        kinlang.cognates(*family_files, output=tmp_path / "run.zarr", cluster=recipe)
    assert not (tmp_path / "run.zarr").exists()


def test_a_broken_file_does_not_show_its_password(family_files, write):
    with pytest.raises(KinlangError, match="line 2") as error:
        kinlang.cognates(*family_files, cluster=write("class: a.B\npassword: hunter2: x", "cluster.yaml"))
    assert "hunter2" not in str(error.value)


def test_another_version_is_refused_at_the_start_and_when_it_joins_later(family_files, tmp_path):
    with ProcessCluster(tmp_path) as cluster:
        with open_driver(Launch(scheduler=cluster.address)) as driver:
            cluster.add_worker("import kinlang; kinlang.__version__ = '0.0.1'")
            with pytest.raises(KinlangError, match=r"a worker has 0\.0\.1"):
                driver.map_reduce(max, driver.hold([1]), 2)
        with pytest.raises(KinlangError, match=r"tcp://127\.0\.0\.1:\d+ has 0\.0\.1"):
            kinlang.cognates(*family_files, output=tmp_path / "run.zarr", scheduler=cluster.address)
    assert not (tmp_path / "run.zarr").exists()


@pytest.mark.parametrize("private", ["model", "corpus", "output"])
def test_a_path_that_only_the_client_sees_is_refused_before_any_work(
    model, sisters, scheduler, tmp_path, private
):
    """A process's `memory://` is its own, as a machine's disk is."""
    paths = {"model": model, "corpus": sisters.text, "output": tmp_path / "out.zarr"}
    paths[private] = hidden = f"memory://private/{private}"
    if private == "model":
        kinlang.train(sisters.source, output=hidden, overwrite=True)
    if private == "corpus":
        kinlang.io.files.write_bytes(hidden, b"Hola.")
    with pytest.raises(
        KinlangError, match=r"on the workers tcp(.|\n)*file system that all the machines share"
    ):
        kinlang.tag(**paths, scheduler=scheduler)
    assert not (tmp_path / "out.zarr").exists()


def test_workers_read_and_write_an_object_store(bucket, sisters, tmp_path):
    for path in sisters.source, sisters.text:
        bucket.filesystem.put(str(path), f"{bucket.url}/in/{path.name}")
    with ProcessCluster(tmp_path, workers=2) as cluster:
        options = {"scheduler": cluster.address, "shard_size": 8000}
        kinlang.train(f"{bucket.url}/in/*.conllu", output=f"{bucket.url}/model.zarr", **options)
        kinlang.tag(
            f"{bucket.url}/model.zarr",
            f"{bucket.url}/in/target.txt",
            output=f"{bucket.url}/out.conllu",
            **options,
        )
    kinlang.tag(kinlang.train(sisters.source), sisters.text, output=tmp_path / "out.conllu")
    assert bucket.filesystem.cat(f"{bucket.url}/out.conllu") == (tmp_path / "out.conllu").read_bytes()
    assert [name.rpartition("/")[2] for name in bucket.filesystem.ls(bucket.url)] == [
        "in",
        "model.zarr",
        "out.conllu",
    ]
    assert not any(
        b"test-secret" in data for data in bucket.filesystem.cat(bucket.filesystem.find(bucket.url)).values()
    )


def test_the_tls_recipe_admits_only_those_with_the_key(family_files, finished_run, tmp_path, monkeypatch):
    for name in "ours", "theirs":
        subprocess.run([DEPLOY / "make-certificates", tmp_path / name], check=True, capture_output=True)
    monkeypatch.setenv("DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT", "5s")
    monkeypatch.setenv("DASK_CONFIG", str(tmp_path / "ours/dask.yaml"))
    with ProcessCluster(tmp_path) as cluster:
        assert cluster.address.startswith("tls://")
        cluster.add_worker()
        command = "cognates", family_files[0], "--tree", family_files[1], "--scheduler", cluster.address, "-o"
        assert run_cli(*command, tmp_path / "run.zarr").returncode == 0
        monkeypatch.setenv("DASK_CONFIG", str(tmp_path / "theirs/dask.yaml"))
        assert "error: cannot reach a Dask scheduler" in run_cli(*command, tmp_path / "other.zarr").stderr
    assert_same_store(tmp_path / "run.zarr", finished_run)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("cannot read https://ann:pw@host/a.txt: gone", "cannot read https://host/a.txt: gone"),
        ("s3://KEY:se/cr+et@bucket/a", "s3://bucket/a"),
        ("ftp://ann:p@ss@host:21/a and https://token@host/b", "ftp://host:21/a and https://host/b"),
        ("https://host/a.gz?X-Sig=1&b=2, line 3: bad", "https://host/a.gz?..., line 3: bad"),
        ("url='http://host:80/a@b?sig=x'", "url='http://host:80/a@b?...'"),
        ("s3://bucket/part-?.txt by ann@example.org", "s3://bucket/part-?.txt by ann@example.org"),
    ],
)
def test_redaction(text, shown):
    assert redact(text) == shown


def test_credentials_reach_no_store_and_no_message(model, tmp_path):
    class Guarded(http.server.SimpleHTTPRequestHandler):
        def send_head(self):
            if self.headers["Authorization"] != f"Basic {base64.b64encode(b'ann:hunter2').decode()}":
                return self.send_error(401)
            return super().send_head()

    (tmp_path / "a.txt.gz").write_bytes(gzip.compress(b"Ana canta.\n"))
    (tmp_path / "b.txt").write_bytes(b"Luis baila.\n")
    (tmp_path / "bad.txt").write_bytes(b"Ana \xff.\n")
    with http.server.ThreadingHTTPServer(
        ("127.0.0.1", 0), functools.partial(Guarded, directory=tmp_path)
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://ann:hunter2@127.0.0.1:{server.server_port}/{{}}?signature=hunter3".format
        runs = [
            run_cli(
                "tag", model, url("a.txt.gz"), url(name), tmp_path / "b.txt", "-o", tmp_path / f"{name}.zarr"
            )
            for name in ("b.txt", "bad.txt", "absent.txt")
        ]
        server.shutdown()
    assert [done.returncode for done in runs] == [0, 1, 1], runs[0].stderr
    assert not any("hunter" in done.stdout + done.stderr for done in runs)
    tagged = kinlang.open_corpus(tmp_path / "b.txt.zarr").compute()
    assert tagged["form"].tolist()[:2] == ["Ana", "canta"]
    assert "hunter" not in tagged.to_csv()
    assert not any(b"hunter" in data for data in snapshot(tmp_path / "b.txt.zarr").values())
