"""Vertical, `word_TAG` and SSF text as CoNLL-U, the one form in which labelled text is kept."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from kinlang.errors import Problems
from kinlang.io.corpora.documents import newdoc_comment
from kinlang.io.corpora.formats import LTRC, MARKUP, Layout
from kinlang.kernels.arrays import Bytes, Flags, Ints, Longs
from kinlang.kernels.text.cells import find_analyses, split_cells, split_last, starts_with, trim
from kinlang.kernels.text.strings import (
    Strings,
    as_chars,
    from_list,
    map_distinct,
    or_else,
    paste,
    split_lines,
    to_list,
)
from kinlang.taggers.labels import COMPOUND_FIELDS, EMPTY

_DOCUMENT = re.compile(r"\s*<(?:doc|document|text)\b\s*(.*?)\s*/?>\s*", re.IGNORECASE)
SENTENCE_END = r"</(?:s|p|doc|document|text|sentence)>"
_SENTENCE_EDGE = re.compile(rf"\s*(?:{SENTENCE_END.replace('</', '</?').removesuffix('>')})\b", re.IGNORECASE)


class _Words(NamedTuple):
    line: Longs  # among the lines that the reader was given
    forms: Strings
    lemmas: Strings
    labels: Strings  # the CoNLL-U columns from UPOS on
    problems: Problems


def to_conllu(text: Bytes, layout: Layout) -> tuple[Bytes, Problems]:
    """Text that ends in a line break as CoNLL-U, and the (line from 0, cause) of each line that is bad."""
    lines = split_lines(text)
    trimmed = trim(lines)
    is_blank = trimmed.start == trimmed.end
    is_markup = _test(MARKUP.fullmatch, lines, starts_with(trimmed, "<"))
    filled = np.flatnonzero(~is_blank & ~is_markup)
    read = {"word_tag": _word_tag_words, "ssf": _ssf_words}.get(layout.format, _vertical_words)
    words = read(lines.take(filled), layout)
    if words.problems:
        return text, [(int(filled[line]), cause) for line, cause in words.problems]

    ends = is_blank | _test(_SENTENCE_EDGE.match, lines, is_markup) | (layout.format == "word_tag")
    line, count = filled[words.line], len(words.line)
    is_first = np.diff(ends.cumsum()[line], prepend=-1) > 0
    position = np.arange(count) - np.flatnonzero(is_first)[is_first.cumsum() - 1]
    numbers = from_list([f"{number + 1}\t" for number in range(position.max(initial=0) + 1)]).take(position)
    opening = np.flatnonzero(_test(_DOCUMENT.fullmatch, lines, is_markup))
    comments = [newdoc_comment(_DOCUMENT.sub(r"\1", found)) for found in to_list(lines.take(opening))]
    comment = np.full(count + 1, -1)
    comment[np.searchsorted(line, opening)] = np.arange(len(opening))
    before = from_list([*comments, ""]).take(comment)
    after = from_list(["\n", "\n\n"]).take(np.roll(is_first, -1).astype(np.int32))
    rows = paste(
        before.take(slice(count)),
        numbers,
        words.forms,
        "\t",
        or_else(words.lemmas, EMPTY),
        words.labels,
        after,
    )
    # A document's first word may be in the next shard.
    return np.append(rows.chars, as_chars([*comments, ""][comment[-1]].encode())), []


def _test(check: Callable[[str], Any], strings: Strings, candidates: Flags) -> Flags:
    passed = np.zeros(len(candidates), np.bool_)
    numbers, results = map_distinct(lambda text: bool(check(text)), strings.take(candidates))
    passed[candidates] = np.array(results, np.bool_)[numbers]
    return passed


def _problems(is_bad: Flags, cause: str) -> Problems:
    return [(line, cause) for line in np.flatnonzero(is_bad).tolist()]


def _labels(texts: Strings, read: Callable[[str], dict[str, str]]) -> Strings:
    numbers, columns = map_distinct(lambda text: _label_columns(read(text)), texts)
    return from_list(columns).take(numbers)


def _label_columns(labels: dict[str, str]) -> str:
    upos, xpos, feats, suffix = (labels.get(name) or EMPTY for name in ("upos", "xpos", "feats", "suffix"))
    if xpos != EMPTY and any(fields := [labels.get(name, "") for name in COMPOUND_FIELDS]):
        xpos = ".".join([xpos, *(field.replace(".", "") for field in fields)])
    return f"\t{upos}\t{xpos}\t{feats}\t_\t_\t_\t{suffix_item(suffix) or EMPTY}"


def suffix_item(suffix: str) -> str:
    """A suffix as it stands in MISC, where a bar would end it."""
    return "" if suffix == EMPTY else "Suffix=" + suffix.replace("|", r"\p")


def _column(cells: Strings, first: Ints, at: int | None) -> Strings:
    """Each line's cell at this place, which is empty if the line is shorter or there is no such column."""
    is_there = np.diff(first) > (np.inf if at is None else at)
    chosen = cells.take(first[:-1] + is_there * (at or 0))
    return chosen._replace(end=np.where(is_there, chosen.end, chosen.start))


def _vertical_words(lines: Strings, layout: Layout) -> _Words:
    cells, first = split_cells(lines, layout.separator is not None)
    place, width = {name: at for at, name in enumerate(layout.fields)}, np.diff(first)
    forms, lemmas = (_column(cells, first, place.get(name)) for name in ("form", "lemma"))
    # A word alone is merely unlabelled. With only some of its cells, they may have moved.
    tag_at = max(place.get(name, 0) for name in ("form", "upos", "xpos"))
    is_short = (width <= tag_at) & ((width > 1) | (place["form"] > 0))
    problems = _problems((forms.start == forms.end) & ~is_short, "the word is empty") + [
        (line, f"{width[line]} columns, but {','.join(layout.fields)} were expected")
        for line in np.flatnonzero(is_short).tolist()
    ]
    labelled = [at for name, at in place.items() if name not in ("form", "lemma", "-")] or [
        len(layout.fields)
    ]
    names = layout.fields[min(labelled) : max(labelled) + 1]
    # LTRC writes `unk` for no value, but it is also a category.
    nullable = LTRC[3:] if layout.fields == LTRC else ()

    def read(text: str) -> dict[str, str]:
        labels = zip(names, map(str.strip, text.split(layout.separator)), strict=False)
        return {name: cell for name, cell in labels if cell != "unk" or name not in nullable}

    # From the first label to the last. Few such stretches differ.
    start, end = (
        _column(cells, first, min(labelled)).start,
        cells.end[first[:-1] + np.minimum(width - 1, max(labelled))],
    )
    joined = Strings(cells.chars, start, np.where(width > min(labelled), end, start))
    return _Words(np.arange(len(width)), forms, lemmas, _labels(joined, read), problems)


def _word_tag_words(lines: Strings, _: Layout) -> _Words:
    tokens, first = split_cells(lines, False)
    forms, tags = split_last(tokens, ord("_"), 1)
    line = np.repeat(np.arange(len(first) - 1), np.diff(first))
    bad = np.flatnonzero((forms.start == forms.end) | (tags.start == tags.end))
    bad = bad[np.diff(line[bad], prepend=-1) > 0]
    problems = [
        (number, f"{token[:40]!r} is not a word and a tag joined by _")
        for number, token in zip(line[bad].tolist(), to_list(tokens.take(bad)), strict=True)
    ]
    return _Words(
        line, forms, forms._replace(end=forms.start), _labels(tags, lambda tag: {"xpos": tag}), problems
    )


def _ssf_words(lines: Strings, _: Layout) -> _Words:
    """Chunk brackets and the NULL tokens that stand for unspoken words are not words."""
    cells, first = split_cells(lines, True)
    address, forms, tags, features = (_column(cells, first, at) for at in range(4))
    is_word = ~_test("))".__eq__, address, starts_with(address, ")"))
    is_word &= ~_test(re.compile(r"\(\(|\)\)|NULL\d*").fullmatch, forms, starts_with(forms, "()N"))
    has_address = _test(lambda text: text.replace(".", "").isdigit(), address, is_word) & (np.diff(first) > 1)
    problems = _problems(
        is_word & ~has_address, "an SSF line has an address, a word and a tag, divided by tabs"
    )
    problems += _problems(has_address & (forms.start == forms.end), "the word is empty")
    analyses = find_analyses(features._replace(end=np.where(np.diff(first) > 3, lines.end, features.end)))
    lemmas, fields = split_last(analyses.take(is_word), ord(","), len(COMPOUND_FIELDS) + 2)

    def read(text: str) -> dict[str, str]:
        tag, _, values = text.partition("\t")
        return dict(zip(("xpos", *COMPOUND_FIELDS, "suffix"), (tag, *values.split(",")), strict=False))

    labels = _labels(paste(tags.take(is_word), "\t", fields), read)
    return _Words(np.flatnonzero(is_word), forms.take(is_word), lemmas, labels, problems)
