from typing import Annotated

import typer

from kinlang.cli.options import say
from kinlang.io.web.options import DELAY, HITS, LARGEST_PAGE, QUERIES, TIMEOUT, WORDS


def gather(
    frequencies: Annotated[
        str, typer.Argument(metavar="FREQUENCIES", help="A frequency list, as `kinlang corpus` writes it.")
    ],
    search: Annotated[str, typer.Option(metavar="URL", help="A SearXNG service that you may use.")],
    output: Annotated[str, typer.Option("--output", "-o", metavar="PAGES", help="A folder for WARC files.")],
    queries: Annotated[int, typer.Option(help="How many queries to send.")] = QUERIES,
    words: Annotated[int, typer.Option(help="Words in a query.")] = WORDS,
    hits: Annotated[int, typer.Option(help="The most hits to download for a query.")] = HITS,
    delay: Annotated[
        float, typer.Option(metavar="SECONDS", help="Between two requests to one host.")
    ] = DELAY,
    timeout: Annotated[float, typer.Option(metavar="SECONDS", help="For a whole request.")] = TIMEOUT,
    max_size: Annotated[int, typer.Option(metavar="BYTES", help="Skip larger pages.")] = LARGEST_PAGE,
    allow_private: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NETWORK...", help="Let hits lead to these private addresses, such as 10.1.0.0/16."
        ),
    ] = None,
) -> None:
    """Find and download web pages in a language. The same command resumes an unfinished job."""
    import kinlang

    counts = kinlang.gather(
        frequencies,
        output,
        search=search,
        queries=queries,
        words=words,
        hits=hits,
        delay=delay,
        timeout=timeout,
        max_size=max_size,
        allow_private=allow_private or (),
    )
    say(f"{counts.to_string()}\n\nThe pages are in {output}, which `kinlang corpus` reads.")
