from typing import Annotated

import typer

from kinlang.cli.options import Columns, CorpusFormat, Fields, Gold, Sets, column_names, say
from kinlang.io.corpora.options import Reading


def report(
    store: Annotated[
        str, typer.Argument(metavar="STORE", help="A cognate run, a tagged corpus or a tagger.")
    ],
    output: Annotated[str, typer.Option("--output", "-o", metavar="FILE.html", help="The file to write.")],
    gold: Gold = None,
    sets: Sets = None,
    columns: Columns = None,
    format: CorpusFormat = Reading.format,
    fields: Fields = None,
) -> None:
    """Show a store as one HTML file that works offline."""
    import kinlang

    kinlang.report(
        store, output, gold, sets=sets, columns=column_names(columns), format=format, fields=fields
    )
    say(f"Open {output} in a browser.")
