import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

import kinlang

# Kernels compile during a test's first example, and every run tries the same examples.
settings.register_profile("kinlang", deadline=None, derandomize=True, database=None, max_examples=60)
settings.load_profile("kinlang")


@pytest.fixture(scope="session")
def real_data():
    if not (folder := os.environ.get("KINLANG_DATA")):
        pytest.skip("KINLANG_DATA does not name the folder of real data")
    return Path(folder)


@pytest.fixture(scope="session")
def family():
    return kinlang.simulate(doculects=12, concepts=40, seed=1)


@pytest.fixture(scope="session")
def family_files(family, tmp_path_factory):
    folder = tmp_path_factory.mktemp("family")
    family.wordlist.to_csv(folder / "words.tsv", sep="\t", index=False)
    (folder / "tree.nwk").write_text(family.tree)
    return folder / "words.tsv", folder / "tree.nwk"


@pytest.fixture(scope="session")
def finished_run(family_files, tmp_path_factory):
    store = tmp_path_factory.mktemp("run") / "run.zarr"
    kinlang.cognates(*family_files, output=store)
    return store


@pytest.fixture
def write(tmp_path):
    def write_file(content, name="words.tsv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file


@pytest.fixture(scope="session")
def spanish():
    return Path(kinlang.__file__).parent / "data/spanish.conllu"


@pytest.fixture(scope="session")
def model(spanish, tmp_path_factory):
    store = tmp_path_factory.mktemp("model") / "model.zarr"
    kinlang.train(spanish, output=store)
    return store


@pytest.fixture
def copy_of_run(finished_run, tmp_path):
    return shutil.copytree(finished_run, tmp_path / "copy.zarr")
