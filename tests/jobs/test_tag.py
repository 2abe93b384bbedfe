import gzip
import subprocess
import tempfile
import time
from pathlib import Path

import pandas as pd
import pytest
import zarr
from hypothesis import given, settings
from hypothesis import strategies as st

import kinlang
from kinlang.io.stores.store import Store
from kinlang.jobs.engine import driver
from tests.helpers import KINLANG, run_cli, snapshot

TEXT = "La niña canta. Los gatos beben leche, pero el perro no.\nAna vino con su hermana.\n"
PIECES = [
    "La",
    "niña",
    "canta",
    "vino",
    "Dr.",
    "ಬಿ.",
    "ಎಂ.",
    "ಹೊಂದಿವೆ",
    "3.5",
    "१",
    ".",
    ". ",
    "। ",
    "॥",
    "?",
    '"',
    " ",
    " ",
    "\n",
    "\n\n",
    "\r\n",
]


@pytest.fixture(scope="module")
def taggers(spanish):
    return {method: kinlang.train(spanish, method=method) for method in ("auto", "tnt")}


@settings(max_examples=40)
@given(
    st.lists(st.lists(st.sampled_from(PIECES), max_size=60).map("".join), min_size=1, max_size=3),
    st.sampled_from(["lines", "text", "wrapped"]),
    st.sampled_from(["auto", "tnt"]),
    st.sampled_from([".conllu", ".vert"]),
    st.integers(1, 120),
    st.integers(1, 4),
    st.booleans(),
)
def test_the_output_is_the_same_for_any_shard_size_and_thread_count(
    taggers, texts, format, method, suffix, shard_size, threads, compressed
):
    with tempfile.TemporaryDirectory() as name, pytest.MonkeyPatch.context() as patch:
        folder = Path(name)
        paths = [folder / f"{number}.txt{'.gz' * compressed}" for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_bytes((gzip.compress if compressed else bytes)(text.encode()))
        kinlang.tag(taggers[method], paths, output=folder / f"whole{suffix}", format=format)
        patch.setattr(driver, "CPU_COUNT", threads)
        kinlang.tag(
            taggers[method], paths, output=folder / f"cut{suffix}", format=format, shard_size=shard_size
        )
        assert (folder / f"cut{suffix}").read_bytes() == (folder / f"whole{suffix}").read_bytes()


def test_threads_workers_and_a_cluster_write_the_same_text(model, scheduler, write, tmp_path):
    write(TEXT * 100, "a.txt")
    ways = {"threads": [], "workers": ["--workers", 2], "cluster": ["--scheduler", scheduler]}
    for name, options in ways.items():
        done = run_cli(
            "tag", model, "a.txt", *options, "--shard-size", 300, "-o", f"{name}.conllu", cwd=tmp_path
        )
        assert "2,000 tokens in 300 sentences" in done.stdout
        assert (tmp_path / f"{name}.conllu").read_bytes() == (tmp_path / "threads.conllu").read_bytes()
    assert len(list(tmp_path.iterdir())) == 4


def test_raw_text_becomes_valid_conllu(model, write, tmp_path):
    kinlang.tag(
        model,
        [write("Ana canta.", "a.txt"), write("", "b.txt"), write("Ana", "c.txt")],
        output=tmp_path / "o.conllu",
    )
    assert (tmp_path / "o.conllu").read_text("utf-8") == (
        "# newdoc id = a.txt\n# sent_id = 1\n# text = Ana canta.\n"
        "1\tAna\tAna\tPROPN\t_\t_\t_\t_\t_\t_\n"
        "2\tcanta\tcantar\tVERB\t_\tNumber=Sing|Person=3|Tense=Pres\t_\t_\t_\tSpaceAfter=No\n"
        "3\t.\t.\tPUNCT\t_\t_\t_\t_\t_\t_\n\n"
        "# newdoc id = c.txt\n# sent_id = 2\n# text = Ana\n1\tAna\tAna\tPROPN\t_\t_\t_\t_\t_\t_\n\n"
    )


CONLLU = (
    "# newdoc id = d1\n# text = kept\n1-2\tal\t_\t_\t_\t_\t_\t_\t_\t_\n"
    "1\tNew York\tL1\tU1\t{}\tF=1\t2\tnsubj\t2:nsubj\t{}\n1.1\tempty\te\tE\tE\t_\t_\t_\t1:x\t_\n"
    "2\tb\tL2\tU2\t{}\t_\t0\troot\t_\t{}\n\n# a last comment\n"
)


def test_conllu_comes_back_with_only_the_models_columns_changed(write, tmp_path):
    tagger = kinlang.train(write("New York\tNNP\tx|y\nb\tVM\t\n", "t.vert"), fields="form,xpos,suffix")
    given = write(CONLLU.format("old", "A=1|Suffix=old|Z=2", "_", "Suffix=old"), "in.conllu")
    kinlang.tag(tagger, given, output=tmp_path / "out.conllu")
    assert (tmp_path / "out.conllu").read_text() == CONLLU.format("NNP", r"A=1|Z=2|Suffix=x\py", "VM", "_")


def test_reddys_vertical_format_round_trips(write, tmp_path):
    text = (
        '<doc url="http://a/?p=1" year="2008">\n<s>\nమాకు\tమేము\tPRP\tకి\tpn\tany\tpl\t1\to\n'
        ".\t.\tSYM\t\tpunc\t\t\t\t\n</s>\n</doc>\n"
        '<doc id="b &amp; c">\n<s>\nఅర్హత\tఅర్హత\tNN\t0\tn\t\tsg\t\td\n</s>\n</doc>\n'
    )
    tagger = kinlang.train(write(text, "a.vert"), method="tnt")
    frame = kinlang.tag(tagger, tmp_path / "a.vert", output=tmp_path / "a.zarr", shard_size=20).compute()
    assert frame["document"].tolist() == ["http://a/?p=1", "http://a/?p=1", "b & c"]
    kinlang.export(tmp_path / "a.zarr", tmp_path / "out.vert.gz")
    assert gzip.decompress((tmp_path / "out.vert.gz").read_bytes()).decode() == text


def test_a_result_opens_lazily_and_with_plain_zarr(model, write, tmp_path):
    paths = [write(TEXT * 5, "in/a.txt"), write(TEXT, "in/b.txt")]
    kinlang.tag(model, tmp_path / "in", output=tmp_path / "out.zarr", shard_size=100)
    lazy = kinlang.open_corpus(tmp_path / "out.zarr")
    assert lazy.npartitions > 3
    pd.testing.assert_frame_equal(lazy.compute(), kinlang.tag(model, paths), check_index_type=False)
    assert lazy.groupby("document")["sentence"].nunique().compute().to_dict() == {"a.txt": 15, "b.txt": 3}

    root = zarr.open_group(tmp_path / "out.zarr", mode="r")
    shard = root["shards"][root.attrs["kinlang"]["shards"][0]["name"]]
    forms, tags = shard["forms"][:].tobytes().decode().split("\n"), root.attrs["kinlang"]["tags"]
    assert [(forms[entry], tags[shard["tag"][entry]][0]) for entry in shard["tokens"][:2]] == [
        ("La", "DET"),
        ("niña", "NOUN"),
    ]


def test_sentences_are_tagged_as_strings_or_tokens(model):
    strings = kinlang.tag(model, ["La niña\ncanta.", "", "Ana vino. No"])
    assert strings.equals(kinlang.tag(model, [["La", "niña", "canta", "."], [], ["Ana", "vino", ".", "No"]]))
    assert strings["sentence"].tolist() == [0] * 4 + [2] * 4
    assert list(strings.columns) == ["sentence", "form", "lemma", "upos", "feats", "known"]
    assert kinlang.tag(model, []).empty
    for bad in [["a", ""]], [["a\nb"]], [["a", 1]], ["a", ["b"]]:
        with pytest.raises(kinlang.KinlangError, match="sentence"):
            kinlang.tag(model, bad)


@pytest.mark.parametrize("method", ["auto", "tnt"])
def test_a_line_of_megabytes_is_one_sentence(taggers, write, method):
    found = kinlang.tag(
        taggers[method],
        write("el vino es bueno " * 150_000 + "x" * 1_000_000),
        format="lines",
        shard_size=500_000,
    )
    assert (len(found), found["sentence"].max()) == (600_001, 0)
    assert found["upos"][-5:-2].tolist() == ["DET", "NOUN", "AUX"]


def test_an_empty_corpus_gives_an_empty_result(model, write, tmp_path):
    assert len(kinlang.tag(model, write("", "a.txt"), output=tmp_path / "out.zarr")) == 0
    kinlang.export(tmp_path / "out.zarr", tmp_path / "out.conllu")
    assert (tmp_path / "out.conllu").read_text() == ""


def test_shards_finished_before_bad_input_are_kept_once_it_is_mended(
    model, write, tmp_path, monkeypatch, caplog
):
    monkeypatch.setattr(driver, "CPU_COUNT", 1)
    good, store = TEXT.encode() * 20, tmp_path / "out.zarr"
    path = write(gzip.compress(good + b"\xff" + good), "a.txt.gz")
    with pytest.raises(kinlang.KinlangError, match="line 41"):
        kinlang.tag(model, path, output=store, shard_size=400)
    with pytest.raises(kinlang.KinlangError, match="unfinished"):
        kinlang.open_corpus(store)
    # The first shard changes too, and so must not be kept.
    write(gzip.compress(good.replace(b"La", b"Mi", 1) + b"Ana " + good), "a.txt.gz")
    with caplog.at_level("INFO"):
        found = kinlang.tag(model, path, output=store, shard_size=400).compute()
    assert "3 of 9 shards were done" in caplog.text
    pd.testing.assert_frame_equal(found, kinlang.tag(model, path), check_index_type=False)


def test_a_killed_job_resumes_at_the_shards_not_done(model, write, tmp_path):
    arguments = [
        "tag",
        model,
        write(TEXT * 3000, "a.txt"),
        "--shard-size",
        "1000",
        "-o",
        tmp_path / "out.conllu",
    ]
    with subprocess.Popen([*KINLANG, *arguments]) as process:
        while len(list(tmp_path.glob("*.zarr/shards/*"))) < 20:
            assert process.poll() is None
            time.sleep(0.01)
        process.kill()
    assert not (tmp_path / "out.conllu").exists()
    assert "shards were done" in run_cli(*arguments).stderr
    kinlang.tag(model, tmp_path / "a.txt", output=tmp_path / "clean.conllu")
    assert (tmp_path / "out.conllu").read_bytes() == (tmp_path / "clean.conllu").read_bytes()


def test_nothing_else_is_overwritten(model, taggers, write, tmp_path):
    text, store = write(TEXT, "a.txt"), tmp_path / "out.zarr"
    kinlang.tag(model, text, output=store)
    kinlang.export(store, tmp_path / "a.conllu")
    write(TEXT * 2, "a.txt")
    before = snapshot(tmp_path) | snapshot(model)
    for arguments, options, message in [
        ((model, text), {"output": store}, "its input differs"),
        ((taggers["tnt"], tmp_path / "a.conllu"), {"output": store}, "its input differs"),
        ((model, tmp_path / "a.conllu"), {"output": tmp_path / "a.conllu"}, "both an input and the output"),
        ((model, text), {"output": model, "overwrite": True}, "both the model and the output"),
        ((store, text), {"output": tmp_path / "b.zarr"}, "not a tagger store"),
        ((model, text), {"output": tmp_path / "b.tsv"}, "a .conllu or .vert file"),
    ]:
        with pytest.raises(kinlang.KinlangError, match=message):
            kinlang.tag(*arguments, **options)
    assert snapshot(tmp_path) | snapshot(model) == before


def test_a_store_that_lacks_a_shard_is_not_marked_complete(model, write, tmp_path, monkeypatch):
    monkeypatch.setattr(Store, "write_group", lambda *arguments: None)
    with pytest.raises(kinlang.KinlangError, match="all the workers share"):
        kinlang.tag(model, write(TEXT), output=tmp_path / "out.zarr")


AWKWARD = {
    "raw.txt": "\ufeff# Los niños\tcantan  1\u00a0000 veces.\r\n\r\n\u200d _ | ಕೊಡು \x0b\x1c\x85 a\u2028b. \n",
    "documents.txt": '<doc id="a">\nAna vino.\n</doc>\n<doc id="b">\n</doc>\n',
    "words.vert": '<doc id="a">\n<s>\nAna\tNP\n#\tSYM\nNueva York\tNP\n</s>\n</doc>\n<doc id="b">\n</doc>\n',
    "words.pos": "Ana_NP vino_V ._SYM\n",
    "decomposed.txt": "Los nin\u0303os cantan.\n",
}


@pytest.mark.parametrize("name", [*AWKWARD, "spanish.conllu"])
def test_conllu_passes_the_validator_of_universal_dependencies(model, spanish, write, tmp_path, name):
    from udtools import Validator

    kinlang.tag(
        model, write(AWKWARD[name], name) if name in AWKWARD else spanish, output=tmp_path / "out.zarr"
    )
    kinlang.export(tmp_path / "out.zarr", tmp_path / "out.conllu", nfc=name == "decomposed.txt")
    assert Validator(lang="ud", level=1).validate_files([str(tmp_path / "out.conllu")]).passed()
    assert (tmp_path / "out.conllu").read_text("utf-8").count("\t") >= 27


def test_labels_are_composed_and_the_text_is_kept(write, tmp_path):
    decomposed, train = "nin\u0303o", "1\tnin\u0303os\tnin\u0303o\tNOUN\t_\t_\t_\t_\t_\tSuffix=n\u0303\n\n"
    kinlang.tag(
        kinlang.train(write(train, "train.conllu")),
        write(f"{decomposed}s", "a.txt"),
        output=tmp_path / "a.conllu",
    )
    word = (tmp_path / "a.conllu").read_text("utf-8").splitlines()[2].split("\t")
    assert (word[1], word[2], word[9]) == (f"{decomposed}s", "niño", "Suffix=ñ")
