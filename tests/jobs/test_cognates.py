import numpy as np
import pandas as pd
import pytest

import kinlang
from kinlang.io.wordlists.trees import read_trees
from tests.helpers import frame, partition


def clades(newick):
    root = next(read_trees(newick))
    return {
        frozenset(c.label for c in clade.walk() if not c.children) for clade in root.walk() if clade.children
    }


@pytest.mark.parametrize("start", ["classes", "paper"])
def test_simulated_sets_are_found(family, tmp_path, start):
    kinlang.cognates(family.wordlist, family.tree, output=tmp_path / "run.zarr", method="parsim", start=start)
    assert kinlang.evaluate(tmp_path / "run.zarr")["bcubed_f"] > 0.95
    assert (np.diff(kinlang.open_run(tmp_path / "run.zarr").log_likelihood()) > 0).all()


@pytest.fixture(scope="module")
def large_run(tmp_path_factory):
    family, store = (
        kinlang.simulate(16, 400, innovation=0.15, seed=2),
        tmp_path_factory.mktemp("large") / "run.zarr",
    )
    kinlang.cognates(family.wordlist, family.tree, output=store, iterations=10)
    return family, kinlang.open_run(store)


def test_em_recovers_the_simulated_sound_laws(large_run):
    family, run = large_run
    learned = run.sound_laws().query("source != target and probability > 0.5 and count > 10")
    found, true = (
        set(laws[["branch", "source", "target"]].itertuples(False)) for laws in (learned, family.sound_laws)
    )
    # Which of the root's two branches made a change cannot be told from the words.
    top = set(run.branches().query("parent == 0")["label"])
    found, true = ({law for law in laws if law.branch not in top} for laws in (found, true))
    assert len(found & true) >= 0.8 * len(true)
    assert len(found & true) >= 0.8 * len(found)


def test_em_recovers_the_innovation_rate(large_run):
    assert large_run[1].branches()["innovation_rate"][1:].median() == pytest.approx(0.15, abs=0.04)


def test_confidence_is_lower_where_the_sets_are_wrong(large_run):
    words = large_run[1].words()
    sizes = [
        words.groupby(key)["ID"].transform("size") for key in ("COGID", "AUTOCOGID", ["COGID", "AUTOCOGID"])
    ]
    overlap = 2 * sizes[2] / (sizes[0] + sizes[1])
    confidence = words["AUTOCOGID_CONFIDENCE"]
    assert confidence.between(0, 1).all()
    assert confidence[overlap < 0.7].mean() < confidence[overlap == 1].mean() - 0.1


def test_without_a_tree_one_is_built_and_stored(large_run, tmp_path):
    family = large_run[0]
    kinlang.cognates(family.wordlist, output=tmp_path / "run.zarr")
    built, true = clades(kinlang.open_run(tmp_path / "run.zarr").tree().to_newick()), clades(family.tree)
    assert len(built & true) >= 0.6 * len(true)
    assert kinlang.evaluate(tmp_path / "run.zarr")["bcubed_f"] > 0.9


def test_doculects_that_the_tree_lacks_are_placed_by_their_words(family, tmp_path, caplog):
    twin = family.wordlist.query("DOCULECT == 'L3'").drop(columns="ID")
    words = pd.concat([family.wordlist, twin.assign(DOCULECT="Twin"), twin[::2].assign(DOCULECT="Half")])
    kinlang.cognates(words, family.tree, output=tmp_path / "run.zarr")
    parent = kinlang.open_run(tmp_path / "run.zarr").branches().set_index("label")["parent"]
    assert parent["Twin"] == parent["Half"] == parent["L3"]
    assert "lacks 2 of the doculects" in caplog.text


@pytest.mark.parametrize("with_tree", [True, False])
def test_the_expert_column_changes_no_set(family, with_tree):
    lists = family.wordlist, family.wordlist.assign(COGID=""), family.wordlist.drop(columns="COGID")
    first, *others = (
        kinlang.cognates(words, family.tree if with_tree else None).iloc[:, -2:] for words in lists
    )
    for other in others:
        pd.testing.assert_frame_equal(first, other)


def test_the_order_of_rows_changes_no_set(family):
    shuffled = kinlang.cognates(family.wordlist.sample(frac=1, random_state=0)).sort_index()
    ordered = kinlang.cognates(family.wordlist)
    assert partition(shuffled["AUTOCOGID"]) == partition(ordered["AUTOCOGID"])
    assert shuffled["AUTOCOGID_CONFIDENCE"].equals(ordered["AUTOCOGID_CONFIDENCE"])


def test_pruning_changes_few_sets(family):
    pruned, whole = (
        kinlang.cognates(family.wordlist, family.tree, **o) for o in ({}, {"beam": 1e6, "candidates": 99})
    )
    pruned, whole = partition(pruned["AUTOCOGID"]), partition(whole["AUTOCOGID"])
    assert len(pruned & whole) >= 0.98 * len(whole)


def test_synonyms_gaps_and_lone_words_are_normal():
    words = frame(
        "A|hand|lima",
        "A|hand|puputo",
        "A|hand|lima",
        "B|hand|rima",
        "C|hand|lima",
        "D|eye|mata",
        "A|sky|lima",
    )
    assert kinlang.cognates(words, "((A,B),C,D);")["AUTOCOGID"].tolist() == [1, 2, 1, 1, 1, 3, 4]


@pytest.mark.parametrize("tree", [None, "(A,B);"])
@pytest.mark.parametrize("options", [{"iterations": 0}, {}, {"method": "hk10"}, {"method": "combined"}])
def test_a_single_word_is_a_set(tree, options):
    assert kinlang.cognates(frame("A|I|a"), tree, **options)["AUTOCOGID"].tolist() == [1]


def test_affixes_and_reduplication_hide_no_cognate(family):
    words = family.wordlist.copy()
    for doculect, disguise in {"L1": "maka{}", "L2": "{}nagu", "L3": "{0}{0}", "L4": "si{}an"}.items():
        words["FORM"] = words["FORM"].mask(words["DOCULECT"] == doculect, words["FORM"].map(disguise.format))
    true = partition(words["COGID"])
    auto, parsim = (
        partition(kinlang.cognates(words, family.tree, method=m)["AUTOCOGID"]) for m in ("auto", "parsim")
    )
    assert len(auto & true) > max(0.95 * len(true), len(parsim & true))


def test_more_doculects_than_groups():
    family = kinlang.simulate(doculects=90, concepts=30, innovation=0.05, laws=0, seed=3)
    found, true = (
        partition(kinlang.cognates(family.wordlist, family.tree)[name]) for name in ("AUTOCOGID", "COGID")
    )
    assert len(found & true) > 0.85 * len(true)


def test_forms_without_sounds_stay_and_are_counted(caplog):
    found = kinlang.cognates(
        frame("A|hand|-", "B|hand|?", "C|hand|жima", "D|hand|жima", "E|eye|", "C|eye|+mata")
    )
    assert found["AUTOCOGID"].tolist() == [1, 2, 3, 3, 4, 5]
    assert found["AUTOCOGID_CONFIDENCE"].isna().tolist() == [True, True, False, False, True, False]
    assert "no sounds, each left in a set of its own: 3 (lines 2, 3, 6)" in caplog.text
    assert "no sound class, whose changes are learned from the list alone: 1 (ж)" in caplog.text


def test_a_data_frame_keeps_its_index_types_and_earlier_results(family):
    words = family.wordlist.set_index("ID")
    again = kinlang.cognates(kinlang.cognates(words, family.tree), family.tree)
    pd.testing.assert_frame_equal(again[words.columns], words)
    assert again["INPUT_AUTOCOGID"].equals(again["AUTOCOGID"])


def test_words_of_the_greatest_length_are_compared():
    found = kinlang.cognates(
        frame("A|x|" + "tapu" * 25, "B|x|" + "tabu" + "tapu" * 24, "C|x|mo", "C|y|kiles")
    )
    assert found["AUTOCOGID"].tolist() == [1, 1, 2, 3]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["A|x|a", "B|x|" + "a" * 101], "line 3: the form has 101 sounds, and the limit is 100"),
        ([f"L{n}|x|a" for n in range(5001)], "5,001 doculects, and the limit is 5,000"),
        ([f"L{n % 101}|x|{'a' * (1 + n // 101)}" for n in range(10_001)], "10,001 words for the concept 'x'"),
        ([f"A|x|{chr(0x4E00 + n)}" for n in range(501)], "501 different letters"),
        (["A|x|?"], "no form has any sounds"),
    ],
)
def test_input_past_a_limit_is_refused(rows, message, tmp_path):
    with pytest.raises(kinlang.KinlangError, match=message):
        kinlang.cognates(frame(*rows), output=tmp_path / "run.zarr")
    assert not (tmp_path / "run.zarr").exists()


@pytest.mark.parametrize(
    "options",
    [{"method": "magic"}, {"start": "x"}, {"iterations": -1}, {"beam": 0},
     {"known": "FORM", "method": "parsim"},
     {"beam": float("nan")}, {"candidates": 0}, {"workers": 0}, {"workers": 1, "scheduler": "tcp://127.0.0.1:1"}],
)  # fmt: skip
def test_bad_options_are_named(options):
    with pytest.raises(kinlang.KinlangError, match=f"--{next(iter(options))}"):
        kinlang.cognates(frame("A|I|a"), **options)
