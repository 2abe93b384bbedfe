"""Tell a corpus file's format from its first lines."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from kinlang.errors import KinlangError
from kinlang.io.corpora.documents import DOC_LINE
from kinlang.io.corpora.files import CorpusFile
from kinlang.io.corpora.options import Format, Reading
from kinlang.io.files import suffix_of
from kinlang.kernels.arrays import Bytes, Ints
from kinlang.kernels.text.abbreviations import lexis
from kinlang.kernels.text.strings import Strings, as_chars
from kinlang.kernels.text.tokeniser import tokenise
from kinlang.taggers.labels import COMPOUND_FIELDS

HEAD_BYTES = 1 << 16
# For raw text: how many line breaks end a sentence, and whether punctuation does.
RAW: dict[str, tuple[int, bool]] = {
    "lines": (1, False),
    "text": (1, True),
    "wrapped": (2, True),
    "documents": (1, True),
}
REDDY = ("form", "lemma", "xpos", "suffix", *COMPOUND_FIELDS)
LTRC = ("form", "xpos", *COMPOUND_FIELDS, "suffix")

MARKUP = re.compile(r"\s*</?[A-Za-z?!][^\t]*>\s*")
_CONLLU_WORD = re.compile(r"\d+([-.]\d+)?(\t[^\t]*){9}")
_SSF_WORD = re.compile(r"\d+(\.\d+)*\t")
_TAG = re.compile(r"[A-Z][A-Z\d_$-]*([.|:+][\w.|:+/=$-]*)?|[^\w\s]{1,3}")
_WORD_TAG = re.compile(rf".+_({_TAG.pattern})")


class Layout(NamedTuple):
    format: Format
    fields: tuple[str, ...] = ()
    separator: str | None = "\t"  # None for any white space


def split_raw(text: Bytes, format: str) -> tuple[Strings, Ints]:
    return tokenise(text, lexis(), *RAW[format])


def _first_lines(file: CorpusFile) -> list[str]:
    with file.open() as reader:
        head = reader.read(0, HEAD_BYTES)
    if head.count(0) > len(head) / 100:
        raise KinlangError(f"{file.name}, line 1: not UTF-8 text. It may be UTF-16, or not text at all.")
    lines = head.decode("utf-8-sig", "ignore").splitlines()
    if len(head) == HEAD_BYTES and len(lines) > 1:
        lines.pop()
    return lines


def is_corpus(file: CorpusFile) -> bool:
    """Whether a labelled file is a corpus in a format that a plain table of words could not be."""
    lines = _first_lines(file)
    rows = [line.split("\t") for line in lines if line.strip()]
    is_wide = _mostly([len(row) >= len(LTRC) and not _TAG.fullmatch(row[4]) for row in rows], 0.6)
    has_markup = any(map(MARKUP.fullmatch, lines))
    return is_wide or has_markup or _structured_format(lines) in ("conllu", "ssf", "word_tag")


def detect(file: CorpusFile, reading: Reading) -> Layout:
    lines = _first_lines(file)
    format = "vertical" if reading.fields else reading.format
    if format == "auto":
        format = (
            "conllu" if suffix_of(file.path) == ".conllu" else _structured_format(lines) or _raw_format(lines)
        )
    if format != "vertical":
        return Layout(format)
    rows = [line.strip(" ") for line in lines if line.strip() and not MARKUP.fullmatch(line)]
    separator = None if _is_spaced_table(rows) else "\t"
    return Layout(
        format, reading.field_names or _guess_fields([row.split(separator) for row in rows], file), separator
    )


def _mostly(flags: Sequence[object], share: float = 0.8) -> bool:
    return sum(map(bool, flags)) > share * len(flags)


def _is_spaced_table(rows: Sequence[str]) -> bool:
    cells = [row.split() for row in rows]
    is_even = len(set(map(len, cells))) == 1 and not any("\t" in row for row in rows)
    return (
        is_even
        and len(cells) > 1
        and _mostly([len(row) > 1 and _TAG.fullmatch(row[1]) and row[1][0].isupper() for row in cells], 0.6)
    )


def _structured_format(lines: Sequence[str]) -> Format | None:
    rows = [line for line in lines if line.strip() and not MARKUP.fullmatch(line)]
    if _mostly([_CONLLU_WORD.match(row) for row in rows if not row.startswith("#")], 0.5):
        return "conllu"
    if any(line.lstrip().lower().startswith("<sentence") for line in lines) and _mostly(
        list(map(_SSF_WORD.match, rows)), 0.4
    ):
        return "ssf"
    if _mostly([_WORD_TAG.fullmatch(token) for row in rows for token in row.split()]):
        return "word_tag"
    is_token = [all(len(cell.split()) <= 1 for cell in row.split("\t")[:2]) for row in rows]
    # A bare list of words has no sentences to mark, and is read a line at a time.
    has_structure = _mostly(["\t" in row for row in rows]) or (len(rows) < len(lines) - 1 and len(rows) > 2)
    return "vertical" if (_mostly(is_token) and has_structure) or _is_spaced_table(rows) else None


def _raw_format(lines: Sequence[str]) -> Format:
    """Wrapped lines fill one width and break in mid-sentence. Paragraphs hold several sentences."""
    filled = [line.strip() for line in lines if line.strip()]
    if filled and DOC_LINE.fullmatch(filled[0].encode()):
        return "documents"
    continued = [line.strip() for line, following in pairwise(lines) if line.strip() and following.strip()]
    width = sorted(map(len, continued))[len(continued) * 9 // 10] if continued else 0
    is_open = [len(line) >= 0.7 * width and line[-1] not in ".!?।॥|\"'”’)" for line in continued]
    if 30 <= width <= 130 and _mostly(is_open, 0.6):
        return "wrapped"
    sentences = len(split_raw(as_chars("\n".join(filled).encode()), "text")[1]) - 1
    return "lines" if len(filled) >= 20 and sentences <= 1.15 * len(filled) else "text"


def _guess_fields(rows: Sequence[Sequence[str]], file: CorpusFile) -> tuple[str, ...]:
    width = Counter(map(len, rows)).most_common(1)[0][0] if rows else 1
    if width <= 2:
        return ("form", "xpos")[:width]
    rows = [
        row for row in rows if any(map(str.isalpha, row[0]))
    ] or rows  # The lemma of `,` looks like a tag.
    second, third = (sum(len(row) > at and bool(_TAG.fullmatch(row[at])) for row in rows) for at in (1, 2))
    if third > second and width > 4:
        return REDDY
    if third > second and third > len(rows) / 2:
        return ("form", "lemma", "xpos")
    if second > len(rows) / 2:
        return LTRC if width >= len(LTRC) else ("form", "xpos", "lemma" if third < len(rows) / 2 else "-")
    raise KinlangError(
        f"{file.name}: cannot tell which column holds the tags. Name the columns, "
        "as in --fields form,xpos,lemma."
    )
