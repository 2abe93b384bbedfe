import os
import shutil
from pathlib import Path

import kinlang
from tests.helpers import assert_same_store, run_cli, snapshot


def test_cold_workers_compile_once_and_write_nothing_into_the_install(family_files, finished_run, tmp_path):
    site = tmp_path / "site"
    shutil.copytree(
        Path(kinlang.__file__).parent, site / "kinlang", ignore=shutil.ignore_patterns("__pycache__")
    )
    installed = snapshot(site)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), "PYTHONDONTWRITEBYTECODE": "1"}
    arguments = "cognates", family_files[0], "--tree", family_files[1], "-o"

    cold = run_cli(*arguments, tmp_path / "cold.zarr", "--workers", 2, env=environment, cwd=site)
    assert cold.returncode == 0
    assert cold.stderr.count("Compiling") == 1
    assert_same_store(tmp_path / "cold.zarr", finished_run)
    assert run_cli(*arguments, tmp_path / "warm.zarr", env=environment, cwd=site).stderr == ""
    assert snapshot(site) == installed


def test_it_runs_where_no_cache_can_be_written(family_files, finished_run, tmp_path):
    # Files stand where the folders would be, since permissions do not stop root.
    site, blocked = tmp_path / "site", tmp_path / "blocked"
    shutil.copytree(
        Path(kinlang.__file__).parent, site / "kinlang", ignore=shutil.ignore_patterns("__pycache__")
    )
    for path in blocked, *(package.with_name("__pycache__") for package in site.rglob("__init__.py")):
        path.touch()
    environment = os.environ | dict.fromkeys(["NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "HOME"], str(blocked))
    words, tree = family_files
    done = run_cli("cognates", words, "--tree", tree, "-o", tmp_path / "run.zarr", env=environment, cwd=site)
    assert done.returncode == 0, done.stderr
    assert_same_store(tmp_path / "run.zarr", finished_run)
