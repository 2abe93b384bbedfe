"""Each export is read back by the tool that it is for."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
import zarr
from commonnexus import Nexus
from hypothesis import given
from hypothesis import strategies as st
from pycldf import Dataset

import kinlang
from kinlang.io.exports.naming import identifiers
from kinlang.io.wordlists.reading import read_wordlist
from kinlang.jobs.reconstruction.alignments import align_segments
from tests.helpers import frame, partition, run_cli, served, snapshot

WORDS = pd.DataFrame(
    [
        ["A-1", "Hawai'i", "hand", "LIMA", "lima", "", "hand-1", "hawa1245", "=1+1", "x"],
        ["A.2", "Rapa Nui", "hand", "LIMA", "rima (arch.)", "", "hand-1", "", '"quoted, twice"', ""],
        ["3", "rapa-nui", "hand", "LIMA", "-ima", "", "-7", "no code", "#two\nlines", ""],
        ["4", "7", "hand", "LIMA", "tukupe", "", "", "", "a\u2028b", ""],
        ["5", "Hawai'i", "null", "EYE", "maka", "m a ⁵⁵ + k ai", "1", "hawa1245", "NA", "<r><t>&</r>"],
        ["6", "Rapa Nui", "null", "EYE", "mataka", "m a t + k a ¹³", "1", "", "http://a.example", ""],
        ["7", "Rapa Nui", "null", "EYE", "pulohe", "", "2", "", "", ""],
        ["8", "7", "null", "EYE", "?", "", "", "", "", ""],
        ["9", "日本語", "I; [me]", "I", "", "", "", "", "", ""],
        ["10", "日本語", "hand", "LIMA", "te", "", "3", "", "2020-01-02", ""],
    ],
    columns=[
        "id",
        "Language",
        "CONCEPT",
        "GLOSS",
        "Value",
        "Segments",
        "COGID",
        "Glottocode",
        "my note",
        "Name",
    ],
)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    store = tmp_path_factory.mktemp("exports") / "run.zarr"
    kinlang.cognates(WORDS, output=store, known="COGID")
    kinlang.reconstruct(store)
    return store


def exported(run, path, format=None, **options):
    kinlang.export(run, path, format, **options)
    return path


def found_sets(run):
    return partition(kinlang.open_run(run).words()["AUTOCOGID"])


def test_lingpy_loads_the_words_and_their_alignments(run, tmp_path):
    from lingpy import Alignments

    loaded = Alignments(str(exported(run, tmp_path / "run.tsv", "lingpy")), ref="cogid")
    assert list(loaded) == list(range(1, 11))
    for ours, theirs in ("Language", "doculect"), ("CONCEPT", "concept"), ("id", "input_id"):
        assert [loaded[row, theirs] for row in loaded] == WORDS[ours].tolist()
    assert partition(loaded[row, "cogid"] for row in loaded) == found_sets(run)
    rows = loaded.msa["cogid"][loaded[5, "cogid"]]["alignment"]
    assert list(map(" ".join, rows)) == ["m a - ⁵⁵ + k ai -", "m a t - + k a ¹³"]


def test_numbers_stay_the_ids(family, tmp_path):
    shuffled = family.wordlist.sample(frac=0.5, random_state=0)
    kinlang.cognates(shuffled, output=tmp_path / "run.zarr", iterations=0)
    table = pd.read_csv(exported(tmp_path / "run.zarr", tmp_path / "run.qlc"), sep="\t")
    assert table["ID"].tolist() == shuffled["ID"].tolist()
    assert table["INPUT_COGID"].tolist() == shuffled["COGID"].tolist()
    assert "INPUT_ID" not in table


def test_a_list_corrected_in_edictor_goes_back_in(run, browser, tmp_path):
    import edictor

    page = browser.new_page()
    with served(Path(edictor.__file__).parent / "app") as url:
        page.route(lambda address: not address.startswith(url), lambda route: route.abort())
        page.goto(f"{url}/edictor.html")
        page.set_input_files("#file", exported(run, tmp_path / "run.tsv", "edictor"))
        page.get_by_text("Open the file.").click()
        page.locator("#L_3 td.COGID").click()
        page.keyboard.press("Control+A")
        page.keyboard.type("1\n")
        assert page.evaluate("[WLS.height, WLS.width, CFG.formatter]") == [3, 5, "COGID"]
        assert not page.locator("#fake").count()  # its box for complaints
        page.evaluate("refreshFile()")
        (tmp_path / "corrected.tsv").write_text(page.evaluate("STORE"), "utf-8")
    found = kinlang.cognates(tmp_path / "corrected.tsv", known="COGID").set_index("ID")["AUTOCOGID"]
    assert len(found) == len(WORDS)
    assert found["1"] == found["2"] == found["3"] != found["4"]


def test_a_second_round_has_the_latest_corrections_and_no_stale_ancestors(run, tmp_path):
    first = pd.read_excel(
        exported(run, tmp_path / "one.xlsx", "edictor"), engine="calamine", dtype=str, na_filter=False
    )
    kinlang.cognates(first.assign(COGID="77"), known="COGID", output=tmp_path / "two.zarr")
    second = read_wordlist(exported(tmp_path / "two.zarr", tmp_path / "two.qlc"))
    assert set(second.called("INPUT_COGID")[0]) == {"77"}
    assert list(second.called("INPUT_INPUT_COGID")[0]) == WORDS["COGID"].tolist()
    assert "PROTOFORM" not in second.header


def test_cldf_is_valid_and_reads_back(run, tmp_path):
    metadata = exported(run, tmp_path / "out", "cldf") / "cldf-metadata.json"
    done = subprocess.run(
        [sys.executable, "-m", "pycldf", "validate", metadata], capture_output=True, text=True
    )
    assert (done.returncode, done.stdout + done.stderr) == (0, "")
    dataset = Dataset.from_metadata(metadata)
    forms = dataset.objects("FormTable")
    assert [form.language.cldf.name for form in forms] == WORDS["Language"].tolist()
    assert forms[0].language.cldf.glottocode == "hawa1245"
    assert list(dataset["CognateTable"])[4]["Alignment"][:4] == ["m", "a", "-", "⁵⁵"]
    assert next(iter(dataset["CognatesetTable"]))["Protoform"].endswith("ima")

    ours, again = kinlang.open_run(run).wordlist(), read_wordlist(tmp_path / "out")
    assert (again.doculects, again.concepts, again.segments) == (ours.doculects, ours.concepts, ours.segments)
    assert partition(again.expert_sets) == found_sets(run)
    assert list(again.called("my note")[0]) == WORDS["my note"].tolist()
    assert list(again.called("INPUT_COGID")[0]) == WORDS["COGID"].tolist()


def test_cldf_replaces_only_its_own_dataset(run, write, tmp_path):
    for _ in range(2):
        kinlang.export(run, tmp_path / "ours/Wordlist-metadata.json")
    write("ID,Name\n", "theirs/languages.csv")
    before = snapshot(tmp_path)
    with pytest.raises(kinlang.KinlangError, match=r"languages\.csv exists"):
        kinlang.export(run, tmp_path / "theirs", "cldf")
    assert snapshot(tmp_path) == before


def matrix_of(path):
    matrix = Nexus.from_file(path).characters.get_matrix()
    return {taxon: "".join(state or "?" for state in row.values()) for taxon, row in matrix.items()}


def test_nexus_keeps_missing_apart_from_absent(run, tmp_path):
    assert matrix_of(exported(run, tmp_path / "run.nex")) == {
        "Hawaii": "100010",
        "Rapa_Nui": "100011",
        "rapa_nui_2": "0100??",
        "L7": "0010??",
        "RiBenYu": "0001??",
    }
    assert matrix_of(exported(run, tmp_path / "run.nex", sets="COGID"))["L7"] == "?????"


def test_the_matrix_for_beast_has_an_empty_character_for_each_concept(run, tmp_path):
    matrix = matrix_of(path := exported(run, tmp_path / "run.nex", "beast"))
    assert (matrix["Rapa_Nui"], matrix["L7"]) == ("01000011", "00010???")
    assert "CHARSET hand = 1-5;\nCHARSET null = 6-8;" in path.read_text()


@pytest.mark.parametrize("format", ["nexus", "beast"])
def test_mrbayes_reads_the_matrix(run, tmp_path, format):
    if not shutil.which("mb"):
        pytest.skip("MrBayes is not on PATH")
    exported(run, tmp_path / "run.nex", format)
    done = subprocess.run(
        ["mb"], input="exe run.nex\nshowmatrix\nquit\n", capture_output=True, text=True, cwd=tmp_path
    )
    assert "Successfully read matrix" in done.stdout
    assert "Error" not in done.stdout
    assert ("0100??" if format == "nexus" else "00100???") in done.stdout


def test_a_workbook_holds_text_and_goes_back_in(run, tmp_path):
    assert run_cli("export", run, "-o", tmp_path / "run.xlsx").returncode == 0
    header, *rows = openpyxl.load_workbook(tmp_path / "run.xlsx").active.iter_rows(max_col=WORDS.shape[1])
    assert [cell.value for cell in header] == list(WORDS)
    assert [[cell.value or "" for cell in row] for row in rows] == WORDS.to_numpy().tolist()
    assert {cell.data_type for row in rows for cell in row if cell.value} == {"s"}
    assert partition(kinlang.cognates(tmp_path / "run.xlsx", known="AUTOCOGID")["AUTOCOGID"]) == found_sets(
        run
    )


SEGMENTS = st.lists(st.sampled_from(["t", "a", "ai", "ts", "ᵐb", "+", "⁵⁵", "k/x", "?"]), max_size=6).map(
    " ".join
)


@given(st.lists(st.tuples(SEGMENTS, st.sampled_from("012")), max_size=8))
def test_an_alignment_is_its_segments_with_gaps(rows):
    table = frame("A|I|ta|t a|1", *(f"A|I||{text}|{name}" for text, name in rows), extra=["TOKENS", "COGID"])
    sets = table["COGID"].astype(int).to_numpy() - 1
    aligned = [text.split() for text in align_segments(read_wordlist(table), sets)]
    assert [" ".join(cell for cell in row if cell != "-") for row in aligned] == table["TOKENS"].tolist()
    for number in 0, 1:
        members = [row for row, own in zip(aligned, sets, strict=True) if own == number and row]
        assert all(set(column) != {"-"} for column in zip(*members, strict=True))


@given(st.lists(st.sampled_from(["a", "A", "a 2", "a_2_2", "á", "2", "L2", "", "?", "L"]), max_size=12))
def test_identifiers_differ(names):
    made = identifiers(names, "L")
    assert len({name.lower() for name in made if name.isidentifier()}) == len(names)


def test_options_for_another_format_are_refused(run, tmp_path):
    for options, message in ({"sets": "COGID"}, "--sets is for"), ({"nfc": True}, "--nfc is for"):
        with pytest.raises(kinlang.KinlangError, match=message):
            kinlang.export(run, tmp_path / "run.tsv", **options)


def test_odd_affixes_do_not_widen_a_large_set():
    affixes = [first + second for first in "ptkmnsrl" for second in "aeiou"]
    words = read_wordlist(frame(*(f"{affix}|hand|{affix}-lima-{affix[::-1]}" for affix in affixes)))
    rows = [text.split() for text in align_segments(words, np.zeros(len(affixes), np.int64))]
    assert len(rows[0]) < 2 * len("pa-lima-ap")
    assert {"l", "m"} <= {column[0] for column in zip(*rows, strict=True) if len(set(column)) == 1}


def test_a_run_from_before_the_optional_attributes_is_exported_alike(run, tmp_path):
    group = zarr.open_group(older := shutil.copytree(run, tmp_path / "older/run.zarr"))
    record = group.attrs["kinlang"]
    group.attrs["kinlang"] = {name: record[name] for name in record.keys() - {"named_columns", "node_names"}}
    for name, write in ("a.qlc", kinlang.export), ("a.html", kinlang.report):
        write(run, tmp_path / name)
        write(older, tmp_path / "older" / name)
        assert (tmp_path / name).read_bytes() == (tmp_path / "older" / name).read_bytes()
