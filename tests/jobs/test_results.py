import gzip

import pandas as pd
import pytest

import kinlang

WORDS = """ID\tDOCULECT\tCONCEPT\tFORM\tCOGID\tNote
a\tA\thand\t*lima (arch.)\t1\t"quoted
b\tB\thand\t-lima\t1\tNA
c\tC\thand\tlima\t-1\t
d\tD\thand\tlima\t0\t=1+1
e\tA\teye\t?\t1\t 007
f\tB\teye\tma\u0301ta\t\tnan
"""


@pytest.fixture
def run(write, tmp_path):
    kinlang.cognates(write(WORDS), "(A,B,C,D);", output=tmp_path / "run.zarr")
    return tmp_path / "run.zarr"


def test_export_has_every_cell_as_it_came(run, tmp_path):
    kinlang.export(run, tmp_path / "out/run.tsv")
    rows = [line.rsplit("\t", 2) for line in (tmp_path / "out/run.tsv").read_text("utf-8").splitlines()]
    assert [row[0] for row in rows] == WORDS.splitlines()
    assert [row[1] for row in rows] == ["AUTOCOGID", "1", "1", "1", "1", "2", "3"]
    assert [row[2] for row in rows[-2:]] == ["", "1.0"]


def test_export_follows_the_suffix_or_the_format(run, tmp_path):
    kinlang.export(run, tmp_path / "run.tsv.gz")
    kinlang.export(run, tmp_path / "run.dat", "tsv")
    kinlang.export(run, tmp_path / "tree.nwk")
    assert gzip.decompress((tmp_path / "run.tsv.gz").read_bytes()) == (tmp_path / "run.dat").read_bytes()
    assert (tmp_path / "tree.nwk").read_text() == "(A,B,C,D);\n"
    with pytest.raises(kinlang.KinlangError, match="does not tell the format"):
        kinlang.export(run, tmp_path / "run.dat")


def test_a_line_break_in_a_cell_cannot_break_a_row(tmp_path, caplog):
    words = pd.DataFrame({"DOCULECT": ["A"], "CONCEPT": ["I"], "FORM": ["au"], "NOTE": ["one\ttwo\nthree"]})
    kinlang.cognates(words, output=tmp_path / "run.zarr")
    kinlang.export(tmp_path / "run.zarr", tmp_path / "run.tsv")
    assert (tmp_path / "run.tsv").read_text().splitlines()[1] == "A\tI\tau\tone two three\t1\t1.0"
    assert "'NOTE' became spaces" in caplog.text


def test_unjudged_words_are_left_out_and_a_loan_is_a_set_apart(run):
    # Judged: a, b and the loan c in one found set, and e, whose set 1 is that of another concept.
    expected = {
        "words": 4,
        "bcubed_p": (2 / 3 + 2 / 3 + 1 / 3 + 1) / 4,
        "bcubed_r": 1,
        "pair_p": 1 / 3,
        "purity": 3 / 4,
    }
    assert kinlang.evaluate(run)[list(expected)].to_dict() == pytest.approx(expected)


@pytest.mark.parametrize("dropped", [[], ["ID"]])
def test_gold_is_joined_by_id_or_by_word(run, dropped):
    gold = kinlang.open_run(run).words().drop(columns=dropped)[::-1]
    assert kinlang.evaluate(run, gold).equals(kinlang.evaluate(run))
    assert kinlang.evaluate(run, gold, columns={"expert": "AUTOCOGID"})["bcubed_f"] == 1


def test_gold_may_be_renumbered_or_respelt(run, write):
    gold, expected = kinlang.open_run(run).words(), kinlang.evaluate(run)
    for change in {"ID": list("bcdafe")}, {"FORM": "x"}, {"DOCULECT": "Z"}:
        assert kinlang.evaluate(run, gold.assign(**change)).equals(expected)
    with pytest.raises(kinlang.KinlangError, match="has none of the words of"):
        kinlang.evaluate(run, gold.assign(CONCEPT="other"))


def test_a_result_that_is_not_stored_is_refused(run):
    with pytest.raises(kinlang.KinlangError, match="expected a path or URL, not a DataFrame"):
        kinlang.export(kinlang.open_run(run).words(), "run.tsv")


def test_gold_words_that_the_run_lacks_are_listed(run, write):
    with pytest.raises(kinlang.KinlangError, match=r"gold\.tsv, line 8: .* has no word with this ID"):
        kinlang.evaluate(run, write(WORDS + "g\tA\teye\tmata\t5\t\n", "gold.tsv"))


def test_a_run_without_expert_sets_says_so(family, tmp_path):
    kinlang.cognates(family.wordlist.drop(columns="COGID"), output=tmp_path / "run.zarr")
    with pytest.raises(kinlang.KinlangError, match=r"no expert sets.*--gold"):
        kinlang.evaluate(tmp_path / "run.zarr")
    assert kinlang.evaluate(tmp_path / "run.zarr", family.wordlist)["bcubed_f"] > 0.9
