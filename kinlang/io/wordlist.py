"""Read a word list, and check it."""

from __future__ import annotations

import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice, zip_longest
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from kinlang.errors import KinlangError, log, raise_problems, some_of
from kinlang.io import cldf
from kinlang.io.columns import ColumnFinder, name_key
from kinlang.io.files import Location
from kinlang.io.tables import Table, as_text, read_table
from kinlang.linguistics.segments import segment

if TYPE_CHECKING:
    import pandas as pd


NOT_JUDGED = {"", "0", "-", "?", "NA", "N/A", "#N/A", "NAN", "NONE", "NULL"}

_INVISIBLE = re.compile("[\x00\u00ad\u200b\ufeff]")
_AS_SPREADSHEETS_WRITE_IT = re.compile(r"-?\d+\.0+|-?\d(\.\d+)?[eE]\+\d+")

Problems = list[tuple[int, str]]


@dataclass(frozen=True)
class WordList:
    """The input's cells as they came, and what was read from them, with one item for each row."""

    source: str
    header: Sequence[str]
    columns: Sequence[Sequence[str]]
    lines: Sequence[int]
    ids: Sequence[str]  # "" where there is none
    doculects: Sequence[str]
    concepts: Sequence[str]
    segments: Sequence[str]  # divided by spaces
    expert_sets: Sequence[str]  # "" where the word is not judged
    glottocodes: Mapping[str, str]  # by doculect


def read_wordlist(
    source: Location | pd.DataFrame,
    columns: Mapping[str, str] | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
) -> WordList:
    """Read delimited text, a spreadsheet, a CLDF Wordlist or a data frame."""
    finder, typed_by_hand = ColumnFinder(columns or {}), False
    if not isinstance(source, str | os.PathLike):
        table = _from_frame(source)
    elif cldf.is_dataset(source):
        table = cldf.read_forms(source)
    else:
        table, typed_by_hand = read_table(source, finder.score, encoding, sheet), True
    roles = finder.find(table.header, f"{table.source}, line {table.header_line}")
    if typed_by_hand:
        _drop_comments(table, roles)
    if not table.rows:
        raise KinlangError(f"{table.source} has a header but no words")
    return _interpret(table, roles)


def read_sets(wordlist: WordList, name: str) -> list[str]:
    """The cognate sets in the column of this name, with "" for a word that is not judged."""
    header, source = wordlist.header, wordlist.source
    found = [at for at, title in enumerate(header) if name_key(title) == name_key(name)]
    if len(found) != 1:
        problem = "two columns are" if found else "no column is"
        raise KinlangError(f"{source}: {problem} called {name}. The columns are {some_of(list(header), 30)}.")
    sets = list(map(cache(_set_id), wordlist.columns[found[0]]))
    if not any(sets):
        raise KinlangError(f"{source}: the column {name} gives no word a set")
    return sets


def number_sets(concepts: Sequence[str], sets: Sequence[str]) -> NDArray[np.int64]:
    """A number for each word's set, or -1. No set spans two concepts."""
    keys = list(zip(concepts, sets, strict=True))
    number = {key: at for at, key in enumerate(sorted({key for key in keys if key[1]}))}
    return np.array([number.get(key, -1) for key in keys], np.int64)


def numbered_sets_in(wordlist: WordList, column: str) -> NDArray[np.int64]:
    return number_sets(wordlist.concepts, read_sets(wordlist, column))


def _from_frame(frame: pd.DataFrame) -> Table:
    """Rows get the line numbers that they would have in a file with a header."""
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()

    def text(cell: object) -> str:
        return " ".join(cell) if isinstance(cell, list | tuple) else as_text(cell)

    rows = [list(map(text, row)) for row in frame.to_numpy(object, na_value="")]
    return Table("the data frame", list(map(str, frame.columns)), 1, rows, list(range(2, len(rows) + 2)))


def _drop_comments(table: Table, roles: dict[str, list[int]]) -> None:
    """Remove `#` and `@` lines, and the header where joined files repeat it."""
    needed = max(roles["doculect"][0], roles["concept"][0])
    kept, commented_out = [], []
    for line, row in zip(table.lines, table.rows, strict=True):
        if row[0].startswith(("#", "@")):
            is_whole = len(row) >= len(table.header) and row[needed].strip()
            if not (is_whole and 0 in roles["form"] + roles["segments"]):
                commented_out += [line] if is_whole else []
                continue
        if row != table.header:
            kept.append((line, row))
    table.lines, table.rows = [line for line, _ in kept], [row for _, row in kept]
    if commented_out:
        log.warning(
            "%s: skipped rows that start with # or @, on lines %s", table.source, some_of(commented_out)
        )


def _interpret(table: Table, roles: dict[str, list[int]]) -> WordList:
    width, blank = len(table.header), [""] * len(table.rows)
    columns: list[Sequence[str]] = list(islice(zip_longest(*table.rows, fillvalue=""), width))
    columns += [blank] * (width - len(columns))

    def read(role: str, clean: Callable[[str], str]) -> Sequence[str]:
        return list(map(cache(clean), columns[roles[role][0]])) if roles[role] else blank

    ids, doculects, concepts = read("id", str.strip), read("doculect", _name), read("concept", _name)
    raise_problems(
        table.source, _ragged_rows(table, concepts) + _bad_keys(table.lines, ids, doculects, concepts)
    )
    doculects = _join_spellings(doculects, concepts, table.source)
    concepts = _join_spellings(concepts, doculects, table.source)
    segments = read("segments", _name)
    segmented = cache(lambda form: " ".join(segment(form)))
    for forms in (columns[at] for at in roles["form"]):
        segments = [given or segmented(form) for given, form in zip(segments, forms, strict=True)]
    codes = zip(doculects, read("glottocode", lambda code: code.strip().lower()), strict=True)
    # Spreadsheets and trailing delimiters leave columns with neither a name nor a value.
    used = [at for at, name in enumerate(table.header) if name.strip() or any(columns[at])]
    return WordList(
        source=table.source,
        header=[table.header[at] for at in used],
        columns=[columns[at] for at in used],
        lines=table.lines,
        ids=ids,
        doculects=doculects,
        concepts=concepts,
        segments=segments,
        expert_sets=read("expert", _set_id),
        glottocodes={doculect: code for doculect, code in codes if code},
    )


def _name(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", cell)).split())


def _set_id(cell: str) -> str:
    name = unicodedata.normalize("NFKC", _name(cell)).replace("\u2212", "-")
    if _AS_SPREADSHEETS_WRITE_IT.fullmatch(name):
        name = as_text(float(name))
    return "" if name.upper() in NOT_JUDGED else name


def _ragged_rows(table: Table, concepts: Sequence[str]) -> Problems:
    """Editors trim empty cells off a line's end. A row is short only if its cells seem to have moved."""
    width, uses = len(table.header), Counter(concepts)
    return [
        (line, f"{len(row)} cells, but the header has {width}")
        for line, row, concept in zip(table.lines, table.rows, concepts, strict=True)
        if len(row) != width
        and (any(map(str.strip, row[width:])) or (len(row) < width and uses[concept] == 1))
    ]


def _bad_keys(
    lines: Sequence[int], ids: Sequence[str], doculects: Sequence[str], concepts: Sequence[str]
) -> Problems:
    problems: Problems = []
    first_use: dict[str, int] = {}
    for line, word_id, doculect, concept in zip(lines, ids, doculects, concepts, strict=True):
        if word_id and first_use.setdefault(word_id, line) != line:
            problems.append((line, f"the ID {word_id} was already used on line {first_use[word_id]}"))
        if not doculect:
            problems.append((line, "the doculect is empty"))
        if not concept:
            problems.append((line, "the concept is empty"))
    return problems


def _join_spellings(names: Sequence[str], partners: Sequence[str], source: str) -> Sequence[str]:
    """Read `Hand` as `hand`, unless the list contrasts them, as with `May` and `may` in many doculects."""
    spellings = defaultdict(list)
    for name, _ in Counter(names).most_common():
        spellings[unicodedata.normalize("NFKC", name).casefold().rstrip(".")].append(name)
    rivals = {name: usual for usual, *others in spellings.values() for name in others}
    if not rivals:
        return names
    pairs = set(zip(names, partners, strict=True))
    contrasts = Counter(name for name, partner in pairs if (rivals.get(name), partner) in pairs)
    joined = {name: usual for name, usual in rivals.items() if contrasts[name] < 2}
    if joined:
        log.warning(
            "%s: read %s", source, some_of([f"{name!r} as {usual!r}" for name, usual in joined.items()])
        )
    return [joined.get(name, name) for name in names]
