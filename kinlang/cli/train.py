from typing import Annotated

import typer

from kinlang.cli.options import (
    Cluster,
    CorpusFormat,
    Fields,
    Learn,
    ModelOutput,
    Overwrite,
    Scheduler,
    ShardSize,
    SkipInvalid,
    Workers,
    say,
)
from kinlang.io.corpora.options import Reading
from kinlang.jobs.tagging.options import Method


def train(
    corpus: Annotated[
        list[str],
        typer.Argument(
            metavar="TAGGED...", help="Tagged files, globs or folders, or TnT's .lex and .123 files."
        ),
    ],
    output: ModelOutput,
    method: Annotated[
        Method, typer.Option(help="auto is a CRF, the more accurate; tnt is Brants's HMM.")
    ] = "auto",
    learn: Learn = None,
    format: CorpusFormat = Reading.format,
    fields: Fields = None,
    skip_invalid: SkipInvalid = False,
    shard_size: ShardSize = Reading.shard_size,
    workers: Workers = None,
    scheduler: Scheduler = None,
    cluster: Cluster = None,
    overwrite: Overwrite = False,
) -> None:
    """Train a tagger on a tagged corpus."""
    import kinlang

    tagger = kinlang.train(
        corpus,
        output=output,
        method=method,
        learn=learn,
        format=format,
        fields=fields,
        skip_invalid=skip_invalid,
        shard_size=shard_size,
        workers=workers,
        scheduler=scheduler,
        cluster=cluster,
        overwrite=overwrite,
    )
    tagset, words = tagger.tagset, tagger.lexicon.count.sum()
    say(
        f"{output}: {len(tagset.tags):,} tags learned from {words:,} words; fills {', '.join(tagset.columns)}"
    )
