"""The recipes on real services. `deploy/check` installs them and runs this, as root."""

import getpass
import os
import socket
import subprocess
import sys
import uuid
from pathlib import Path

import pytest
import yaml

import kinlang
from tests.clusters import Processes, wait_until
from tests.helpers import KINLANG, assert_same_store, run_cli

DEPLOY = Path(__file__).parents[2] / "deploy"
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def run(*command):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=200)
    assert done.returncode == 0, done.stderr
    return done.stdout


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def succeeds(*command):
    return lambda: subprocess.run(list(map(str, command)), **QUIET).returncode == 0


@pytest.fixture
def processes():
    with Processes() as stack:
        yield stack


@pytest.fixture
def both_jobs(family_files, finished_run, model, sisters, tmp_path):
    """Run the cognate job and the tagging job from a recipe, and compare them with clean runs."""

    def check(recipe):
        (tmp_path / "cluster.yaml").write_text(yaml.safe_dump(recipe))
        kinlang.tag(model, sisters.text, output=tmp_path / "clean.zarr", shard_size=4000)
        for clean, arguments in (
            (finished_run, ["cognates", family_files[0], "--tree", family_files[1]]),
            (tmp_path / "clean.zarr", ["tag", model, sisters.text, "--shard-size=4000"]),
        ):
            done = run_cli(*arguments, "--cluster=cluster.yaml", "-o", arguments[0], cwd=tmp_path)
            assert done.returncode == 0, done.stderr
            assert_same_store(tmp_path / arguments[0], clean)

    return check


def test_ssh(processes, both_jobs, tmp_path, monkeypatch):
    port, key = free_port(), tmp_path / "key"
    run("ssh-keygen", "-t", "ed25519", "-N", "", "-f", key)
    run(DEPLOY / "make-certificates", tmp_path / ".kinlang-tls")
    Path("/run/sshd").mkdir(exist_ok=True)
    settings = (
        f"ListenAddress=127.0.0.1:{port}",
        f"HostKey={key}",
        f"AuthorizedKeysFile={key}.pub",
        "StrictModes=no",
    )
    options = [f"-o{setting}" for setting in (*settings, "PidFile=none", "PasswordAuthentication=no")]
    processes.start("/usr/sbin/sshd", "-D", "-f", "/dev/null", *options)
    (tmp_path / "hosts").write_text(
        wait_until(lambda: subprocess.getoutput(f"ssh-keyscan -p {port} 127.0.0.1 2>/dev/null"))
    )

    recipe = yaml.safe_load((DEPLOY / "ssh.yaml").read_text().replace("${HOME}", str(tmp_path)))
    login = {"port": port, "client_keys": [str(key)], "known_hosts": str(tmp_path / "hosts")}
    recipe["options"] |= {"hosts": ["127.0.0.1"] * 3, "connect_options": login}
    recipe["options"]["worker_options"] |= {"n_workers": 1, "host": "127.0.0.1"}
    recipe["options"]["scheduler_options"] |= {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    both_jobs(recipe)


def test_slurm(processes, both_jobs, tmp_path_factory, monkeypatch):
    folder, host = tmp_path_factory.mktemp("slurm"), socket.gethostname().partition(".")[0]
    run("mungekey", "--create", f"--keyfile={folder}/key")
    files = [f"--{name}={folder}/{name}" for name in ("socket", "pid-file", "seed-file")]
    processes.start("munged", "--foreground", "--force", f"--key-file={folder}/key", *files, **QUIET)
    settings = f"""
        ClusterName=test
        SlurmctldHost={host}(127.0.0.1)
        SlurmctldPort={free_port()}
        SlurmdPort={free_port()}
        CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
        SlurmUser={getpass.getuser()}
        AuthInfo=socket={folder}/socket
        StateSaveLocation={folder}/state
        SlurmdSpoolDir={folder}/spool
        SlurmctldPidFile={folder}/slurmctld.pid
        SlurmdPidFile={folder}/slurmd.pid
        ProctrackType=proctrack/linuxproc
        SlurmdParameters=config_overrides
        NodeName={host} NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000
        PartitionName=test Nodes=ALL Default=YES
    """
    (folder / "slurm.conf").write_text("\n".join(settings.split("\n        ")))
    monkeypatch.setenv("SLURM_CONF", str(folder / "slurm.conf"))
    wait_until((folder / "socket").exists)
    for daemon in "slurmctld", "slurmd":
        processes.start(daemon, "-D")
    wait_until(lambda: "idle" in subprocess.getoutput("sinfo --noheader"))

    recipe = yaml.safe_load((DEPLOY / "slurm.yaml").read_text()) | {"workers": 2}
    recipe["options"] |= {
        "cores": 2,
        "processes": 2,
        "memory": "4GB",
        "worker_extra_args": ["--host=127.0.0.1"],
    }
    recipe["options"]["scheduler_options"]["host"] = "127.0.0.1"
    both_jobs(recipe)
    wait_until(lambda: not run("squeue", "--noheader"))


class Network:
    """Hosts that are network namespaces on one private switch. Each has a folder that no other can see."""

    def __init__(self, processes, private):
        self.processes, self.private, self.prefix, self.hosts = processes, private, uuid.uuid4().hex[:6], 0
        self.switch = self._namespace("switch")
        run("ip", "-n", self.switch, "link", "add", "bridge0", "up", "type", "bridge")

    def _namespace(self, name):
        run("ip", "netns", "add", name := f"{self.prefix}-{name}")
        self.processes.callback(run, "ip", "netns", "delete", name)
        return name

    def add_host(self):
        """Its address, and the words that run a command on it."""
        self.hosts += 1
        host, port, address = self._namespace(self.hosts), f"port{self.hosts}", f"10.99.0.{self.hosts}"
        run("ip", "-n", self.switch, "link", "add", port, "type", "veth", "peer", "eth0", "netns", host)
        run("ip", "-n", self.switch, "link", "set", port, "master", "bridge0", "up")
        run("ip", "-n", host, "address", "add", f"{address}/24", "dev", "eth0")
        for device in "lo", "eth0":
            run("ip", "-n", host, "link", "set", device, "up")
        # `ip netns exec` gives the command its own mounts.
        own_disk = f'mount -t tmpfs none {self.private} && cd {self.private} && exec "$@"'
        return address, ["ip", "netns", "exec", host, "sh", "-c", own_disk, "sh"]


def test_hosts_with_no_common_folder(processes, family_files, finished_run, sisters, tmp_path, monkeypatch):
    (private := tmp_path / "private").mkdir()
    network = Network(processes, private)
    (storage, on_storage), (head, on_head), (_, on_client), *workers = (network.add_host() for _ in range(5))
    run(DEPLOY / "make-certificates", tmp_path / "tls")
    for name in [name for name in os.environ if name.startswith("AWS_") or name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    for name, value in {
        "DASK_CONFIG": tmp_path / "tls/dask.yaml",
        "AWS_ENDPOINT_URL": f"http://{storage}:9000",
        "AWS_ACCESS_KEY_ID": "key",
        "AWS_SECRET_ACCESS_KEY": "secret",
        "AWS_EC2_METADATA_DISABLED": "true",
    }.items():
        monkeypatch.setenv(name, str(value))
    dask, scheduler = [sys.executable, "-m", "dask"], f"tls://{head}:8786"
    processes.start(*on_storage, sys.executable, "-m", "moto.server", "-H", storage, "-p", 9000, **QUIET)
    processes.start(*on_head, *dask, "scheduler", f"--host={head}", **QUIET)
    for address, on_worker in workers:
        processes.start(
            *on_worker, *dask, "worker", scheduler, f"--host={address}", "--nthreads=1", "--no-nanny", **QUIET
        )

    def python(code):
        return [
            *on_client,
            sys.executable,
            "-c",
            f"import s3fs, distributed; s3 = s3fs.S3FileSystem(); {code}",
        ]

    wait_until(succeeds(*python("s3.mkdir('bucket')")))
    run(*python(f"distributed.Client('{scheduler}').wait_for_workers(2, timeout=60)"))
    run(*python(f"s3.put({list(map(str, [*family_files, sisters.source, sisters.text]))}, 'bucket/')"))
    job, cluster, url = [*on_client, *KINLANG], f"--scheduler={scheduler}", "s3://bucket/{}".format
    run(*job, "cognates", url("words.tsv"), "--tree", url("tree.nwk"), "-o", url("out/run.zarr"), cluster)
    run(*job, "reconstruct", url("out/run.zarr"), cluster)
    run(
        *job,
        "transfer",
        url("source.conllu"),
        "--text",
        url("target.txt"),
        "-o",
        url("out/model.zarr"),
        cluster,
    )
    tag = [*job, "tag", url("out/model.zarr"), url("target.txt"), "--shard-size=4000", cluster, "-o"]
    run(*tag, url("out/tagged.zarr"))
    refused = subprocess.run([*tag, "here.zarr"], capture_output=True, text=True)
    assert "does not share that folder with the client" in refused.stderr

    run(*python(f"s3.get('bucket/out', '{tmp_path}/out', recursive=True)"))
    kinlang.cognates(*family_files, output=tmp_path / "run.zarr")
    kinlang.reconstruct(tmp_path / "run.zarr")
    tagger = kinlang.transfer(sisters.source, sisters.text, output=tmp_path / "model.zarr")
    kinlang.tag(tagger, sisters.text, output=tmp_path / "tagged.zarr", shard_size=4000)
    for name in "run.zarr", "model.zarr", "tagged.zarr":
        assert_same_store(tmp_path / "out" / name, tmp_path / name)


def test_a_disk_that_really_fills_up(processes, model, sisters, tmp_path):
    (disk := tmp_path / "disk").mkdir()
    run("mount", "-t", "tmpfs", "-o", "size=300k", "none", disk)
    processes.callback(run, "umount", disk)
    command = "tag", model, sisters.text, "--shard-size=2000", "-o"
    assert "No space left on device. Make room" in run_cli(*command, disk / "out.zarr").stderr
    run("mount", "-o", "remount,size=20m", disk)
    assert "Resumed" in run_cli(*command, disk / "out.zarr").stderr
    run_cli(*command, tmp_path / "clean.zarr")
    assert_same_store(disk / "out.zarr", tmp_path / "clean.zarr")
