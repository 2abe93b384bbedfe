import gzip
import logging
import shutil
import unicodedata

import pytest
import zarr

import kinlang
from kinlang import KinlangError
from kinlang.io.stores.store import Store
from kinlang.io.stores.tagger import model_digest
from kinlang.jobs.transfer import auto
from tests.helpers import Killed, assert_same_store, kill_at, run_cli, snapshot
from tests.sisters import CYRILLIC, write_sisters


def rows_of(treebank):
    return [line.split("\t") for line in treebank.read_text("utf-8").split("\n") if line[:1].isdigit()]


def accuracy(tagger, treebank, column="upos"):
    found, at = kinlang.tag(tagger, treebank)[column], {"upos": 3, "feats": 5}[column]
    return (found == [row[at] for row in rows_of(treebank)]).mean()


@pytest.fixture(scope="module")
def transferred(sisters, tmp_path_factory):
    store = tmp_path_factory.mktemp("transfer") / "model.zarr"
    kinlang.transfer(sisters.source, sisters.text, output=store)
    return store


def test_the_default_learns_the_sister_and_its_features(sisters, transferred):
    assert accuracy(transferred, sisters.test) > 0.98
    assert accuracy(transferred, sisters.test, "feats") > 0.95
    assert "checkpoints" not in zarr.open_group(transferred, mode="r")


@pytest.mark.parametrize(("method", "floor"), [("auto", 0.98), ("neighbours", 0.85)])
def test_another_script_is_no_obstacle(tmp_path, method, floor):
    files = write_sisters(tmp_path, CYRILLIC)
    assert accuracy(kinlang.train(files.source), files.test) < 0.8
    assert accuracy(kinlang.transfer(files.source, files.text, method=method), files.test) > floor


def test_labels_in_the_raw_text_are_not_read(sisters, write):
    wrong = write(sisters.test.read_text("utf-8").replace("NOUN", "VERB"), "wrong.conllu")
    first, second = (kinlang.transfer(sisters.source, text) for text in (sisters.test, wrong))
    assert model_digest(first) == model_digest(second)


@pytest.mark.parametrize("method", ["auto", "neighbours"])
def test_shards_files_and_workers_do_not_change_the_model(sisters, scheduler, write, method, monkeypatch):
    monkeypatch.setattr(auto, "TOKENS_PER_TASK", 500)
    lines = sisters.text.read_text("utf-8").splitlines(keepends=True)
    files = [write("".join(lines[300:]), "a.txt"), write("", "b.txt")]
    files.append(write(gzip.compress("".join(lines[:300]).encode()), "c.txt.gz"))
    options = {"method": method, "source_text": sisters.source_text, "budget": 3000}
    whole = kinlang.transfer(sisters.source, sisters.text, **options)
    parts = kinlang.transfer(sisters.source, files, shard_size=2000, scheduler=scheduler, **options)
    assert model_digest(whole) == model_digest(parts)


def test_the_budget_bounds_the_text_that_is_labelled(sisters):
    assert 1000 <= kinlang.transfer(sisters.source, sisters.text, budget=1000).lexicon.count.sum() < 1020


def test_raw_source_text_adds_to_the_transitions(sisters):
    totals = [
        kinlang.transfer(sisters.source, sisters.text, method="neighbours", source_text=raw)
        .sequence.ngrams[:, 3]
        .sum()
        for raw in (None, sisters.source_text)
    ]
    assert totals[1] > 2 * totals[0]


def test_a_stopped_job_resumes(sisters, transferred, tmp_path, monkeypatch, caplog):
    store = tmp_path / "model.zarr"
    with monkeypatch.context() as patch:
        kill_at(patch, Store, "save_checkpoint", 4)
        with pytest.raises(Killed):
            kinlang.transfer(sisters.source, sisters.text, output=store)
    with pytest.raises(KinlangError, match="unfinished"):
        kinlang.tag(store, ["a"])
    with caplog.at_level(logging.INFO, "kinlang"):
        kinlang.transfer(sisters.source, sisters.text, output=store)
    assert "after iteration 3" in caplog.text
    assert_same_store(store, transferred)


def test_a_finished_model_is_kept_and_another_job_is_refused(sisters, transferred, tmp_path):
    store = shutil.copytree(transferred, tmp_path / "model.zarr")
    before = snapshot(store)
    kinlang.transfer(sisters.source, sisters.text, output=store)
    for change in {"text": sisters.test}, {"method": "neighbours"}, {"tagged": sisters.tagged}:
        with pytest.raises(KinlangError, match="belongs to another job"):
            kinlang.transfer(sisters.source, **{"text": sisters.text, **change}, output=store)
    assert snapshot(store) == before


def test_a_lexicon_is_uniform_and_a_corpus_is_counted(sisters, write):
    table = write("".join(f"{row[1]}\t{row[3]}\n" for row in rows_of(sisters.tagged) if row[1].isalpha()))
    for lexicon in table, sisters.tagged:
        tagger = kinlang.transfer(sisters.source, method="lexicon", lexicon=lexicon)
        assert accuracy(tagger, sisters.test) > 0.97
        nouns = [tagger.tagset.tags[tag].upos == "NOUN" for tag in tagger.lexicon.tag]
        assert set(tagger.lexicon.count[nouns]) == {1}
    tagger = kinlang.transfer(sisters.source, method="corpus", tagged=sisters.tagged)
    assert accuracy(tagger, sisters.test) > 0.97
    assert tagger.lexicon.count.sum() >= len(rows_of(sisters.tagged))


def test_transitions_come_from_the_source():
    source = [[("a", "X"), ("b", "Y")]] * 9
    tagger = kinlang.transfer(source, method="corpus", tagged=[[("w", "Y"), ("w", "X")]] * 9)
    assert kinlang.tag(tagger, [["w", "w"]])["xpos"].tolist() == ["X", "Y"]


def test_the_target_keeps_its_own_habits_in_the_fields():
    source = [[("ā", "DEM.avy...."), ("illu", "NN.n..sg..d"), (".", "SYM.punc....")]] * 5
    tagged = [[("ī", "DEM.pn...."), ("mane", "NN.n..sg.3.d")]]
    tagger = kinlang.transfer(source, method="corpus", tagged=tagged)
    assert kinlang.tag(tagger, ["ī mane."])["xpos"].tolist() == ["DEM.pn....", "NN.n..sg.3.d", "SYM.punc...."]


def test_uncovered_words_take_the_analyses_of_their_suffix(sisters, write, caplog):
    classes = {"NOUN": "N", "VERB": "V", "ADJ": "ADJ", "DET": "DET", "ADP": "ADP", "PRON": "PRO"}
    numbers = {"Number=Sing": ";SG", "Number=Plur": ";PL", "_": ""}
    rows = [row for row in rows_of(sisters.tagged) if row[3] in classes]
    unimorph = write("".join(f"x\t{row[1]}\t{classes[row[3]]}{numbers[row[5]]}\n" for row in rows))
    with caplog.at_level(logging.INFO, "kinlang"):
        tagger = kinlang.transfer(sisters.source, sisters.text, method="morphology", analyses=unimorph)
    known, words = {row[1] for row in rows}, [w for w in sisters.text.read_text().split() if w.isalpha()]
    assert (
        f"covers {sum(word in known for word in words) / len(words):.1%} of the text's words" in caplog.text
    )
    assert accuracy(tagger, sisters.test, "feats") > 0.97


def test_the_default_obeys_a_lexicon_even_for_words_that_the_text_lacks(sisters, write):
    lexicon = write(
        unicodedata.normalize(
            "NFD", "dal\tSCONJ\nzzébum\tADJ\n" + "".join(f"{w}\tDET\n" for w in ("fu", "sa", "ki"))
        )
    )
    tagger = kinlang.transfer(sisters.source, sisters.text, lexicon=lexicon)
    assert kinlang.tag(tagger, ["mi rageda fu gum dal fu zzébum gum ."])["upos"].tolist()[4:7] == [
        "SCONJ",
        "DET",
        "ADJ",
    ]


def test_tagged_text_corrects_the_default_and_gives_lemmas(sisters, write):
    lines = [line.split("\t") for line in sisters.tagged.read_text("utf-8").split("\n")]
    for row in lines:
        if row[1:]:
            row[2], row[3] = row[1].removesuffix("is"), "PRON" if row[1] == "ki" else row[3]
    tagger = kinlang.transfer(
        sisters.source, sisters.text, tagged=write("\n".join(map("\t".join, lines)), "t.conllu")
    )
    found = kinlang.tag(tagger, ["ki zuzumis rageda fu gum ."])
    assert (found["upos"][0], found["lemma"][1]) == ("PRON", "zuzum")


@pytest.mark.parametrize("method", ["auto", "neighbours"])
@pytest.mark.parametrize("text", ["hola", "hola . , 12", "a " * 1000, "x" * 5000 + " ?"])
@pytest.mark.parametrize(
    "source", [[[("hola", "X")]], [[(".", "P"), ("1", "N"), ("hola", "X"), ("xx", "X"), ("a", "X")]]]
)
def test_the_least_input_gives_a_model(write, method, text, source):
    if method == "neighbours" and len(source[0]) == 1 and "hola" not in text:
        source = [[*source[0], (text[:1], "X")]]
    tagger = kinlang.transfer(source, write(text, "text.txt"), method=method)
    assert len(kinlang.tag(tagger, ["hola amigo ."])) == 3


def test_text_without_words(sisters, write):
    tagger = kinlang.transfer(sisters.source, write(". . .", "text.txt"))
    assert kinlang.tag(tagger, ["."])["upos"].tolist() == ["PUNCT"]
    with pytest.raises(KinlangError, match="holds no text"):
        kinlang.transfer(sisters.source, write("\n", "text.txt"))


def test_tag_sets_that_do_not_fit(sisters, write):
    with pytest.raises(KinlangError, match=r"--lexicon fills XPOS\. All need UPOS, or all XPOS"):
        kinlang.transfer(sisters.source, method="lexicon", lexicon=write("a\tNN\nb\tVM\n"))
    source = [[("illu", "NN"), ("undi", "VM")]]
    with pytest.raises(KinlangError, match=r"lacks \(N_NN, V_VM\)\. The source has NN, VM\. Convert"):
        kinlang.transfer(source, method="corpus", tagged=[[("mane", "N_NN"), ("ide", "V_VM")]])
    with pytest.raises(KinlangError, match="none of the fields of the analyses"):
        kinlang.transfer(source, method="morphology", analyses=write("a\tb\tN;SG\n"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"text": None}, "--method auto needs --text"),
        ({"method": "corpus"}, "--method corpus needs --tagged"),
        (
            {"method": "neighbours", "lexicon": "l.tsv"},
            "cannot use --lexicon. These can: auto, lexicon, encoder",
        ),
        ({"quantise": True}, "--quantise is for --method encoder"),
        ({"budget": 10**9}, "--budget must be from 1 to 5,000,000"),
        ({"method": "magic"}, "--method must be one of"),
        ({"text": [["a", "b"]]}, "expected a path or URL"),
    ],
)
def test_bad_options(sisters, options, message):
    with pytest.raises(KinlangError, match=message):
        kinlang.transfer(sisters.source, **{"text": sisters.text, **options})


def test_the_command_takes_several_texts_after_one_option(sisters, transferred, write, tmp_path):
    lines = sisters.text.read_text("utf-8").splitlines(keepends=True)
    texts = write("".join(lines[:99]), "a.txt"), write("".join(lines[99:]), "b.txt")
    done = run_cli("transfer", sisters.source, "--text", *texts, "-o", tmp_path / "model.zarr")
    assert "fills upos, feats" in done.stdout, done.stderr
    assert_same_store(tmp_path / "model.zarr", transferred)
