"""Tables of text cells, from delimited text and spreadsheets, with the line of every row."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from kinlang.errors import KinlangError
from kinlang.io.files import Location, read_bytes, read_text, suffix_of

SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
DELIMITERS = "\t,;"
LAST_HEADER_LINE = 1000
LONGEST_CELL_LINES = 200

# From 0 to 1, how much a row looks like the header. The first of the best rows is taken.
HeaderScore = Callable[[Sequence[str]], float]
Columns = list[tuple[str, Any]]  # names, which may repeat, with their cells
Records = Iterator[tuple[int, list[str]]]  # each row with its line


@dataclass
class Table:
    source: str
    header: list[str]
    header_line: int
    rows: list[list[str]]  # not empty, but of any width
    lines: list[int]


def name_key(name: str) -> str:
    """A header without the case, spacing and quoting that do not change its meaning."""
    return re.sub(r"""[\s_"#-]""", "", name).upper()


def share_of(names: Sequence[str]) -> HeaderScore:
    """Scores a row as a header, by the share of these names that it has."""
    keys = set(map(name_key, names))
    return lambda cells: len(keys.intersection(map(name_key, cells))) / max(len(keys), 1)


def read_table(
    location: Location,
    score: HeaderScore,
    encoding: str = "utf-8",
    sheet: str | None = None,
    strict: bool = False,
) -> Table:
    """A `strict` file was written by a program, and so a quotation mark always opens a cell."""
    if suffix_of(location) in SPREADSHEETS:
        return _read_spreadsheet(location, score, sheet)
    lines = read_text(location, encoding).split("\n")
    best, first, delimiter = (-1.0, False), -1, ""
    for (number, line), tried in product(enumerate(lines[:LAST_HEADER_LINE]), DELIMITERS):
        if line.strip():
            merit = score([cell.strip(' "') for cell in line.split(tried)]), line[0] not in "#@"
            if merit > best:
                best, first, delimiter = merit, number, tried
            if merit == (1, True):
                break
    if not delimiter:
        raise KinlangError(f"{location} is empty")
    if not best[0]:  # With no header to go by, the delimiter is the one that most lines have.
        head = lines[first : first + LAST_HEADER_LINE]
        delimiter = max(DELIMITERS + " ", key=lambda tried: sum(tried in line for line in head))
    records = (
        _strict_records(location, lines, first, delimiter) if strict else _records(lines, first, delimiter)
    )
    return _table(str(location), list(records))


def _table(source: str, records: list[tuple[int, list[str]]]) -> Table:
    (header_line, header), *body = records
    body = [record for record in body if "".join(record[1]).strip()]
    return Table(source, header, header_line, [row for _, row in body], [line for line, _ in body])


def _strict_records(location: Location, lines: list[str], first: int, delimiter: str) -> Records:
    rows, line = (
        csv.reader((f"{text}\n" for text in lines[first:]), delimiter=delimiter, skipinitialspace=True),
        first + 1,
    )
    try:
        for row in rows:
            yield line, row
            line = first + rows.line_num + 1
    except csv.Error as error:
        raise KinlangError(f"{location}, line {line}: {error}") from None


def _records(lines: list[str], first: int, delimiter: str) -> Records:
    """The rows from the header on.

    `csv` cannot be used: a form may begin with a quotation mark, and would swallow the rows below
    it. Here a cell counts as quoted only if it is also closed properly.
    """
    cell = re.compile(rf' *"((?:[^"]|"")*+)" *(?={delimiter}|\Z)|([^{delimiter}]*)')
    quoting = delimiter != "\t" or _tabs_are_quoted(lines, first)

    def split(text: str) -> list[str]:
        cells, at = [], 0
        while at <= len(text) and (found := cell.match(text, at)):
            cells.append(found[2] if found[1] is None else found[1].replace('""', '"'))
            at = found.end() + 1
        return cells

    width, number = len(split(lines[first])), first
    while number < len(lines):
        line, taken = lines[number], 1
        cells = line.split(delimiter)
        if quoting and '"' in line:
            text = line
            while text.count('"') % 2 and number + taken < len(lines) and taken < LONGEST_CELL_LINES:
                if lines[number + taken].count(delimiter) >= width - 1 and len(cells) >= width:
                    break  # Both lines are whole rows, so the mark opens nothing.
                text, taken = f"{text}\n{lines[number + taken]}", taken + 1
            quoted = split(text)
            if taken > 1 and (len(quoted) != width or text.count('"') % 2):
                quoted, taken = split(line), 1
            if len(quoted) == width or len(cells) != width or number == first:
                cells = quoted
        yield number + 1, cells
        number += taken


def _tabs_are_quoted(lines: list[str], first: int) -> bool:
    """LingPy never quotes. R quotes even the header, and spreadsheets the cells that need it."""
    # A cell needs quoting if it holds a quotation mark, a separator or a line break.
    needed = re.compile(r'(?:^|\t)"(?=[^"]*[,;\t\n]|[^"]*"")(?:[^"]|"")*+"(?=\t|$)', re.MULTILINE)
    return '"' in lines[first] or bool(needed.search("\n".join(x for x in lines[first:] if '"' in x)))


def as_text(value: Any) -> str:
    """A spreadsheet or data frame cell as it would be typed: 7.0 was 7."""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def _read_spreadsheet(location: Location, score: HeaderScore, sheet: str | None) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(read_bytes(location)))
        if sheet is not None and sheet not in book.sheet_names:
            raise KinlangError(f"{location} has no sheet {sheet!r}, only {', '.join(book.sheet_names)}")
        grids = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            for name in (book.sheet_names if sheet is None else [sheet])
        }
    except CalamineError as error:
        raise KinlangError(f"cannot read {location} as a spreadsheet: {error}") from error
    tables = {}
    for name, grid in grids.items():
        records = [(line, list(map(as_text, row))) for line, row in enumerate(grid, 1)]
        if scores := [score(row) for _, row in records[:LAST_HEADER_LINE]]:
            tables[name] = _table(f"{location}, sheet {name}", records[scores.index(max(scores)) :])
    if not tables:
        raise KinlangError(f"{location} is empty")
    best = max(score(table.header) for table in tables.values())
    names = [name for name, table in tables.items() if score(table.header) == best]
    if best and len(names) > 1:
        raise KinlangError(f"{location}: the sheets {', '.join(names)} look alike. Choose one with --sheet.")
    return tables[names[0]]
