from typing import Annotated

import typer

from kinlang.cli.options import (
    Cluster,
    CorpusFormat,
    Fields,
    Overwrite,
    Scheduler,
    ShardSize,
    SkipInvalid,
    Workers,
    say,
)
from kinlang.io.corpora.options import Reading
from kinlang.jobs.engine.launch import Launch


def tag(
    model: Annotated[str, typer.Argument(metavar="MODEL.zarr", help="A trained tagger.")],
    corpus: Annotated[list[str], typer.Argument(metavar="CORPUS...", help="Files, globs, folders or URLs.")],
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="OUT", help="A .zarr store, or a .conllu or .vert file.")
    ],
    format: CorpusFormat = Reading.format,
    fields: Fields = None,
    skip_invalid: SkipInvalid = False,
    shard_size: ShardSize = Reading.shard_size,
    workers: Workers = None,
    scheduler: Scheduler = None,
    cluster: Cluster = None,
    overwrite: Overwrite = False,
) -> None:
    """Tag a corpus. The same command resumes an unfinished job."""
    from kinlang.jobs.tagging.tag import tag_corpus

    reading = Reading(format, fields, skip_invalid, shard_size)
    tagged = tag_corpus(model, corpus, output, reading, Launch(workers, scheduler, cluster), overwrite)
    tokens, unknown = tagged.total("tokens"), tagged.total("unknown_tokens")
    say(
        f"{output}: {tokens:,} tokens in {tagged.total('sentences'):,} sentences; "
        f"{unknown / max(tokens, 1):.0%} unknown to the model"
    )
