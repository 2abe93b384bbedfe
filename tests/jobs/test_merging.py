"""The merge order of each method, and the curves that follow from it."""

import json

import numpy as np
import pandas as pd
import pytest

import kinlang
from tests.helpers import assert_same_store, partition, run_cli


@pytest.fixture(scope="module", params=["auto", "parsim", "hk10", "combined"])
def run(request, family_files, tmp_path_factory):
    store = tmp_path_factory.mktemp("merging") / "run.zarr"
    kinlang.cognates(*family_files, output=store, method=request.param)
    return store


def test_simulated_sets_are_found(run):
    assert kinlang.evaluate(run)["bcubed_f"] > 0.93


def test_a_cluster_finds_the_same(run, family_files, scheduler, tmp_path):
    method = kinlang.open_run(run).store.record["options"]["method"]
    kinlang.cognates(*family_files, output=tmp_path / "run.zarr", method=method, scheduler=scheduler)
    assert_same_store(run, tmp_path / "run.zarr")


def test_the_sets_are_a_point_on_the_merge_order(run):
    opened = kinlang.open_run(run)
    sets, merges = opened.words()["AUTOCOGID"].to_numpy(), opened.merges()
    is_made = sets[merges["word"]] == sets[merges["into"]]
    assert not merges["level"][~is_made].max() >= merges["level"][is_made].min()
    head = np.arange(len(sets))
    for step in merges[is_made].itertuples():
        head[head == step.word] = step.into
    assert partition(head) == partition(sets)


def test_the_curve_rises_in_recall_to_whole_concepts(run):
    curve, has_merges = (
        kinlang.precision_recall(run),
        np.isfinite(kinlang.open_run(run).merges()["level"]).any(),
    )
    assert curve["pair_r"].is_monotonic_increasing
    assert curve["pair_f"].max() >= kinlang.evaluate(run)["pair_f"] - 0.01
    assert curve["pair_r"].iloc[-1] == 1 if has_merges else len(curve) == 1


def test_combined_only_joins_parsims_sets(family):
    seeds, joined = (
        kinlang.cognates(family.wordlist, family.tree, method=m)["AUTOCOGID"] for m in ("parsim", "combined")
    )
    assert (joined.groupby(seeds).nunique() == 1).all()


@pytest.mark.parametrize(("suffix", "start"), [(".png", b"\x89PNG"), (".svg", b"<?xml"), (".tsv", b"cut\t")])
def test_evaluate_draws_the_curve(finished_run, tmp_path, suffix, start):
    done = run_cli("evaluate", finished_run, "--json", "--curve", tmp_path / f"curve{suffix}")
    assert (tmp_path / f"curve{suffix}").read_bytes().startswith(start)
    best = kinlang.precision_recall(finished_run)["pair_f"].max()
    assert json.loads(done.stdout)["best_pair_f"] == pytest.approx(best, abs=1e-4)


def test_a_curve_needs_a_cognate_run_and_a_known_format(finished_run, model, tmp_path):
    for store, name, message in (
        (finished_run, "a.doc", "one of .png"),
        (model, "a.png", "is for a cognate run"),
    ):
        with pytest.raises(kinlang.KinlangError, match=message):
            kinlang.evaluate(store, curve=tmp_path / name)


def test_a_sets_origin_is_the_lowest_node_above_its_words(run):
    opened = kinlang.open_run(run)
    tree, words = opened.tree(), opened.words()
    paths = words["DOCULECT"].map(lambda name: set(tree.path_to(tree.leaves()[name])))
    lowest = paths.groupby(words["AUTOCOGID"]).transform(lambda some: max(set.intersection(*some)))
    assert pd.Series(opened.store.read("sets/origin")).tolist() == lowest.tolist()
