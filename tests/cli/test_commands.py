import json
import os
import pty
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pytest

import kinlang
from tests.helpers import KINLANG, assert_same_store, run_cli


def test_cognates_evaluate_export(family_files, family, tmp_path):
    words, tree = family_files
    found = run_cli("cognates", words, "--tree", tree, "--method", "parsim", "-o", "run.zarr", cwd=tmp_path)
    assert f"in {len(family.wordlist)} words of 12 doculects and 40 concepts" in found.stdout
    scores = json.loads(run_cli("evaluate", "run.zarr", "--json", cwd=tmp_path).stdout)
    assert scores == pytest.approx(kinlang.evaluate(tmp_path / "run.zarr").to_dict(), abs=1e-4)
    assert f"{scores['purity']:.3f}" in run_cli("evaluate", "run.zarr", "--gold", words, cwd=tmp_path).stdout
    assert run_cli("export", "run.zarr", "-o", "run.tsv", cwd=tmp_path).returncode == 0
    assert len((tmp_path / "run.tsv").read_text("utf-8").splitlines()) == len(family.wordlist) + 1


def test_the_demo_runs_twice_and_learns_known_laws(tmp_path):
    for encoding in "utf-8", "ascii":
        done = run_cli("demo", cwd=tmp_path, env=os.environ | {"PYTHONIOENCODING": encoding})
        assert done.returncode == 0
        assert "model-compiled" in done.stdout
    run = tmp_path / "kinlang-demo/polynesian.zarr"
    laws = kinlang.open_run(run).sound_laws().query("probability > 0.3")
    assert {("Hawaiian", "t", "k"), ("Samoan", "k", "ʔ")} <= set(
        zip(laws.branch, laws.source, laws.target, strict=True)
    )
    assert kinlang.evaluate(run)["bcubed_f"] > 0.9


def test_the_demo_keeps_a_users_file(write, tmp_path):
    own = write("mine", "polynesian.tsv")
    assert run_cli("demo", "-o", tmp_path).returncode == 1
    assert own.read_text() == "mine"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("cognates absent.tsv -o run.zarr", "cannot read absent.tsv: no such file"),
        ("cognates bad.tsv -o run.zarr", "bad.tsv, line 2: the concept is empty"),
        ("cognates good.tsv --tree bad.tsv -o run.zarr", "bad.tsv, line 1: not a Newick"),
        ("cognates good.tsv --tree . -o run.zarr", "cannot read ."),
        ("cognates good.tsv --column concept -o run.zarr", "ROLE=NAME"),
        ("cognates good.tsv --column colour=FORM -o run.zarr", "not a column role"),
        ("cognates good.tsv --encoding klingon -o run.zarr", "not a known text encoding"),
        ("cognates good.tsv --method magic -o run.zarr", "magic"),
        ("cognates good.tsv -o good.tsv/run.zarr", "good.tsv/run.zarr: Not a directory"),
        ("cognates good.tsv -o nowhere://run.zarr", "cannot open nowhere://run.zarr"),
        ("evaluate run.zarr", "no such store"),
        ("export good.tsv -o out.tsv", "not a kinlang store"),
    ],
)
def test_bad_input_gets_a_message_and_no_traceback(write, tmp_path, arguments, message):
    write("DOCULECT\tCONCEPT\tFORM\nA\t\tb\n", "bad.tsv")
    write("DOCULECT\tCONCEPT\tFORM\nA\tI\tb\n", "good.tsv")
    done = run_cli(*arguments.split(), cwd=tmp_path)
    assert done.returncode != 0
    assert message in done.stderr
    assert "Traceback" not in done.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bad.tsv", "good.tsv"]


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "kinlang", "cognates", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "numba", "pandas", "dask", "zarr"}


def test_progress_shows_on_a_terminal(family_files, tmp_path):
    screen, terminal = pty.openpty()
    command = [*KINLANG, "cognates", family_files[0], "-o", tmp_path / "run.zarr"]
    with subprocess.Popen(command, stderr=terminal, env=os.environ | {"TERM": "xterm", "COLUMNS": "120"}):
        os.close(terminal)
        shown = b""
        with open(screen, "rb", buffering=0) as output, suppress(OSError):  # Linux ends a terminal with EIO.
            while chunk := output.read(4096):
                shown += chunk
    assert b"EM iteration 5 of 5, log likelihood -" in shown


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_the_same_command_resumes_a_killed_run(family_files, tmp_path, how):
    arguments, store = ["cognates", family_files[0], "--iterations", "100", "-o"], tmp_path / "run.zarr"
    with subprocess.Popen([*KINLANG, *arguments, store], stderr=subprocess.PIPE, text=True) as process:
        while not any(int(path.name) > 2 for path in store.glob("checkpoints/[0-9]*")):
            assert process.poll() is None
            time.sleep(0.002)
        process.send_signal(how)
        assert "Traceback" not in process.stderr.read()
    assert "Resuming" in run_cli(*arguments, store).stderr
    run_cli(*arguments, tmp_path / "clean.zarr")
    assert_same_store(store, tmp_path / "clean.zarr")
