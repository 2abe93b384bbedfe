"""Write tab-separated text as LingPy and EDICTOR read it: a row a line, and no quoting."""

import re
from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray

from kinlang.errors import log
from kinlang.io.files import Location, write_bytes

_BREAKS = re.compile(r"[\t\r\n]")


def write_tsv(location: Location, columns: Sequence[tuple[str, NDArray[Any]]]) -> None:
    texts = [_without_breaks(location, [name, *_as_text(values)]) for name, values in columns]
    lines = map("\t".join, zip(*texts, strict=True))
    write_bytes(location, ("\n".join(lines) + "\n").encode())


def _as_text(values: NDArray[Any]) -> list[str]:
    if values.dtype == object:
        return values.tolist()
    return ["" if text == "nan" else text for text in map(str, values.tolist())]


def _without_breaks(location: Location, column: Sequence[str]) -> Sequence[str]:
    if not _BREAKS.search("".join(column)):
        return column
    log.warning("%s: tabs and line breaks inside the column %r became spaces", location, column[0])
    return [_BREAKS.sub(" ", cell) for cell in column]
