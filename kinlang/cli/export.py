from typing import Annotated

import typer


def export(
    store: Annotated[str, typer.Argument(metavar="STORE", help="A finished run.")],
    output: Annotated[str, typer.Option("--output", "-o", metavar="FILE", help="The file to write.")],
    format: Annotated[
        str | None, typer.Option(help="tsv or newick. The default follows the file's suffix.")
    ] = None,
) -> None:
    """Write a run's word list with its sets, or its tree."""
    from kinlang.jobs.export import export

    export(store, output, format)
