"""Runs on published data, where KINLANG_DATA names it."""

import pytest

import kinlang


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


def test_the_export_of_471_languages_holds_its_input(real_data, tmp_path):
    words = real_data / "wordlists/abvd/austronesian-471.tsv"
    kinlang.cognates(words, words.with_suffix(".nwk"), output=tmp_path / "run.zarr")
    kinlang.export(tmp_path / "run.zarr", tmp_path / "run.tsv")
    exported = (tmp_path / "run.tsv").read_text("utf-8").splitlines()
    assert [line.rsplit("\t", 2)[0] for line in exported] == words.read_text("utf-8").splitlines()
