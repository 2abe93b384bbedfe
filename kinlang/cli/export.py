from typing import Annotated

import typer


def export(
    store: Annotated[
        str, typer.Argument(metavar="STORE", help="A cognate run, a tagged corpus or a TnT model.")
    ],
    output: Annotated[str, typer.Option("--output", "-o", metavar="FILE", help="The file to write.")],
    format: Annotated[
        str | None,
        typer.Option(
            help="tsv, newick, laws, doubts, conllu, vertical or tnt. By default, as the suffix says."
        ),
    ] = None,
) -> None:
    """Write a store in the format of other tools."""
    from kinlang.jobs.export import export

    export(store, output, format)
