from typing import Annotated

import typer

from kinlang.cli.options import Columns, Overwrite, Scheduler, Workers, column_names
from kinlang.jobs.cognates.options import Method, Options, Start


def cognates(
    wordlist: Annotated[
        str, typer.Argument(metavar="WORDLIST", help="A TSV, CSV or Excel file, or a CLDF Wordlist.")
    ],
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="RUN.zarr", help="The store to write, or to resume.")
    ],
    tree: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="A Newick or Nexus tree. Without it, one is built from the words."),
    ] = None,
    method: Annotated[
        Method, typer.Option(help="auto is the most accurate method there is.")
    ] = Options.method,
    start: Annotated[
        Start, typer.Option(help="Start EM from sound classes, or from Hall and Klein's values.")
    ] = Options.start,
    iterations: Annotated[int, typer.Option(help="EM iterations.")] = Options.iterations,
    beam: Annotated[
        float, typer.Option(help="Drop an ancestor's words that are e^BEAM times less likely than its best.")
    ] = Options.beam,
    candidates: Annotated[
        int, typer.Option(help="The most words kept for an ancestor.")
    ] = Options.candidates,
    columns: Columns = None,
    encoding: Annotated[str, typer.Option(help="The word list's text encoding.")] = "utf-8",
    sheet: Annotated[
        str | None, typer.Option(metavar="NAME", help="The sheet of a workbook to read.")
    ] = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
) -> None:
    """Find the cognate sets of a word list."""
    from kinlang.io.wordlist import read_wordlist
    from kinlang.jobs.cognates.run import find_cognates

    options = Options(method, start, iterations, beam, candidates)
    words = read_wordlist(wordlist, column_names(columns), encoding, sheet)
    run = find_cognates(
        words, tree, output, options, workers=workers, scheduler=scheduler, overwrite=overwrite
    )
    print(
        f"{output}: {run.store.read('sets/id').max():,} cognate sets in {len(words.lines):,} words "
        f"of {len(set(words.doculects)):,} doculects and {len(set(words.concepts)):,} concepts"
    )
