"""Write tab-separated text as LingPy and EDICTOR read it: a row a line, and no quoting."""

import logging
import re
from collections.abc import Sequence

from kinlang.io.files import Location, write_bytes

log = logging.getLogger(__name__)

_BREAKS = re.compile(r"[\t\r\n]")


def write_tsv(location: Location, columns: Sequence[Sequence[str]]) -> None:
    """Write columns that each start with their name."""
    columns = [_without_breaks(location, column) for column in columns]
    lines = map("\t".join, zip(*columns, strict=True))
    write_bytes(location, ("\n".join(lines) + "\n").encode())


def _without_breaks(location: Location, column: Sequence[str]) -> Sequence[str]:
    if not _BREAKS.search("".join(column)):
        return column
    log.warning("%s: tabs and line breaks inside the column %r became spaces", location, column[0])
    return [_BREAKS.sub(" ", cell) for cell in column]
