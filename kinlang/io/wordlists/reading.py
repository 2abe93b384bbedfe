"""Read a word list, and check it."""

from __future__ import annotations

import os
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice, zip_longest
from typing import TYPE_CHECKING

from kinlang.collector import without_collection
from kinlang.errors import KinlangError, Problems, log, raise_problems, some_of
from kinlang.io.files import Location
from kinlang.io.tables import Table, as_text, read_table
from kinlang.io.wordlists import cldf
from kinlang.io.wordlists.columns import ColumnFinder
from kinlang.io.wordlists.wordlist import FIRST_LINE, WordList, set_id, tidy_name
from kinlang.linguistics.segments import segment

if TYPE_CHECKING:
    import pandas as pd


@without_collection()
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
    elif metadata := cldf.find_metadata(source):
        table = cldf.read_forms(metadata)
    else:
        table, typed_by_hand = read_table(source, finder.score, encoding, sheet), True
    roles = finder.find(table.header, f"{table.source}, line {table.header_line}")
    if typed_by_hand:
        _drop_comments(table, roles)
    if not table.rows:
        raise KinlangError(f"{table.source} has a header but no words")
    words = _interpret(table, roles, dict(finder.named))
    return replace(words, location=os.fspath(source)) if isinstance(source, str | os.PathLike) else words


def _from_frame(frame: pd.DataFrame) -> Table:
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()

    def text(cell: object) -> str:
        return " ".join(cell) if isinstance(cell, list | tuple) else as_text(cell)

    rows = [list(map(text, row)) for row in frame.to_numpy(object, na_value="")]
    return Table(
        "the data frame",
        list(map(str, frame.columns)),
        1,
        rows,
        list(range(FIRST_LINE, FIRST_LINE + len(rows))),
    )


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


def _interpret(table: Table, roles: dict[str, list[int]], named: Mapping[str, str]) -> WordList:
    width, blank = len(table.header), [""] * len(table.rows)
    columns: list[Sequence[str]] = list(islice(zip_longest(*table.rows, fillvalue=""), width))
    columns += [blank] * (width - len(columns))

    def read(role: str, clean: Callable[[str], str]) -> Sequence[str]:
        return list(map(cache(clean), columns[roles[role][0]])) if roles[role] else blank

    ids, doculects, concepts = read("id", str.strip), read("doculect", tidy_name), read("concept", tidy_name)
    raise_problems(
        table.source, _ragged_rows(table, concepts) + _bad_keys(table.lines, ids, doculects, concepts)
    )
    doculects = _join_spellings(doculects, concepts, table.source)
    concepts = _join_spellings(concepts, doculects, table.source)
    segments = read("segments", tidy_name)
    segmented = cache(lambda form: " ".join(segment(form)))
    for forms in (columns[at] for at in roles["form"]):
        segments = [given or segmented(form) for given, form in zip(segments, forms, strict=True)]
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
        expert_sets=read("expert", set_id),
        named=named,
    )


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
