from typing import Annotated

import typer

from kinlang.cli.options import Cluster, Scheduler, ShardSize, Workers, say
from kinlang.io.web.options import SHARD_SIZE


def corpus(
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="SOURCE...", help="HTML, WARC, Wikipedia XML dumps, JSON Lines or plain text."
        ),
    ],
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="CORPUS", help="A new folder, or a .txt file.")
    ],
    sample: Annotated[
        list[str] | None,
        typer.Option(metavar="TEXT...", help="Text in the wanted language. Without it, all languages stay."),
    ] = None,
    shard_size: ShardSize = SHARD_SIZE,
    workers: Workers = None,
    scheduler: Scheduler = None,
    cluster: Cluster = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace an earlier corpus.")] = False,
) -> None:
    """Make a clean corpus of web pages. The same command resumes an unfinished job."""
    from kinlang.jobs.corpus.run import corpus, frequency_list_of

    report = corpus(
        sources,
        output,
        sample=sample,
        shard_size=shard_size,
        workers=workers,
        scheduler=scheduler,
        cluster=cluster,
        overwrite=overwrite,
    )
    say(report.map(lambda count: f"{count:,}" if count else "").to_string())
    say(f"\nThe corpus is {output}, and its frequency list {frequency_list_of(output.rstrip('/'))}.")
