"""Files as people really save them, from end to end through the command line and through Python."""

import gzip
import unicodedata

import pytest

import kinlang
from tests.helpers import partition, run_cli

ROWS = [
    ("A-1", "Hawai'i", "null", "lima", "above-14"),
    ("A-2", "Old Maori", "null", "*rima (arch.)", "above-14"),
    ("A-3", "Tongan", "null", '"nima', "-3"),
    ("A-4", "Latin", "null", "nan", "0"),
    ("B-1", "Hawai'i", "NA", "maka [iana]", "1"),
    ("B-2", "Hawai'i", "NA", "'onohi/'onoi", ""),
    ("B-3", "Old Maori", "NA", unicodedata.normalize("NFD", "máta13"), "1"),
    ("B-4", "Tongan", "NA", "+ma-ᵐba☃", "1"),
    ("B-5", "Latin", "NA", "?", ""),
    ("C-1", "Niuean", "None", "-hu", "1"),
]
HEADER = "ID", "DOCULECT", "CONCEPT", "FORM", "COGID"
TREE = "(('Hawai''i','Old Maori')East,Tongan,Niue)Latin;"
NEXUS = """#NEXUS
begin trees; translate 1 'Hawai''i', 2 Old_Maori, 3 Tongan;
tree one = [&R] (((1[&rate=1]:0.1,(2:2e-3))East:1,Fijian),3,Niue)Latin;
tree two = ((1,3),2);
end;"""


def through_the_command_line(job, *arguments, output, **options):
    flags = [part for name, value in options.items() for part in (f"--{name.replace('_', '-')}", value)]
    done = run_cli(job, *arguments, "-o", output, *flags)
    if done.returncode:
        raise kinlang.KinlangError(done.stderr)


def through_python(job, *arguments, **options):
    getattr(kinlang, job)(*arguments, **options)


@pytest.fixture(params=[through_the_command_line, through_python])
def call(request):
    return request.param


def test_a_word_list_and_its_tree(call, write, tmp_path):
    clean = write("".join("\t".join(row) + "\n" for row in [HEADER, *ROWS]))
    lines = [
        "Some words;;;;",
        "",
        "id;Taxon;gloss;ipa;cogid",
        "# a note",
        "@date: today",
        *map(";".join, ROWS),
    ]
    saved = write(gzip.compress("\r\n".join(lines).encode("utf-8-sig")), "words.csv.gz")
    call("cognates", saved, tree=write(NEXUS, "trees.nex"), output=tmp_path / "run.zarr")
    call("export", tmp_path / "run.zarr", output=tmp_path / "run.tsv")
    rows = [tuple(line.split("\t")) for line in (tmp_path / "run.tsv").read_text("utf-8").splitlines()[1:]]
    assert [row[:5] for row in rows] == ROWS
    assert partition(row[5] for row in rows) == partition(kinlang.cognates(clean, TREE)["AUTOCOGID"])
    assert kinlang.evaluate(tmp_path / "run.zarr")["words"] == 7


def test_every_bad_row_is_listed_at_once(call, write, tmp_path):
    words = write("ID,DOCULECT,CONCEPT,FORM\n1,A,I,au\n1,B,I,au\n2,C,,au\n")
    with pytest.raises(
        kinlang.KinlangError, match=r"line 3: the ID 1 .*\n.*words\.tsv, line 4: the concept is"
    ):
        call("cognates", words, output=tmp_path / "run.zarr")


def test_a_corpus(call, model, write, tmp_path):
    sentences = [["ಬಿ.", "ಎಂ.", "ಶ್ರೀ\u200cಕಂಠಯ್ಯ", "3.14", "।"], ["http://a.example/x?y=1", "ಬಂದರು", "||"]]
    write("", "corpus/a.txt")
    write(" ".join(word for sentence in sentences for word in sentence), "corpus/b.txt")
    call("tag", model, tmp_path / "corpus", output=tmp_path / "tagged.zarr", shard_size=7)
    tokens = kinlang.open_corpus(tmp_path / "tagged.zarr").compute()
    assert tokens.groupby("sentence")["form"].agg(list).tolist() == sentences

    with pytest.raises(kinlang.KinlangError, match=r"bad\.txt, line 2: the bytes at offset 5 are not UTF-8"):
        call("tag", model, write(b"Ana.\n\xe9l vino.", "bad.txt"), output=tmp_path / "bad.conllu")


def test_conllu_comes_back_but_for_the_models_columns(call, model, write, tmp_path):
    rows = [["1-2", "del"], ["1", "de"], ["2", "el"], ["2.1", "es"], ["3", "Nueva York"]]
    text = "# sent_id = a\n" + "".join(
        "\t".join([*row, *"____", "0", "dep", "_", "X=1"]) + "\n" for row in rows
    )
    call("tag", model, write(f"{text}\n", "in.conllu"), output=tmp_path / "out.conllu")
    after = (tmp_path / "out.conllu").read_text("utf-8").splitlines()[:-1]
    for old, new in zip(
        (line.split("\t") for line in text.splitlines()), (line.split("\t") for line in after), strict=True
    ):
        assert old[:2] + old[6:] == new[:2] + new[6:]
        assert (old != new) == old[0].isdigit()
