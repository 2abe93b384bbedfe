from typing import Annotated

import typer

from kinlang.cli.options import (
    Cluster,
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
from kinlang.io.corpora.options import Format, Reading
from kinlang.jobs.transfer.options import Device, Method, Options


def transfer(
    corpus: Annotated[
        list[str], typer.Argument(metavar="TAGGED...", help="The related language's tagged corpus.")
    ],
    output: ModelOutput,
    text: Annotated[
        list[str] | None, typer.Option(metavar="RAW...", help="Raw text of the language to tag.")
    ] = None,
    method: Annotated[
        Method,
        typer.Option(
            help="auto needs only --text. encoder is the most accurate, and needs an extra and a download. "
            "The others are Reddy and Sharoff's Models 1 to 4."
        ),
    ] = Options.method,
    source_text: Annotated[
        list[str] | None,
        typer.Option(metavar="RAW...", help="Raw text of the related language, to tag and count as well."),
    ] = None,
    analyses: Annotated[
        str | None, typer.Option(metavar="FILE", help="Target words with their analyses, or a UniMorph file.")
    ] = None,
    lexicon: Annotated[
        str | None, typer.Option(metavar="FILE", help="Target words with their possible tags.")
    ] = None,
    tagged: Annotated[
        list[str] | None, typer.Option(metavar="TAGGED...", help="Tagged text of the target language.")
    ] = None,
    learn: Learn = None,
    budget: Annotated[
        int, typer.Option(metavar="WORDS", help="How much of the raw text auto and encoder label.")
    ] = Options.budget,
    encoder: Annotated[
        str, typer.Option(metavar="NAME", help="The encoder's name on the Hugging Face hub, or its folder.")
    ] = Options.encoder,
    layer: Annotated[
        int | None, typer.Option(metavar="N", help="The encoder's layer. The default is two thirds up.")
    ] = None,
    quantise: Annotated[
        bool, typer.Option("--quantise", help="Run the encoder in 8 bits, on the CPU.")
    ] = False,
    device: Annotated[
        Device, typer.Option(help="Where the encoder runs. auto prefers a GPU.")
    ] = Options.device,
    format: Annotated[Format, typer.Option(help="The format of the tagged corpora.")] = Reading.format,
    fields: Fields = None,
    text_format: Annotated[Format, typer.Option(help="The format of the raw texts.")] = Reading.format,
    skip_invalid: SkipInvalid = False,
    shard_size: ShardSize = Reading.shard_size,
    workers: Workers = None,
    scheduler: Scheduler = None,
    cluster: Cluster = None,
    overwrite: Overwrite = False,
) -> None:
    """Build a tagger for a language from a related language's tagged corpus."""
    import kinlang

    tagger = kinlang.transfer(
        corpus,
        text,
        output=output,
        method=method,
        source_text=source_text,
        analyses=analyses,
        lexicon=lexicon,
        tagged=tagged,
        learn=learn,
        budget=budget,
        encoder=encoder,
        layer=layer,
        quantise=quantise,
        device=device,
        format=format,
        fields=fields,
        text_format=text_format,
        skip_invalid=skip_invalid,
        shard_size=shard_size,
        workers=workers,
        scheduler=scheduler,
        cluster=cluster,
        overwrite=overwrite,
    )
    tags, words = len(tagger.tagset.tags), tagger.lexicon.word.max() + 1
    say(f"{output}: {tags:,} tags and {words:,} different words; fills {', '.join(tagger.tagset.columns)}")
