import re
import shutil

import numpy as np
import pytest
import zarr

import kinlang
from kinlang.io.stores.reconstruction import SCHEMA
from kinlang.jobs.reconstruction.learning import SoundChange
from tests.helpers import Killed, assert_same_store, frame, kill_at, run_cli

TREE = "((A,B)West,(C,D)East,E,F)'Proto [prot1234]';"


@pytest.fixture
def run_of(tmp_path):
    def run(*rows, tree=TREE):
        kinlang.cognates(frame(*rows, extra=["SET"]), tree, output=tmp_path / "run.zarr", iterations=0)
        return tmp_path / "run.zarr"

    return run


def test_simulated_roots_are_recovered(family, copy_of_run):
    words = kinlang.reconstruct(copy_of_run, sets="COGID")
    true = words["COGID"].astype(int).map(family.protoforms)
    reaches_root = true.notna() & (words.groupby("COGID")["ID"].transform("size") >= 8)
    assert (words["PROTOFORM"] == true)[reaches_root].mean() > (words["FORM"] == true)[
        reaches_root
    ].mean() + 0.1


def test_the_ancestor_need_not_be_attested(run_of):
    forms = "A|x|manu", "B|x|manuk", "C|x|anuk", "D|x|mamuk", "E|x|monuk", "F|x|tsamanik"
    run = run_of(*(f"{form}|1" for form in forms if form != "B|x|manuk"), "B|x|manok|1", "A|y|tsi|2")
    assert kinlang.reconstruct(run, sets="SET")["PROTOFORM"].tolist() == ["manuk"] * 6 + ["tsi"]
    assert kinlang.open_run(run).alignments()["alignment"][1] == "- - - - a n u k"


@pytest.mark.parametrize(
    ("node", "forms"),
    [
        (None, "pata"),
        ("prot1234", "pata"),
        ("proto", "pata"),
        ("A,E", "pata"),
        ("west", "hata"),
        ("A, B", "hata"),
    ],
)
def test_protoform_is_at_the_node_or_else_at_the_sets_own_top(run_of, node, forms):
    old = [f"{doculect}|x|{'hata' if doculect in 'AB' else 'pata'}|1" for doculect in "ABCDEF"]
    run = run_of(*old, "C|y|kulu|1", "D|y|kulu|1", "A|y|simo|2", "B|y|tane|", "E|y|?|1")
    found = kinlang.reconstruct(run, node=node, sets="SET")["PROTOFORM"].tolist()
    assert found == [forms] * 6 + ["kulu", "kulu", "simo", "", ""]


def test_a_conditioned_law_is_read_off_with_its_context(run_of):
    rng, rows = np.random.default_rng(0), []
    for concept in range(120):
        word = "".join(rng.choice(list(sounds)) for sounds in ["ptkmn", "aiu"] * 2 + ["ptkmn"])
        forms = dict.fromkeys("AB", re.sub("(?<=[aiu])t(?=[aiu])", "r", word)) | {"E": word[:-1]}
        rows += [f"{doculect}|c{concept}|{forms.get(doculect, word)}|1" for doculect in "ABCDEF"]
    kinlang.reconstruct(run := run_of(*rows), sets="SET")
    laws = kinlang.open_run(run).sound_changes()
    described = {f"{law.branch}: {law.source} > {law.target} / {law.context}" for law in laws.itertuples()}
    assert described == {"West: t > r / V_V", *(f"E: {sound} >  / _#" for sound in "ptkmn")}
    assert (laws["count"] == laws["cases"]).all()
    assert re.fullmatch(r"(\*..t.. > \*..r.. 'c\d+'(; )?){3}", laws["examples"][0])


def test_the_command_adds_a_column_to_the_export(copy_of_run, tmp_path):
    kinlang.export(copy_of_run, tmp_path / "before.tsv")
    assert run_cli("reconstruct", copy_of_run).returncode == 0
    for name, format in ("after.tsv", None), ("laws.tsv", "laws"):
        kinlang.export(copy_of_run, tmp_path / name, format)
    before, after, laws = (
        (tmp_path / f"{n}.tsv").read_text("utf-8").splitlines() for n in ("before", "after", "laws")
    )
    assert [line.rpartition("\t")[0] for line in after] == before
    assert after[0].endswith("\tPROTOFORM")
    assert laws[0] == "branch\tnode\tsource\ttarget\tcontext\tcount\tcases\texamples"
    assert all(path in zarr.open_group(copy_of_run / "reconstruction", mode="r") for path in SCHEMA)

    kinlang.cognates(tmp_path / "after.tsv", output=tmp_path / "again.zarr")
    assert list(kinlang.reconstruct(tmp_path / "again.zarr"))[-4::3] == ["INPUT_PROTOFORM", "PROTOFORM"]


def test_a_killed_job_resumes_and_a_cluster_agrees(copy_of_run, scheduler, tmp_path, monkeypatch, caplog):
    other, calls = (
        shutil.copytree(copy_of_run, tmp_path / "other.zarr"),
        kill_at(monkeypatch, SoundChange, "maximise", 3),
    )
    with pytest.raises(Killed):
        kinlang.reconstruct(copy_of_run)
    assert "PROTOFORM" not in kinlang.open_run(copy_of_run).words()
    assert "unfinished reconstruction" in caplog.text
    kinlang.reconstruct(copy_of_run)
    kinlang.reconstruct(copy_of_run, node="L1,L2")
    assert len(calls) == 3 + 4
    kinlang.reconstruct(other, sets="COGID")
    kinlang.reconstruct(other, scheduler=scheduler)
    assert_same_store(copy_of_run, other)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"node": "Wst"}, r"no node Wst \(is it the tree's West\?\)"),
        ({"node": "A"}, "is a doculect"),
        ({"sets": "COGID"}, "no column is called COGID"),
        ({"iterations": -1}, "--iterations"),
    ],
)
def test_bad_options_leave_the_last_result(run_of, options, message):
    run = run_of(*(f"{doculect}|x|pata|1" for doculect in "ABCDEF"))
    with pytest.raises(kinlang.KinlangError, match="has no reconstruction"):
        kinlang.open_run(run).ancestors()
    kinlang.reconstruct(run)
    with pytest.raises(kinlang.KinlangError, match=message):
        kinlang.reconstruct(run, **options)
    assert kinlang.open_run(run).ancestors()["form"].tolist() == ["pata"] * 3


@pytest.mark.parametrize(
    "rows", [["A|x|a|1"], ["A|x|pt|1", "C|x|ai|1"], ["A|x|a|1", "C|x|k|1", "E|x|m|1", "F|x|u|1"]]
)
def test_every_set_gets_a_form(run_of, rows):
    assert kinlang.reconstruct(run_of(*rows), sets="SET")["PROTOFORM"].str.len().min() > 0


def test_a_run_that_was_replaced_meanwhile_keeps_its_reconstruction(run_of, monkeypatch):
    from kinlang.jobs.reconstruction import run as job

    store, opening = run_of("A|hand|lima|1", "B|hand|rima|1"), job.open_driver

    def replace_the_run(launch):
        monkeypatch.undo()
        kinlang.cognates(frame("A|eye|mata", "B|eye|mata"), output=store, overwrite=True)
        kinlang.reconstruct(store)
        return opening(launch)

    monkeypatch.setattr(job, "open_driver", replace_the_run)
    with pytest.raises(kinlang.KinlangError, match="another job replaced"):
        kinlang.reconstruct(store, sets="SET")
    assert kinlang.open_run(store).words()["PROTOFORM"].tolist() == ["mata", "mata"]
