"""Runs on published data, where KINLANG_DATA names it."""

import gzip

import pytest

import kinlang


@pytest.mark.parametrize(
    ("train", "test", "method", "floors"),
    [
        ("ilmt/kannada-train", "ilmt/kannada-test", "auto", {"main": 0.898, "full": 0.783}),
        ("ilmt/kannada-train", "ilmt/kannada-test", "tnt", {"main": 0.86, "full": 0.75}),
        ("ud/sv_talbanken-ud-dev", "ud/sv_talbanken-ud-test", "auto", {"upos": 0.908, "lemma": 0.85}),
    ],
)
def test_accuracy(real_data, tmp_path, train, test, method, floors):
    kinlang.train(real_data / f"corpora/{train}.conllu", output=tmp_path / "model.zarr", method=method)
    scores = kinlang.evaluate(tmp_path / "model.zarr", real_data / f"corpora/{test}.conllu")["all"]
    assert all(scores[name] >= floor for name, floor in floors.items()), scores


@pytest.mark.parametrize(
    ("name", "columns"),
    [
        ("telugu-columns.txt", ["xpos", "suffix"]),
        ("telugu-reddy-output.vert", ["xpos", "lemma", "suffix"]),
        ("telugu-treebank-wx.ssf.gz", ["xpos", "lemma", "suffix"]),
        ("telugu-word_tag.pos", ["xpos"]),
    ],
)
def test_published_formats_are_learned_from(real_data, tmp_path, name, columns):
    corpus = real_data / "corpora/formats" / name
    assert kinlang.train(corpus, output=tmp_path / "model.zarr").tagset.columns == columns
    assert kinlang.evaluate(tmp_path / "model.zarr", corpus).loc["main", "all"] > 0.9


def test_a_published_tnt_model_is_imported(real_data):
    tagger = kinlang.train([real_data / f"corpora/formats/tnt.{suffix}" for suffix in ("lex", "123")])
    assert kinlang.tag(tagger, ["братишка я тебе покушать принес"])["xpos"].tolist()[3] == "d"


def test_a_treebank_keeps_all_that_the_model_does_not_fill(real_data, tmp_path):
    treebank = real_data / "corpora/ud/ta_ttb-ud-test.conllu"
    kinlang.tag(
        kinlang.train(treebank, learn=["upos"]), treebank, output=tmp_path / "out.conllu", shard_size=50_000
    )
    given, tagged = (
        [line.split("\t") for line in p.read_text("utf-8").split("\n")]
        for p in (treebank, tmp_path / "out.conllu")
    )
    assert [row[:3] + row[4:] for row in given] == [row[:3] + row[4:] for row in tagged]


def test_wikipedia_keeps_its_sentences_and_its_text(real_data, model, tmp_path):
    text = real_data / "corpora/raw/kannada-wikipedia.txt.gz"
    kinlang.tag(model, text, output=tmp_path / "out.conllu", shard_size=1 << 20)
    found = [
        line[9:]
        for line in (tmp_path / "out.conllu").read_text("utf-8").split("\n")
        if line.startswith("# text = ")
    ]
    lines = (
        gzip.decompress(text.read_bytes()).decode().replace("\u200b", " ").replace("\ufeff", " ").split("\n")
    )
    assert found == [" ".join(line.split()) for line in lines if line.strip()]
