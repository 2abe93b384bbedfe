from typing import Annotated

import typer

from kinlang.cli.options import Sets


def export(
    store: Annotated[
        str, typer.Argument(metavar="STORE", help="A cognate run, a tagged corpus or a TnT model.")
    ],
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="FILE", help="The file to write, or for CLDF a folder.")
    ],
    format: Annotated[
        str | None,
        typer.Option(
            help="tsv, xlsx, edictor, lingpy, cldf, nexus, beast, newick, laws or doubts; conllu or "
            "vertical; tnt. By default, as the suffix says."
        ),
    ] = None,
    sets: Sets = None,
    nfc: Annotated[
        bool, typer.Option("--nfc", help="Normalise a corpus's text, as UD's validator demands.")
    ] = False,
) -> None:
    """Write a store in the format of other tools."""
    from kinlang.jobs.export import export

    export(store, output, format, sets=sets, nfc=nfc)
