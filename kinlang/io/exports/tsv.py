"""Write tab-separated text as LingPy and EDICTOR read it: a row a line, and no quoting."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from kinlang.errors import log
from kinlang.io.files import Location, write_bytes
from kinlang.io.tables import Columns

_BREAKS = re.compile(r"[\t\r\n]")


def write_tsv(location: Location, columns: Columns) -> None:
    texts = [_without_breaks(location, [name, *as_cells(values)]) for name, values in columns]
    lines = map("\t".join, zip(*texts, strict=True))
    write_bytes(location, ("\n".join(lines) + "\n").encode())


def as_cells(values: Any, rows: Any = slice(None)) -> list[str]:
    """Texts as they are, and numbers as text. NaN is an empty cell."""
    values = (values if isinstance(values, np.ndarray) else np.array(values, object))[rows]
    if values.dtype == object:
        return values.tolist()
    return ["" if text == "nan" else text for text in map(str, values.tolist())]


def _without_breaks(location: Location, column: Sequence[str]) -> Sequence[str]:
    if not _BREAKS.search("".join(column)):
        return column
    log.warning("%s: tabs and line breaks inside the column %r became spaces", location, column[0])
    return [_BREAKS.sub(" ", cell) for cell in column]
