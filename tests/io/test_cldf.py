import pytest
from pycldf import Wordlist

import kinlang
from kinlang.io.wordlists.reading import read_wordlist
from tests.helpers import served


@pytest.fixture
def dataset(tmp_path):
    written = Wordlist.in_dir(tmp_path / "cldf")
    for component in "LanguageTable", "ParameterTable", "CognateTable":
        written.add_component(component)
    forms = [
        ("f1", "mri", "riŋa", ["r", "i", "ŋ", "a"]),
        ("f2", "ton", '"nima, nimá', []),
        ("f3", "ton", "va", []),
    ]
    written.write(
        LanguageTable=[
            {"ID": "mri", "Name": "Maori", "Glottocode": "maor1246"},
            {"ID": "ton", "Name": "Tongan"},
        ],
        ParameterTable=[{"ID": "p1", "Name": "hand"}],
        FormTable=[
            {"ID": key, "Language_ID": language, "Parameter_ID": "p1", "Form": form, "Segments": segments}
            for key, language, form, segments in forms
        ],
        CognateTable=[
            {"ID": str(n), "Form_ID": form, "Cognateset_ID": cognate_set}
            for n, (form, cognate_set) in enumerate([("f1", "hand-1"), ("f1", "hand-7"), ("f2", "hand-1")])
        ],
    )
    return tmp_path


@pytest.mark.parametrize("entry", ["", "cldf", "cldf/Wordlist-metadata.json"])
def test_a_dataset_is_read_by_folder_or_metadata(dataset, entry):
    words = read_wordlist(dataset / entry)
    assert words.doculects == ["Maori", "Tongan", "Tongan"]
    assert words.concepts == ["hand"] * 3
    assert words.segments == ["r i ŋ a", "n i m a", "v a"]
    assert words.expert_sets == ["hand-1", "hand-1", ""]
    assert words.identities == [("Maori", "mri", "maor1246", ""), ("Tongan", "ton", "", "")]


def test_a_word_in_two_sets_loses_neither(dataset):
    found = kinlang.cognates(dataset)
    assert found["COGIDS"].tolist() == ["hand-1 hand-7", "hand-1", ""]
    assert found["Form"].tolist() == ["riŋa", '"nima, nimá', "va"]


def test_a_missing_table_is_named(dataset):
    (dataset / "cldf/cognates.csv").unlink()
    with pytest.raises(kinlang.KinlangError, match=r"cognates\.csv: no such file"):
        read_wordlist(dataset)


def test_another_folder_is_refused(tmp_path):
    with pytest.raises(kinlang.KinlangError, match="without a CLDF metadata file"):
        read_wordlist(tmp_path)


@pytest.mark.parametrize("entry", ["", "/", "/cldf", "/cldf/Wordlist-metadata.json"])
def test_a_dataset_is_read_from_a_web_server(dataset, entry):
    with served(dataset) as url:
        assert read_wordlist(url + entry).columns == read_wordlist(dataset).columns


def test_only_a_shared_name_gains_its_id(dataset):
    (dataset / "cldf/languages.csv").write_text("ID,Name\nmri,Maori\nton,maori\nsmo,Samoan\n")
    assert read_wordlist(dataset).doculects == ["Maori_mri", "maori_ton", "maori_ton"]


def test_a_note_may_look_like_many_rows(dataset):
    note = "a,b,c\n" * 300
    (dataset / "cldf/languages.csv").write_text(f'ID,Name,Note\nmri,Maori,"{note}"\nton,Tongan,\n')
    assert read_wordlist(dataset).doculects == ["Maori", "Tongan", "Tongan"]


def test_a_tree_may_be_labelled_with_language_ids(dataset, tmp_path, caplog):
    kinlang.cognates(dataset, "((ton,mri)East,smo);", output=tmp_path / "run.zarr")
    assert kinlang.open_run(tmp_path / "run.zarr").tree().to_newick() == "(Tongan,Maori)East;"
    assert "lacks" not in caplog.text


def test_headers_are_matched_loosely_and_a_lost_one_is_named(dataset):
    (dataset / "cldf/languages.csv").write_text("id, name, glottocode\nmri, Maori, maor1246\nton, Tongan,\n")
    assert read_wordlist(dataset).identities[0] == ("Maori", "mri", "maor1246", "")
    (dataset / "cldf/cognates.csv").write_text("ID,Form_ID,Set\n1,f1,a\n")
    with pytest.raises(kinlang.KinlangError, match=r"cognates\.csv, line 1: no column Cognateset_ID"):
        read_wordlist(dataset)
