"""Options that several commands share."""

from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from kinlang.errors import KinlangError, redact
from kinlang.io.corpora.options import Format

Workers = Annotated[
    int | None,
    typer.Option(metavar="N", help="Start N workers, here or on --cluster. The default is local threads."),
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
]
Cluster = Annotated[
    str | None,
    typer.Option(
        metavar="FILE|CLASS", help="Start a Dask cluster for this job, from a YAML file or a class name."
    ),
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
Sets = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="Use this column's cognate sets, not the found ones.")
]
Gold = Annotated[
    str | None,
    typer.Option(
        metavar="FILE",
        help="A word list or corpus with the right labels. The default is the store's own input.",
    ),
]
ModelOutput = Annotated[str, typer.Option("--output", "-o", metavar="MODEL.zarr", help="The model to write.")]
Learn = Annotated[
    str | None,
    typer.Option(
        metavar="COLUMNS",
        help="Some of upos,xpos,feats,lemma,suffix. The default is those that the corpus fills.",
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


class Command(TyperCommand):
    """An option shown as `--text RAW...` takes every value up to the next option, for a shell's globs."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        greedy = {
            name for option in self.params if (option.metavar or "").endswith("...") for name in option.opts
        }
        spelt_out: list[str] = []
        taker = None
        for argument in args:
            if argument.startswith("-"):
                name = argument.partition("=")[0]
                taker = name if name in greedy else None
            elif taker and spelt_out[-1] != taker:
                spelt_out.append(taker)
            spelt_out.append(argument)
        return super().parse_args(ctx, spelt_out)


def say(text: str) -> None:
    print(redact(text))


def column_names(choices: list[str] | None) -> dict[str, str]:
    named = {}
    for choice in choices or []:
        role, _, name = choice.partition("=")
        if not name:
            raise KinlangError(f"--column takes ROLE=NAME, such as concept=English, not {choice!r}")
        named[role.strip().lower()] = name
    return named
