"""Glottolog's files, and choosing a part of a word list."""

import logging

import pytest

import kinlang
from kinlang import KinlangError
from tests.helpers import frame, run_cli

CLASSIFICATION = """#NEXUS
BEGIN TREES;
    tree germ1287 = [&R] (stan1293:1,dutc1256:1)germ1287:1;
    tree aust1307 = [&R] (((maor1246:1,(tong1325:1)tong1324:1)poly1242:1,fiji1243:1)ocea1241:1,
        taga1270:1)aust1307:1;
END;
"""
LANGUOIDS = """ID,Name,Level,Family_ID,Language_ID
aust1307,Austronesian,family,,
ocea1241,Oceanic,family,aust1307,
poly1242,Polynesian,family,aust1307,
tong1324,Tongic,family,aust1307,
maor1246,Maori,language,aust1307,
sout3333,South Island Maori,dialect,aust1307,maor1246
basq1248,Basque,language,,
bisc1236,Biscayan,dialect,basq1248,basq1248
"""
CODES = {
    "Maori": "maor1246",
    "Maori, South": "sout3333",
    "Tongan": "tong1325",
    "Fijian": "fiji1243",
    "Proto-Oceanic": "ocea1241",
    "Tagalog": "taga1270",
    "Biscayan": "bisc1236",
}
FORMS = {"hand": "lima", "eye": "mata", "to eat": "kai"}
WORDS = frame(
    *(f"{name}|{concept}|{form}|{code}|1" for concept, form in FORMS.items() for name, code in CODES.items()),
    extra=["GLOTTOCODE", "COGID"],
).set_axis(range(100, 121))


@pytest.fixture
def glottolog(write):
    write(LANGUOIDS, "glottolog/languages.csv")
    return write(CLASSIFICATION, "glottolog/classification.nex")


@pytest.fixture
def run(glottolog, tmp_path):
    def find(words=WORDS, **options):
        return kinlang.cognates(words, glottolog, output=tmp_path / "run.zarr", iterations=0, **options)

    return find


@pytest.mark.parametrize("separator", [",", "; "])
def test_dialects_go_with_their_language_and_isolates_apart(run, write, tmp_path, caplog, separator):
    write(LANGUOIDS.replace(",", separator), "glottolog/languages.csv")
    run()
    polynesian = "((Maori,'Maori, South')maor1246,Tongan)poly1242"
    expected = f"(((Proto-Oceanic,{polynesian},Fijian)ocea1241,Tagalog)aust1307,Biscayan);"
    assert kinlang.open_run(tmp_path / "run.zarr").tree().to_newick() == expected
    assert not caplog.text
    kinlang.reconstruct(tmp_path / "run.zarr", node="polynesian")


def test_without_the_table_of_languoids_its_use_is_explained(run, glottolog, caplog):
    glottolog.with_name("languages.csv").unlink()
    with caplog.at_level(logging.INFO, "kinlang"):
        assert "Maori, South" not in set(run(clade="ocea1241")["DOCULECT"])
    assert "which are left out: Biscayan, Maori, South" in caplog.text
    assert "put Glottolog's languages.csv beside its trees" in caplog.text


@pytest.mark.parametrize("content", [b"", b"Name\nM\xe2ori\n", b"ID,Name\n1,Maori\n"])
def test_another_table_of_that_name_is_passed_over(run, write, content):
    write(content, "glottolog/languages.csv")
    assert len(run()) == len(WORDS)


@pytest.mark.parametrize(
    ("options", "doculects"),
    [
        ({"clade": "poly1242"}, ["Maori", "Maori, South", "Tongan"]),
        ({"clade": "Polynesian"}, ["Maori", "Maori, South", "Tongan"]),
        ({"clade": "tong1325,maor1246"}, ["Maori", "Maori, South", "Tongan"]),
        ({"clade": "Tongan,Maori"}, ["Maori", "Maori, South", "Tongan"]),
        ({"clade": ("Tongan", "Maori")}, ["Maori", "Maori, South", "Tongan"]),
        ({"clade": "tongic"}, ["Tongan"]),
        ({"clade": "Oceanic", "without_languages": "proto*"}, ["Maori", "Maori, South", "Tongan", "Fijian"]),
        ({"languages": ["Maori, South", "taga1270"]}, ["Maori, South", "Tagalog"]),
        ({"languages": "tongan, Fijian"}, ["Tongan", "Fijian"]),
        ({"languages": "Maori*", "without_languages": ["Maori"]}, ["Maori, South"]),
    ],
)
def test_a_selection_is_the_same_as_a_shorter_list(run, options, doculects):
    assert run(**options)[WORDS.columns].equals(WORDS[WORDS["DOCULECT"].isin(doculects)])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"clade": "Polynesia"}, r"no node Polynesia \(is it the tree's Polynesian\?\)"),
        (
            {"languages": ["Tongann", "Klingon"]},
            r"--languages: .* Tongann \(is it the list's Tongan\?\), Klingon",
        ),
        ({"clade": "Basque", "languages": "Maori"}, "no doculect in the clade Basque"),
        ({"without_concepts": "*"}, "no word of the data frame is in the chosen"),
        ({"clade": "Tongic", "languages": "Maori"}, "no doculect in the clade Tongic"),
    ],
)
def test_a_wrong_name_is_refused(run, options, message):
    with pytest.raises(KinlangError, match=message):
        run(**options)


def test_a_clade_needs_a_tree():
    with pytest.raises(KinlangError, match="--clade needs --tree"):
        kinlang.cognates(WORDS, clade="Oceanic")


def test_the_command_reports_its_part_and_spares_the_whole(glottolog, write, tmp_path):
    words = write(text := WORDS.to_csv(sep="\t", index=False))
    write("\ufeffhand\r\n\r\nto eat\r\n", "concepts.txt")
    options = "--clade", "Oceanic", "--concepts", "@concepts.txt", "--without-languages", "Fijian", "Proto*"
    done = run_cli("cognates", "words.tsv", "--tree", glottolog, *options, "-o", "run.zarr", cwd=tmp_path)
    assert "Selected 3 of 7 doculects, 2 of 3 concepts, 6 of 21 words" in done.stderr
    assert kinlang.evaluate(tmp_path / "run.zarr", words)["words"] == 6
    with pytest.raises(KinlangError, match="would replace the whole"):
        kinlang.export(tmp_path / "run.zarr", words)
    assert words.read_text() == text
