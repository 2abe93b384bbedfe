import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

import kinlang
from tests.sisters import write_sisters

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


@pytest.fixture(scope="session")
def sisters(tmp_path_factory):
    return write_sisters(tmp_path_factory.mktemp("sisters"))


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """The folder of an untrained BERT whose pieces are letters, and whose window is short."""
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    folder, letters = tmp_path_factory.mktemp("encoder"), "abcdefghijklmnopqrstuvwxyz0123456789.,"
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{letter}" for letter in letters)]
    transformers.BertTokenizer({piece: at for at, piece in enumerate(pieces)}).save_pretrained(folder)
    sizes = {"hidden_size": 96, "intermediate_size": 96, "num_attention_heads": 2, "num_hidden_layers": 3}
    torch.manual_seed(0)
    config = transformers.BertConfig(vocab_size=len(pieces), max_position_embeddings=66, **sizes)
    transformers.BertModel(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    names = "chromium", "chromium-browser", "google-chrome"
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=program, args=flags)


@pytest.fixture
def copy_of_run(finished_run, tmp_path):
    return shutil.copytree(finished_run, tmp_path / "copy.zarr")
