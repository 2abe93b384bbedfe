"""The array readers of labelled formats, against readers that take a line at a time."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st

from kinlang.io.corpora.converters import to_conllu
from kinlang.io.corpora.formats import MARKUP, Layout
from kinlang.kernels.text.strings import as_chars, to_text

CELLS = st.sampled_from(["a", "ಬಾ", " b\u00a0", "", "x y", "NN", "<", "\u3000", "a_b", "_", "𐌰"])
STRUCTURE = st.sampled_from(["", " ", "\t\t", "<s>", " </S> ", "<g/>", '<doc id="7">', "</doc>", "<text>"])
ANALYSIS = re.compile(r"""\baf=(?:(['"])(.*?,.*?)\1(?=[\s>|/])|([^\s>]*))""")
ANALYSES = [
    "", "<fs name='a'>", "<fs af='ಬ,n,m,sg,3,o,lo,x' name='y'>", "<fs af=',,punc,,,,,,'>",
    "<fs af=''',punc,,,,,,'>",     '<fs leaf=1 af="go,v">|<fs af=\'x,n\'>', "<fs af=go,v,,pl>",
    "<fs af='go'>", "\t<fs af='a,b'/>", "af=",
]  # fmt: skip


def word(form, lemma="", xpos="", *fields, suffix=""):
    if not form:
        raise ValueError
    xpos = ".".join([xpos, *fields]) if xpos not in ("", "_") and any(fields) else xpos
    misc = "_" if suffix in ("", "_") else f"Suffix={suffix}"
    return f"{form}\t{lemma or '_'}\t_\t{xpos or '_'}\t_\t_\t_\t_\t{misc}"


def vertical_words(line, separator):
    cells = [cell.strip() for cell in line.split(separator)]
    if len(cells) == 2:
        raise ValueError
    return [word(*cells[:3])]


def word_tag_words(line):
    pairs = [token.rpartition("_")[::2] for token in line.split()]
    return [word(form if tag else "", xpos=tag) for form, tag in pairs]


def ssf_words(line):
    address, form, tag, *rest = [cell.strip() for cell in line.split("\t")] + ["", ""]
    if "))" in (address, form) or form == "((" or re.fullmatch(r"NULL\d*", form):
        return []
    if not address.replace(".", "").isdigit():
        raise ValueError
    found = ANALYSIS.search("\t".join(rest))
    lemma, *fields = (found[2] or found[3] if found else "").rsplit(",", 7) + [""] * 7
    return [word(form, lemma, tag, *fields[:5], suffix=fields[5])]


def assert_converted_alike(lines, layout, read):
    expected, bad, number, document = "", [], 0, ""
    for at, line in enumerate([*lines, ""]):
        ends = layout.format == "word_tag" or not line.strip()
        if MARKUP.fullmatch(line):
            ends = "g" not in line
            document = {'<doc id="7">': "# newdoc id = 7\n", "<text>": "# newdoc\n"}.get(line, document)
        elif line.strip():
            try:
                for columns in read(line):
                    expected, document, number = (
                        f"{expected}{document}{number + 1}\t{columns}\n",
                        "",
                        number + 1,
                    )
            except ValueError:
                bad.append(at)
        if ends and number:
            expected, number = f"{expected}\n", 0
    found, problems = to_conllu(as_chars("\n".join([*lines, ""]).encode()), layout)
    assert sorted(line for line, _ in problems) == bad
    assert bad or to_text(found) == expected + document


def lines_of(line):
    return st.lists(line | line | STRUCTURE, min_size=1, max_size=8)


@settings(max_examples=200)
@given(lines_of(st.lists(CELLS, min_size=1, max_size=4).map("\t".join)), st.sampled_from(["\t", None]))
def test_vertical(lines, separator):
    layout = Layout("vertical", ("form", "lemma", "xpos"), separator)
    assert_converted_alike(lines, layout, lambda line: vertical_words(line, separator))


@settings(max_examples=200)
@given(lines_of(st.lists(st.tuples(CELLS, CELLS).map("_".join), max_size=3).map(" ".join)))
def test_word_tag(lines):
    assert_converted_alike(lines, Layout("word_tag"), word_tag_words)


SSF_CELLS = [
    ["1", "2.1", "2.1", "", "))"],
    ["a", "a", "((", "))", "NULL2", "NULLS", ""],
    ["NN", ""],
    ANALYSES,
]


@settings(max_examples=300)
@given(lines_of(st.tuples(*map(st.sampled_from, SSF_CELLS)).map("\t".join).map(str.rstrip)))
def test_ssf(lines):
    assert_converted_alike(lines, Layout("ssf"), ssf_words)


def test_labels_on_both_sides_of_the_word():
    layout = Layout("vertical", ("upos", "form", "-", "lemma", "feats"))
    found, _ = to_conllu(as_chars(b" \ta\t1\tb\t X=1 \nNOUN\tc\n"), layout)
    assert to_text(found) == "1\ta\tb\t_\t_\tX=1\t_\t_\t_\t_\n2\tc\t_\tNOUN\t_\t_\t_\t_\t_\t_\n\n"
