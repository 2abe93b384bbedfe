import random
import unicodedata

import pytest

import kinlang
from tests.helpers import assert_same_store, snapshot

METHODS = ["auto", "tnt"]
NOUNS = {
    "": ("sg", "d", "0"),
    "gaLu": ("pl", "d", "gaLu"),
    "ige": ("sg", "o", "ige"),
    "gaLige": ("pl", "o", "gaLu+ige"),
}
VERBS = {"anu": ("m", "sg"), "aLu": ("f", "sg"), "aru": ("any", "pl")}


def toy_corpus(seed, sentences):
    """An agglutinative language in which nearly every stem is new. Rows are (form, lemma, tag, suffix)."""
    dice = random.Random(seed)

    def stem():
        return "".join(dice.choice("ptkmns") + dice.choice("aiu") for _ in range(3)) + dice.choice("ptk")

    def noun(root, ending):
        number, case, suffix = NOUNS[ending]
        return root + ending, root, f"NN.n..{number}.3.{case}", suffix

    def verb(root, ending):
        return f"{root}id{ending}", f"{root}u", "VM.v.{}.{}.3.".format(*VERBS[ending]), "id"

    for _ in range(sentences):
        nouns = [noun(stem(), dice.choice(list(NOUNS))) for _ in range(dice.randint(1, 3))]
        yield [*nouns, verb(stem(), dice.choice(list(VERBS))), (".", ".", "SYM.punc....", "")]


def as_conllu(sentences):
    return "".join(
        "".join(
            f"{n}\t{form}\t{lemma}\t_\t{tag}\t_\t_\t_\t_\t{(suffix and f'Suffix={suffix}') or '_'}\n"
            for n, (form, lemma, tag, suffix) in enumerate(s, 1)
        )
        + "\n"
        for s in sentences
    )


@pytest.mark.parametrize("method", METHODS)
def test_unseen_words_get_their_tag_lemma_and_suffix(write, tmp_path, method):
    kinlang.train(
        write(as_conllu(toy_corpus(0, 200)), "train.conllu"), output=tmp_path / "model.zarr", method=method
    )
    scores = kinlang.evaluate(tmp_path / "model.zarr", write(as_conllu(toy_corpus(1, 50)), "test.conllu"))
    assert scores.loc["tokens", "unknown"] > 100
    assert (
        scores.loc[["main", "full", "number", "case", "gender", "lemma", "suffix"], "unknown"] > 0.97
    ).all()


@pytest.mark.parametrize("method", METHODS)
def test_context_decides_between_a_words_tags_and_lemmas(spanish, method):
    found = kinlang.tag(
        kinlang.train(spanish, method=method), ["El vino es bueno.", "Pedro vino con su hermana."]
    )
    assert found.query("form == 'vino'")[["upos", "lemma"]].to_numpy().tolist() == [
        ["NOUN", "vino"],
        ["VERB", "venir"],
    ]


def test_lemmas_keep_the_capitals_of_names_only(model):
    found = kinlang.tag(model, ["Los caballos viven en Granada."])
    assert found["lemma"].tolist() == ["el", "caballo", "vivir", "en", "Granada", "."]


@pytest.mark.parametrize("method", METHODS)
def test_a_word_is_known_in_any_normal_form_and_comes_back_as_typed(spanish, method):
    forms = ["niña", unicodedata.normalize("NFD", "niña"), "ni\u200cña"]
    found = kinlang.tag(kinlang.train(spanish, method=method), [["La", form, "canta"] for form in forms])[
        1::3
    ]
    assert found["form"].tolist() == forms
    assert found["known"].all()
    assert set(found["upos"]) == {"NOUN"}


@pytest.mark.parametrize("method", METHODS)
def test_a_model_is_the_same_for_any_shard_size_and_on_a_cluster(spanish, scheduler, tmp_path, method):
    kinlang.train(spanish, output=tmp_path / "whole", method=method)
    kinlang.train(spanish, output=tmp_path / "sharded", method=method, shard_size=700, scheduler=scheduler)
    assert_same_store(tmp_path / "whole", tmp_path / "sharded")


def test_only_filled_columns_are_learned(spanish, write):
    stray = (
        spanish.read_text("utf-8").replace("VERB\t_", "VERB\tV", 2).replace("SpaceAfter=No", "Suffix=x", 1)
    )
    tagger = kinlang.train(write(stray, "stray.conllu"))
    assert tagger.tagset.columns == ["upos", "feats", "lemma"]
    assert {tag.xpos for tag in tagger.tagset.tags} == {"_"}
    assert kinlang.train(spanish, learn=["upos"]).tagset.columns == ["upos"]


def test_sentences_with_untagged_words_are_left_out_and_counted(write, caplog):
    tagger = kinlang.train(write("a\tX\nb\tY\n\nc\tX\nd\n\na\tY\nb\tY\n\nb\tX\n"))
    assert tagger.lexicon.count.sum() == 5
    assert "has no tag: 1" in caplog.text


def test_corpora_that_cannot_be_learned_from_say_why(spanish, write):
    for corpus, options, message in [
        (write("Just some raw text.\n", "raw.txt"), {}, "raw.txt reads as raw text"),
        (write("", "empty.conllu"), {}, "no sentence in which every word has"),
        ([spanish, write(as_conllu(toy_corpus(0, 50)), "other.conllu")], {}, "different tag sets"),
        (spanish, {"learn": ["xpos"]}, "does not fill"),
        (spanish, {"learn": ["lemma"]}, "with upos or xpos"),
        (spanish, {"method": "magic"}, "--method"),
        ([[(f"w{n}", f"T{n}")] for n in range(5001)], {}, "5,001 different tags"),
        ([["no", "pairs"]], {}, "pairs"),
    ]:
        with pytest.raises(kinlang.KinlangError, match=message):
            kinlang.train(corpus, **options)


def test_another_model_is_not_overwritten_unasked(spanish, model):
    before = snapshot(model)
    assert kinlang.train(spanish, output=model).tagset.columns == ["upos", "feats", "lemma"]
    with pytest.raises(kinlang.KinlangError, match="another job: it has method auto"):
        kinlang.train(spanish, output=model, method="tnt")
    assert snapshot(model) == before


def test_tnt_files_round_trip(write, tmp_path):
    original = kinlang.train(
        write(as_conllu(toy_corpus(0, 100)), "a.conllu"), output=tmp_path / "a.zarr", method="tnt"
    )
    kinlang.export(tmp_path / "a.zarr", tmp_path / "toy", "tnt")
    imported = kinlang.train([tmp_path / "toy.123", tmp_path / "toy.lex"], output=tmp_path / "b.zarr")
    assert imported.sequence.ngrams.tolist() == original.sequence.ngrams.tolist()
    text = [[row[0] for row in sentence] for sentence in toy_corpus(1, 30)]
    assert kinlang.tag(tmp_path / "b.zarr", text)["xpos"].equals(kinlang.tag(original, text)["xpos"])


def test_tnt_files_keep_ud_columns_apart(spanish, tmp_path):
    original = kinlang.train(spanish, output=tmp_path / "a.zarr", method="tnt")
    kinlang.export(tmp_path / "a.zarr", tmp_path / "es.lex")
    assert kinlang.train([tmp_path / "es.lex", tmp_path / "es.123"]).tagset.tags == original.tagset.tags


LEXICON = "%% note\n@USECASE\t1\n@CARD\t\t9\tNUM\t9\nthe\t5\tDT\t5\nrun 4 NN 2 VB 2\nwe\t3\tPP\t3\n"


@pytest.mark.parametrize(
    "ngrams",
    [
        "DT\t5\n\tNN\t5\n\t\tPP\t2\nNN\t5\n\tPP\t2\nPP\t3\n\tVB\t3\nVB\t5\nNUM\t9\n",
        "DT 5\nDT NN 5\nDT NN PP 2\nNN 5\nNN PP 2\nPP 3\nPP VB 3\nVB 5\nNUM 9\n",
    ],
)
def test_tnts_own_files_are_read_in_both_layouts(write, ngrams):
    tagger = kinlang.train([write(LEXICON, "m.lex"), write(ngrams, "m.123")], method="tnt")
    assert kinlang.tag(tagger, ["the run we run 42"])["xpos"].tolist() == ["DT", "NN", "PP", "VB", "NUM"]


def test_bad_tnt_files_name_the_line(write, model, tmp_path):
    lexicon, ngrams = write(LEXICON, "m.lex"), write("DT\t5\n", "m.123")
    for files, message in [
        ([write("the\t5\tDT\n", "bad.lex"), ngrams], "bad.lex, line 1"),
        ([lexicon, write("DT\t5\n\t\tNN\t1\n", "bad.123")], "bad.123, line 2"),
        ([lexicon, write("XX\t5\n", "other.123")], "none of the lexicon's tags"),
        ([lexicon], "and its .123 file"),
    ]:
        with pytest.raises(kinlang.KinlangError, match=message):
            kinlang.train(files)
    with pytest.raises(kinlang.KinlangError, match="--method tnt"):
        kinlang.export(model, tmp_path / "crf.lex")
