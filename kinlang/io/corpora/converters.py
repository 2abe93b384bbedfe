"""Vertical, `word_TAG` and SSF text as CoNLL-U, the one form in which labelled text is kept."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from kinlang.io.corpora.documents import newdoc_comment
from kinlang.io.corpora.formats import LTRC, MARKUP, Layout
from kinlang.taggers.labels import COMPOUND_FIELDS, EMPTY

_DOCUMENT = re.compile(r"\s*<(?:doc|document|text)\b\s*(.*?)\s*/?>\s*", re.IGNORECASE)
SENTENCE_END = r"</(?:s|p|doc|document|text|sentence)>"
_SENTENCE_EDGE = re.compile(rf"\s*(?:{SENTENCE_END.replace('</', '</?').removesuffix('>')})\b", re.IGNORECASE)
_ANALYSIS = re.compile(r"""\baf=(?:(['"])(.*?,.*?)\1(?=[\s>|/])|([^\s>]+))""")

# The CoNLL-U columns from FORM on, for each word of a line.
LineReader = Callable[[str], Sequence[str]]


class BadLine(Exception):
    pass


def to_conllu(text: str, layout: Layout) -> tuple[str, list[tuple[int, str]]]:
    """The text as CoNLL-U, and the (line from 0, cause) of each line that cannot be read."""
    readers: dict[str, LineReader] = {"word_tag": _word_tag_words, "ssf": _ssf_words}
    read = cache(readers.get(layout.format) or _vertical_reader(layout))
    problems: list[tuple[int, str]] = []
    return "".join(_convert(text, read, layout.format == "word_tag", problems)), problems


def _convert(
    text: str, read: LineReader, line_is_sentence: bool, problems: list[tuple[int, str]]
) -> Iterator[str]:
    words, document = 0, ""
    for number, line in enumerate([*text.split("\n"), ""]):
        ends = line_is_sentence or not line or line.isspace()
        if "<" in line and MARKUP.fullmatch(line):
            ends = bool(_SENTENCE_EDGE.match(line))
            if found := _DOCUMENT.fullmatch(line):
                document = newdoc_comment(found[1])
        elif line.strip():
            try:
                for word in read(line):
                    words += 1
                    yield f"{document}{words}\t{word}\n"
                    document = ""
            except BadLine as error:
                problems.append((number, str(error)))
        if ends and words:
            yield "\n"
            words = 0
    yield document


def _columns(form: str, **labels: str) -> str:
    if not form:
        raise BadLine("the word is empty")
    lemma, upos, xpos, feats, suffix = (
        labels.get(name) or EMPTY for name in ("lemma", "upos", "xpos", "feats", "suffix")
    )
    if xpos != EMPTY and any(fields := [labels.get(name, "") for name in COMPOUND_FIELDS]):
        xpos = ".".join([xpos, *(field.replace(".", "") for field in fields)])
    return f"{form}\t{lemma}\t{upos}\t{xpos}\t{feats}\t_\t_\t_\t{suffix_item(suffix) or EMPTY}"


def suffix_item(suffix: str) -> str:
    """A suffix as it stands in MISC, where a bar would end it."""
    return "" if suffix == EMPTY else "Suffix=" + suffix.replace("|", r"\p")


def _vertical_reader(layout: Layout) -> LineReader:
    tag_at = max((at for at, name in enumerate(layout.fields) if name in ("form", "upos", "xpos")), default=0)

    def read(line: str) -> list[str]:
        cells = [cell.strip() for cell in line.split(layout.separator)]
        # A word alone is merely unlabelled. With only some of its cells, they may have moved.
        if 1 < len(cells) <= tag_at or (len(cells) == 1 and layout.fields[0] != "form"):
            raise BadLine(f"{len(cells)} columns, but {','.join(layout.fields)} were expected")
        labels = dict(zip(layout.fields, cells, strict=False))
        if layout.fields == LTRC:  # LTRC writes `unk` for no value, but it is also a category.
            labels |= {name: "" for name in LTRC[3:] if labels.get(name) == "unk"}
        return [_columns(**labels)]

    return read


def _word_tag_words(line: str) -> list[str]:
    words = []
    for token in line.split():
        form, _, tag = token.rpartition("_")
        if not form or not tag:
            raise BadLine(f"{token[:40]!r} is not a word and a tag joined by _")
        words.append(_columns(form, xpos=tag))
    return words


def _ssf_words(line: str) -> list[str]:
    """Chunk brackets and the NULL tokens that stand for unspoken words are not words."""
    cells = [cell.strip() for cell in line.split("\t")]
    if "))" in cells[:2] or cells[1:2] == ["(("] or (cells[1:] and re.fullmatch(r"NULL\d*", cells[1])):
        return []
    if len(cells) < 2 or not cells[0].replace(".", "").isdigit():
        raise BadLine("an SSF line has an address, a word and a tag, divided by tabs")
    labels = {"xpos": "".join(cells[2:3])}
    if found := _ANALYSIS.search("\t".join(cells[3:])):
        values = (found[2] or found[3]).rsplit(",", len(COMPOUND_FIELDS) + 2)
        labels |= dict(zip(("lemma", *COMPOUND_FIELDS, "suffix"), values, strict=False))
    return [_columns(cells[1], **labels)]
