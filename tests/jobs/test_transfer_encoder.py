import logging
import subprocess
import sys

import numpy as np
import pytest

import kinlang
from kinlang import KinlangError
from kinlang.io.encoder import EncoderChoice, load_encoder
from kinlang.io.stores.store import Store
from kinlang.jobs.transfer import encoder
from tests.helpers import Killed, assert_same_store, kill_at, snapshot
from tests.jobs.test_transfer import accuracy


def run_without_torch(*arguments):
    program = "import sys; sys.modules['torch'] = None; from kinlang.cli.main import main; main()"
    return subprocess.run(
        [sys.executable, "-c", program, *map(str, arguments)], capture_output=True, text=True
    )


@pytest.fixture(scope="module")
def build(sisters, tiny_encoder):
    """An untrained encoder knows no sound laws, so its target is the source's own raw text."""

    def build_tagger(**options):
        options = {"method": "encoder", "encoder": tiny_encoder, "budget": 2500, **options}
        return kinlang.transfer(sisters.source, sisters.source_text, **options)

    return build_tagger


@pytest.fixture(scope="module")
def distilled(build, tmp_path_factory):
    store = tmp_path_factory.mktemp("distilled") / "model.zarr"
    assert 2500 <= build(output=store).lexicon.count.sum() < 2520
    return store


def test_the_tagger_learns_the_encoders_labels_and_needs_no_torch(sisters, distilled, tmp_path):
    assert accuracy(distilled, sisters.source) > 0.85
    done = run_without_torch("tag", distilled, sisters.text, "-o", tmp_path / "out.conllu")
    assert done.returncode == 0, done.stderr


def test_quantised(sisters, build):
    assert accuracy(build(quantise=True), sisters.source) > 0.85


def test_a_lexicon_binds_the_encoder(build, write):
    tagger = build(lexicon=write("po\tPRON\n"))
    assert kinlang.tag(tagger, ["po gom rageta sa gom ."])["upos"][0] == "PRON"


def test_a_words_vector_is_the_mean_of_its_pieces(tiny_encoder):
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    tokeniser = transformers.AutoTokenizer.from_pretrained(tiny_encoder)
    with torch.no_grad():
        whole = transformers.AutoModel.from_pretrained(tiny_encoder)
        states = whole(**tokeniser("ab cde", return_tensors="pt"), output_hidden_states=True).hidden_states[
            2
        ][0]
    long = ["abcdefg"] * 40  # several windows
    found = load_encoder(EncoderChoice(str(tiny_encoder), None, False, "auto")).encode(
        [long, ["ab", "\u200d", "cde"]]
    )
    assert found[40:] == pytest.approx(
        np.array([states[1:3].mean(0), np.zeros(96), states[3:6].mean(0)]), abs=1e-3
    )
    assert np.abs(found[:40]).sum(axis=1).min() > 1


def test_workers_give_the_same_model(build, distilled, scheduler, tmp_path):
    build(output=tmp_path / "model.zarr", scheduler=scheduler)
    assert_same_store(tmp_path / "model.zarr", distilled)


def test_a_stopped_job_keeps_its_labels(build, distilled, tmp_path, monkeypatch, caplog):
    with monkeypatch.context() as patch:
        kill_at(patch, Store, "write_group", 3)
        with pytest.raises(Killed):
            build(output=tmp_path / "model.zarr")
    fits = kill_at(monkeypatch, encoder, "fit_discriminant", 0)
    with caplog.at_level(logging.INFO, "kinlang"):
        build(output=tmp_path / "model.zarr")
    assert "1 of 2 parts are labelled" in caplog.text
    assert not fits
    assert_same_store(tmp_path / "model.zarr", distilled)


def test_an_encoder_that_cannot_be_loaded_costs_nothing(build, distilled, tmp_path):
    before = snapshot(distilled)
    with pytest.raises(KinlangError, match=r"cannot load the encoder(.|\n)*Give --encoder"):
        build(encoder=tmp_path, output=distilled, overwrite=True)
    with pytest.raises(KinlangError, match="--layer must be from 1 to 3"):
        build(layer=9)
    assert snapshot(distilled) == before


def test_a_missing_extra_is_named(sisters, tmp_path):
    done = run_without_torch(
        "transfer", sisters.source, "--text", sisters.text, "--method", "encoder", "-o", tmp_path / "m"
    )
    assert "pip install '.[encoder]'" in done.stderr
    assert not (tmp_path / "m").exists()
