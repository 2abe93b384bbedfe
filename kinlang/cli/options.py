"""Options that several commands share."""

from typing import Annotated

import typer

from kinlang.errors import KinlangError

Workers = Annotated[
    int | None,
    typer.Option(metavar="N", help="Start N local worker processes. The default is local threads."),
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
]
Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Replace the store at the output, and start afresh.")
]
Columns = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="ROLE=NAME",
        help="Name the id, doculect, concept, form, segments, expert or glottocode column. May be repeated.",
    ),
]


def column_names(choices: list[str] | None) -> dict[str, str]:
    named = {}
    for choice in choices or []:
        role, _, name = choice.partition("=")
        if not name:
            raise KinlangError(f"--column takes ROLE=NAME, such as concept=English, not {choice!r}")
        named[role.strip().lower()] = name
    return named
