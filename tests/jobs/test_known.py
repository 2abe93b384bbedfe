import numpy as np
import pytest

import kinlang
from tests.helpers import assert_same_store, frame, partition, run_cli


@pytest.fixture(scope="module")
def half_judged():
    family = kinlang.simulate(doculects=14, concepts=120, laws=3, irregularity=0.08, seed=4)
    words = family.wordlist.astype(str)
    return words.assign(KNOWN=words["COGID"].where(np.random.default_rng(0).random(len(words)) < 0.5, ""))


def test_known_sets_stay_and_help_the_rest(half_judged, tmp_path):
    found = kinlang.cognates(half_judged, known="known", output=tmp_path / "taught.zarr")
    judged = found[found["KNOWN"] != ""]
    assert partition(judged["AUTOCOGID"]) == partition(judged["KNOWN"])

    kinlang.cognates(half_judged, output=tmp_path / "plain.zarr")
    plain = kinlang.evaluate(tmp_path / "plain.zarr", half_judged[half_judged["KNOWN"] == ""])
    taught = kinlang.evaluate(tmp_path / "taught.zarr")
    assert taught["words"] == plain["words"] == len(found) - len(judged)
    assert taught["bcubed_f"] > plain["bcubed_f"]


def test_workers_agree_and_the_hidden_judgments_play_no_part(half_judged, scheduler, tmp_path):
    for name, options in ("threads", {}), ("cluster", {"scheduler": scheduler}):
        found = kinlang.cognates(half_judged, known="KNOWN", output=tmp_path / name, **options)
    assert_same_store(tmp_path / "threads", tmp_path / "cluster")
    assert kinlang.cognates(half_judged.drop(columns="COGID"), known="KNOWN")["AUTOCOGID"].equals(
        found["AUTOCOGID"]
    )


def test_a_wrong_judgment_is_doubted_first(family, tmp_path):
    words = family.wordlist.astype(str)
    largest = words["COGID"].value_counts().index[0]
    words.loc[row := words.index[words["COGID"] == largest][0], "COGID"] = "odd"
    words.to_csv(tmp_path / "words.csv", index=False)
    done = run_cli("cognates", tmp_path / "words.csv", "--known", "COGID", "-o", tmp_path / "run.zarr")
    assert (
        f"{words['FORM'][row]} '{words['CONCEPT'][row]}' is in set odd, but best fits set {largest}"
        in done.stdout
    )
    first = kinlang.open_run(tmp_path / "run.zarr").doubts().iloc[0]
    assert (first["row"], first["set"], first["rival_set"]) == (row, "odd", largest)
    kinlang.export(tmp_path / "run.zarr", tmp_path / "doubts.tsv", "doubts")
    assert (
        (tmp_path / "doubts.tsv").read_text("utf-8").split("\n")[1].startswith(f"{row}\t{words['ID'][row]}\t")
    )
    with pytest.raises(kinlang.KinlangError, match="none is left to score"):
        kinlang.evaluate(tmp_path / "run.zarr")


def test_judgments_hold_against_the_sounds():
    rows = [
        "A|x|má|1",
        "A|x|mà|2",
        "A|x|ma|",
        "B|x|kupito|1.0",
        "C|x|?|2",
        "D|x|kupitu|0",
        "A|y|ma|1",
        "B|y|-|",
    ]
    found = kinlang.cognates(frame(*rows, extra=["SET"]), known="SET")
    assert found["AUTOCOGID"].tolist() == [1, 2, 1, 1, 2, 1, 3, 4]


@pytest.mark.parametrize(
    ("column", "message"), [("SETS", "no column is called SETS"), ("SET", "gives no word a set")]
)
def test_a_column_without_sets_is_refused(column, message, tmp_path):
    with pytest.raises(kinlang.KinlangError, match=message):
        kinlang.cognates(frame("A|x|ma|?", extra=["SET"]), known=column, output=tmp_path / "run.zarr")
    assert not (tmp_path / "run.zarr").exists()


def test_a_run_without_known_sets_has_no_doubts(finished_run):
    with pytest.raises(kinlang.KinlangError, match="without --known"):
        kinlang.open_run(finished_run).doubts()
