"""Write a store's results in the formats of other tools."""

from collections.abc import Callable

from kinlang.errors import KinlangError
from kinlang.io.cognate_run import CognateRun, open_run
from kinlang.io.files import Location, suffix_of, write_bytes
from kinlang.io.tsv import write_tsv


def _tsv(run: CognateRun, output: Location) -> None:
    columns = []
    for name, values in run.columns():
        cells = values.tolist()
        if values.dtype != object:
            cells = ["" if cell == "nan" else cell for cell in map(str, cells)]
        columns.append([name, *cells])
    write_tsv(output, columns)


def _newick(run: CognateRun, output: Location) -> None:
    write_bytes(output, f"{run.tree().to_newick()}\n".encode())


WRITERS: dict[str, Callable[[CognateRun, Location], None]] = {"tsv": _tsv, "newick": _newick}
SUFFIXES = {".tsv": "tsv", ".nwk": "newick", ".newick": "newick"}


def export(store: Location, output: Location, format: str | None = None) -> None:
    """Write a run as `tsv` (the word list with its sets) or `newick` (its tree), by default by suffix."""
    chosen = format or SUFFIXES.get(suffix_of(output))
    if chosen not in WRITERS:
        cause = f"there is no format {format!r}" if format else f"the name {output} does not tell the format"
        raise KinlangError(
            f"{cause}. Use a name ending in {' or '.join(SUFFIXES)}, or --format {' or '.join(WRITERS)}."
        )
    WRITERS[chosen](open_run(store), output)
