"""Runs on published data, where KINLANG_DATA names it."""

import pytest

import kinlang
from kinlang.jobs.cognates import auto


@pytest.mark.parametrize(
    ("wordlist", "tree", "bcubed_f", "purity"),
    [
        ("abvd/formosan.tsv", "abvd/formosan.nwk", 0.84, 0.87),
        ("abvd/formosan.tsv", None, 0.83, 0.87),
        ("abvd/oceanic.tsv", "abvd/oceanic.nwk", 0.69, 0.85),
        ("dev/indoeuropean-207-20.tsv", "glottolog/classification.nex", 0.82, 0.9),
        ("cldf/dravlex", "glottolog/classification.nex", 0.81, 0.9),
        ("cldf/walworthpolynesian/cldf-metadata.json", None, 0.8, 0.9),
    ],
)
def test_agreement_with_the_experts(real_data, tmp_path, wordlist, tree, bcubed_f, purity):
    lists = real_data / "wordlists"
    kinlang.cognates(lists / wordlist, tree and lists / tree, output=tmp_path / "run.zarr", method="parsim")
    scores = kinlang.evaluate(tmp_path / "run.zarr")
    assert scores["bcubed_f"] >= bcubed_f
    assert scores["purity"] >= purity


@pytest.mark.parametrize(
    ("wordlist", "tree", "method", "bcubed_f"),
    [
        ("abvd/formosan.tsv", "abvd/formosan.nwk", "auto", 0.88),
        ("abvd/formosan.tsv", "abvd/formosan.nwk", "combined", 0.85),
        ("abvd/formosan.tsv", "abvd/formosan.nwk", "hk10", 0.8),
        ("cldf/dravlex", None, "auto", 0.85),
        ("cldf/iecor", "glottolog/classification.nex", "auto", 0.81),
    ],
)
def test_the_other_methods(real_data, tmp_path, wordlist, tree, method, bcubed_f):
    lists = real_data / "wordlists"
    kinlang.cognates(lists / wordlist, tree and lists / tree, output=tmp_path / "run.zarr", method=method)
    assert kinlang.evaluate(tmp_path / "run.zarr")["bcubed_f"] >= bcubed_f


def test_refitted_weights_work(real_data, tmp_path, monkeypatch):
    from tools import fit_pair_weights as fitting

    monkeypatch.setattr(fitting, "STEPS", 50)
    monkeypatch.setattr(fitting, "VIEWS", fitting.VIEWS[:1])
    (tmp_path / "weights.json").write_text(fitting.fit_weights(without=["formosan"]).to_json())
    monkeypatch.setattr(auto, "WEIGHTS_FILE", tmp_path / "weights.json")
    kinlang.cognates(real_data / "wordlists/abvd/formosan.tsv", output=tmp_path / "run.zarr")
    assert kinlang.evaluate(tmp_path / "run.zarr")["bcubed_f"] >= 0.86


def test_reconstruction_is_nearer_to_proto_austronesian_than_any_medoid(real_data, tmp_path):
    from benchmarks.paper import edits, medoids

    words = real_data / "wordlists/abvd/formosan.tsv"
    kinlang.cognates(words, words.with_suffix(".nwk"), output=tmp_path / "run.zarr", iterations=0)
    found = kinlang.reconstruct(tmp_path / "run.zarr", sets="COGID")
    ours, central = (
        edits(found, some, "ProtoAustronesian_280") for some in (found["PROTOFORM"], medoids(found, "COGID"))
    )
    assert ours.mean() < 1.7 < 1.9 < central.mean()


def test_the_export_of_471_languages_holds_its_input(real_data, tmp_path):
    words = real_data / "wordlists/abvd/austronesian-471.tsv"
    kinlang.cognates(words, words.with_suffix(".nwk"), output=tmp_path / "run.zarr", iterations=1)
    kinlang.export(tmp_path / "run.zarr", tmp_path / "run.tsv")
    exported = (tmp_path / "run.tsv").read_text("utf-8").splitlines()
    assert [line.rsplit("\t", 2)[0] for line in exported] == words.read_text("utf-8").splitlines()
