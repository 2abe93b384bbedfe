import gzip

import pandas as pd
import pytest

from kinlang import KinlangError
from kinlang.io.lexicons import read_analyses, read_lexicon
from kinlang.taggers.labels import Entry, Tag
from kinlang.taggers.transfer.analyses import parse_analysis, tags_for

KNOWN = {"upos": {"NOUN", "VERB"}, "xpos": {"NN", "VM", ","}}
EXPECTED = [Entry("null", Tag(xpos="NN")), Entry("null", Tag(xpos="VM")), Entry("mane", Tag(xpos="NN"))]


@pytest.mark.parametrize(
    "content",
    [
        "null\tNN\nnull\tVM\nmane\tNN\n",
        "null\tNN VM\nmane\tNN",
        "null\tNN\tVM\nmane\tNN\n",
        "Wort\tWortart\nnull\tNN VM\nmane\tNN",
        "null NN VM\nmane  NN\n",
        '\ufeffnull,"NN,VM"\r\n\r\nmane,NN\r\n',
        "null;NN, VM\nmane;NN\n",
        "# made in 2020\nnull\tnul\tNN\t3\n# more\nnull\tnul\tVM\t1\nmane\tman\tNN\t8\n",
        "My lexicon\n\nLemma;POS tag;Word form\nnul;NN VM;null\nman;NN;mane\n",
        "word\ttag1\ttag2\nnull\tNN\tVM\nmane\tNN\t\n",
    ],
)
def test_lexicons_as_people_save_them(write, content):
    assert read_lexicon(write(content), KNOWN) == EXPECTED


def test_a_lexicon_may_be_compressed_or_a_spreadsheet(write, tmp_path):
    assert read_lexicon(write(gzip.compress(b"null\tNN VM\nmane\tNN"), "l.tsv.gz"), KNOWN) == EXPECTED
    pd.DataFrame({"Word": ["null", "mane"], "Tags": ["NN VM", "NN"]}).to_excel(tmp_path / "l.xlsx")
    assert read_lexicon(tmp_path / "l.xlsx", KNOWN) == EXPECTED


def test_the_column_is_the_one_whose_tags_the_source_has(write):
    assert read_lexicon(write("hus\tNOUN\n"), KNOWN) == [Entry("hus", Tag("NOUN"))]
    assert read_lexicon(write("mane\tNN.n.n.sg..d\n,\t,\n#\t,\n"), KNOWN)[1:] == [
        Entry(",", Tag(xpos=",")),
        Entry("#", Tag(xpos=",")),
    ]
    found = read_lexicon(write("FORM\tUPOS\tFEATS\nhus\tNOUN\tCase=Acc,Nom\n"), KNOWN)
    assert found == [Entry("hus", Tag("NOUN", feats="Case=Acc,Nom"))]


def test_every_bad_row_is_listed(write):
    with pytest.raises(KinlangError, match=r"line 2: expected a word(.|\n)*line 4: expected a word"):
        read_lexicon(write("a\tNN\nb\nc\tVM\n\tNN\n"), KNOWN)
    with pytest.raises(KinlangError, match="line 2: cannot read the analysis 'what'"):
        read_analyses(write("a\tN;SG\nb\twhat\n"))
    with pytest.raises(KinlangError, match="A table of tags is a --lexicon"):
        read_analyses(write("a\tNN\n"))


@pytest.mark.parametrize(
    "content",
    [
        "hus\thuset\tN;SG\n\nhus\thusen\tN;PL\n",
        "huset\tN;SG\nhusen\tN;PL\n",
        "Analysis,Word\nN;SG,huset\nN;PL,husen",
    ],
)
def test_analyses_with_and_without_lemmas(write, content):
    assert read_analyses(write(content))[0] == [("huset", "N;SG"), ("husen", "N;PL")]


COMPOUND = [
    Tag(xpos=t) for t in ("NN.n.n.sg..o", "NNP.n.n.sg..o", "NN.n..pl..d", "VM.v.m.sg.3.", "VM.v.fn.sg.3.")
]
UNIVERSAL = [Tag("NOUN", feats="Case=Gen|Number=Sing"), Tag("NOUN", feats="Number=Plur"), Tag("VERB")]


@pytest.mark.parametrize(
    ("analysis", "tags", "allowed"),
    [
        ("n.n.sg..o", COMPOUND, [0, 1]),
        ("n..pl.3.d", COMPOUND, [2]),
        ("N;GEN;SG", COMPOUND, [0, 1]),
        ("V;3;SG;FEM;PST", COMPOUND, [4]),
        ("N;GEN;SG", UNIVERSAL, [0]),
        ("V;PL", UNIVERSAL, [2]),
        ("NOUN|Number=Plur", UNIVERSAL, [1]),
    ],
)
def test_an_analysis_allows_the_nearest_tags(analysis, tags, allowed):
    assert tags_for([parse_analysis(analysis)], tags) == [[tags[at] for at in allowed]]
