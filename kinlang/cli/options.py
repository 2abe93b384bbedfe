"""Options that several commands share."""

from typing import Annotated

import typer

from kinlang.errors import KinlangError
from kinlang.io.corpora.options import Format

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
CorpusFormat = Annotated[
    Format, typer.Option(help="The corpus's format. auto tells it from each file's first lines.")
]
Fields = Annotated[
    str | None, typer.Option(metavar="NAMES", help="A vertical file's columns, such as form,xpos,lemma.")
]
SkipInvalid = Annotated[
    bool, typer.Option("--skip-invalid", help="Drop bytes that are not UTF-8, and count them.")
]
ShardSize = Annotated[
    int, typer.Option(metavar="BYTES", help="The text in a shard. It never changes the result.")
]


def column_names(choices: list[str] | None) -> dict[str, str]:
    named = {}
    for choice in choices or []:
        role, _, name = choice.partition("=")
        if not name:
            raise KinlangError(f"--column takes ROLE=NAME, such as concept=English, not {choice!r}")
        named[role.strip().lower()] = name
    return named
