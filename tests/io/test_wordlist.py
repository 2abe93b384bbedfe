import gzip
import io
import unicodedata

import openpyxl
import pandas as pd
import pytest

from kinlang import KinlangError
from kinlang.io.wordlists.reading import read_wordlist

ROWS = [
    ["ID", "DOCULECT", "CONCEPT", "FORM", "COGID"],
    ["1", "Māori", "hand", "riŋa", "1"],
    ["2", "Tongan", "hand", "nima", "1"],
    ["3", "Māori", "I, me", "au", "2"],
    ["4", "Tongan", "I, me", "ou", ""],
]


def text(rows=ROWS, delimiter="\t", quote=lambda cell: False):
    def written(cell):
        return '"' + cell.replace('"', '""') + '"' if delimiter in cell or quote(cell) else cell

    return "".join(delimiter.join(map(written, row)) + "\n" for row in rows)


def workbook(**sheets):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append([int(cell) if cell.isdigit() else cell for cell in row])
    book.save(buffer)
    return buffer.getvalue()


def meaning(words):
    return list(
        zip(words.ids, words.doculects, words.concepts, words.segments, words.expert_sets, strict=True)
    )


CLEAN = [
    ("1", "Māori", "hand", "r i ŋ a", "1"),
    ("2", "Tongan", "hand", "n i m a", "1"),
    ("3", "Māori", "I, me", "a u", "2"),
    ("4", "Tongan", "I, me", "o u", ""),
]
SAVED = {
    "tabs.tsv": text(),
    "commas.csv": text(delimiter=","),
    "semicolons.csv": text(delimiter=";"),
    "sep-line.csv": "sep=;\n" + text(delimiter=";"),
    "quoted-by-r.tsv": text(quote=lambda cell: True),
    "quoted-by-excel.txt": text(quote=lambda cell: "," in cell),
    "all-quoted.csv": text(delimiter=",", quote=lambda cell: True),
    "bom.tsv": "\ufeff" + text(),
    "crlf.tsv": text().replace("\n", "\r\n"),
    "cr.tsv": text().replace("\n", "\r"),
    "nfd.tsv": unicodedata.normalize("NFD", text()),
    "no-final-newline.tsv": text().rstrip(),
    "trailing-tabs.tsv": text().replace("\n", "\t\t\n"),
    "spaces.tsv": text().replace("\t", " \t\u00a0"),
    "zipped.TSV.gz": gzip.compress(text().encode()),
    "comments.tsv": "# a note\n@author: nobody\n\n" + text().replace("\n2", "\n#\n\n \t\n# more\n2"),
    "title.csv": "Polynesian words, by language and concept\n\n" + text(delimiter=","),
    "joined.tsv": text(ROWS[:3] + ROWS[:1] + ROWS[3:]),
    "decimal-sets.tsv": text().replace("\t1\n", "\t1.0\n").replace("\t\n", "\t0.0\n"),
    "exponent-sets.tsv": text().replace("\t1\n", "\t1.00E+00\n").replace("\t2\n", "\t２\n"),
    "marked-header.tsv": "#" + text(),
    "slips.tsv": text().replace("4\tTongan", "4\ttongan.").replace("hand\tn", "hand\0\tn"),
    "odd [name]*.tsv": text(),
    "book.xlsx": workbook(notes=[["About"]], words=[["A title"], [], *ROWS]),
}


@pytest.mark.parametrize("name", SAVED)
def test_files_as_people_save_them_read_alike(write, name):
    assert meaning(read_wordlist(write(SAVED[name], name))) == CLEAN


def test_a_data_frame_reads_like_its_file(write):
    frame = pd.read_csv(write(text()), sep="\t")
    assert meaning(read_wordlist(frame)) == meaning(read_wordlist(frame.set_index("ID"))) == CLEAN


@pytest.mark.parametrize(
    "header",
    [
        "id Language Gloss IPA CogID",
        "Id TAXON meaning Value cognacy",
        "ID Language_ID Parameter_ID form COGID",
    ],
)
def test_usual_headers_are_found(write, header):
    assert meaning(read_wordlist(write(text([header.split(), *ROWS[1:]])))) == CLEAN


def test_other_headers_can_be_named(write):
    path = write(text([["Nr", "Sprache", "Begriff", "Wort", "Klasse"], *ROWS[1:]]))
    with pytest.raises(
        KinlangError, match=r"(?s)line 1: no doculect column.*--column doculect=NAME.*'Sprache'"
    ):
        read_wordlist(path)
    names = {"id": "nr", "doculect": "Sprache", "concept": "Begriff", "form": "Wort", "expert": "Klasse"}
    assert meaning(read_wordlist(path, names)) == CLEAN


def test_concept_wins_over_gloss_and_given_segments_over_the_form(write):
    path = write(
        "GLOSS\tCONCEPT\tDOCULECT\tFORM\tTOKENS\nthe hand\thand\tA\tnima\tN ii + ma\nx\thand\tB\tlima\t\n"
    )
    assert meaning(read_wordlist(path)) == [
        ("", "A", "hand", "N ii + ma", ""),
        ("", "B", "hand", "l i m a", ""),
    ]
    assert read_wordlist(path, {"form": "FORM"}).segments[0] == "n i m a"


@pytest.mark.parametrize("delimiter", ["\t", ","])
@pytest.mark.parametrize("last", [True, False])
def test_awkward_cells_are_text(write, delimiter, last):
    forms = ["null", "NA", "nan", "None", '"ama', "'ama", "a", 'ama"', '"a"ma', "=1+1"]
    rows = [["DOCULECT", "CONCEPT", "FORM"]] + [["A", form.strip('"'), form] for form in forms]
    words = read_wordlist(write(text([row if last else [*row, "NOTE"] for row in rows], delimiter)))
    assert list(words.columns[2]) == forms
    assert words.concepts[:4] == forms[:4]


def test_a_quoted_word_in_an_unquoted_file_keeps_its_marks(write):
    assert list(read_wordlist(write('DOCULECT\tCONCEPT\tFORM\nA\thand\t"ima"\n')).columns[2]) == ['"ima"']


@pytest.mark.parametrize("delimiter", ["\t", ","])
@pytest.mark.parametrize("note", ["one\ntwo", "one\n\nthree, four\nfive", 'a "b"\nc'])
def test_a_quoted_cell_may_span_lines(write, delimiter, note):
    rows = [["DOCULECT", "CONCEPT", "FORM", "NOTE"], ["A", "hand", "ima", note], ["B", "hand", "lima", ""]]
    words = read_wordlist(write(text(rows, delimiter, quote=lambda cell: "\n" in cell)))
    assert list(words.columns[3]) == [note, ""]
    assert words.lines == [2, 3 + note.count("\n")]


def test_ids_and_sets_are_strings(write):
    sets = {"above-14": "above-14", "14": "14", "-14": "-14", "0": "", "": "", "NA": "", "007": "007"}
    rows = [[f"A-{n}", "A", "up", "ruŋa", cell] for n, cell in enumerate(sets)]
    words = read_wordlist(write(text([ROWS[0], *rows])))
    assert (words.ids[0], words.expert_sets) == ("A-0", list(sets.values()))


def test_every_bad_row_is_listed_with_its_line(write):
    rows = [["1", "A", "hand", "a", "1"], ["5", "A", "", "a", "1"], ["6", "", "hand", "a", "1"]]
    path = write(
        "# note\n" + text([*ROWS, *rows, ["7", "A", "hand", "a", "1", "extra"], ["8", "hand", "lima", "1"]])
    )
    with pytest.raises(KinlangError) as caught:
        read_wordlist(path)
    assert str(caught.value).splitlines() == [
        f"{path}, line 7: the ID 1 was already used on line 3",
        f"{path}, line 8: the concept is empty",
        f"{path}, line 9: the doculect is empty",
        f"{path}, line 10: 6 cells, but the header has 5",
        f"{path}, line 11: 4 cells, but the header has 5",
    ]


def test_a_row_that_is_commented_out_is_reported(write, caplog):
    assert len(read_wordlist(write(text().replace("\n2", "\n#2"))).lines) == 3
    assert "on lines 3" in caplog.text


def test_a_form_in_the_first_column_may_start_like_a_comment(write):
    assert list(read_wordlist(write("FORM\tDOCULECT\tCONCEPT\n@ma\tA\thand\n# note\n")).columns[0]) == ["@ma"]


def test_a_slip_of_case_is_joined_but_a_contrast_is_kept(write, caplog):
    cells = [
        ("A", "hand"),
        ("B", "hand"),
        ("b", "Hand"),
        ("A", "may"),
        ("B", "may"),
        ("A", "May"),
        ("B", "May"),
    ]
    words = read_wordlist(write(text([["DOCULECT", "CONCEPT", "FORM"], *([*pair, "a"] for pair in cells)])))
    assert words.concepts == ["hand"] * 3 + ["may", "may", "May", "May"]
    assert set(words.doculects) == {"A", "B"}
    assert "'Hand' as 'hand'" in caplog.text


def test_another_encoding_is_refused_until_it_is_named(write):
    path = write(text().replace("ŋ", "n").encode("cp1257"))
    with pytest.raises(KinlangError, match=r"line 2: the text is not utf-8.*--encoding"):
        read_wordlist(path)
    assert read_wordlist(path, encoding="cp1257").doculects[0] == "Māori"
    assert meaning(read_wordlist(write(text().encode("utf-16")), encoding="utf-16")) == CLEAN


def test_two_sheets_of_words_need_a_choice(write):
    path = write(workbook(old=ROWS[:2], new=ROWS), "book.xlsx")
    with pytest.raises(KinlangError, match=r"old, new.*--sheet"):
        read_wordlist(path)
    assert meaning(read_wordlist(path, sheet="new")) == CLEAN


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("empty.tsv", "\n", "is empty"),
        ("header.tsv", text(ROWS[:1]), "has a header but no words"),
        ("twice.tsv", "DOCULECT\tCONCEPT\tFORM\tForm\nA\tb\tc\td\n", "two columns are called FORM"),
        ("cut.tsv.gz", gzip.compress(text().encode())[:30], "cannot read"),
        ("plain.tsv.gz", text(), "cannot read"),
        ("plain.xlsx", text(), "as a spreadsheet"),
        ("list.json", "{", "not CLDF metadata"),
    ],
)
def test_unreadable_files_name_the_cause(write, name, content, message):
    with pytest.raises(KinlangError, match=f"{name}.*{message}|{message}.*{name}"):
        read_wordlist(write(content, name))
