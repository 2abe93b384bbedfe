from collections.abc import Mapping
from typing import Annotated, Any

import typer

from kinlang.cli.options import Cluster, Columns, Overwrite, Scheduler, Workers, column_names, say
from kinlang.jobs.cognates.options import Method, Options, Start
from kinlang.jobs.engine.launch import Launch

SHOWN_DOUBTS = 10

LeftOut = Annotated[list[str] | None, typer.Option(metavar="NAME...", help="Leave these out.")]


def cognates(
    wordlist: Annotated[
        str, typer.Argument(metavar="WORDLIST", help="A TSV, CSV or Excel file, or a CLDF Wordlist's folder.")
    ],
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="RUN.zarr", help="The store to write, or to resume.")
    ],
    tree: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="A Newick or Nexus tree. Without it, one is built from the words."),
    ] = None,
    method: Annotated[
        Method, typer.Option(help="auto is the most accurate. The others are Hall and Klein's.")
    ] = Options.method,
    known: Annotated[
        str | None,
        typer.Option(
            metavar="COLUMN", help="Keep this column's sets, learn from them, and place the other words."
        ),
    ] = None,
    clade: Annotated[
        str | None,
        typer.Option(metavar="LABEL", help="Take only this clade of the tree: a label, a glottocode or A,B."),
    ] = None,
    languages: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME...", help="Take only these: names, IDs, glottocodes, 'Proto*' or @FILE."),
    ] = None,
    without_languages: LeftOut = None,
    concepts: Annotated[list[str] | None, typer.Option(metavar="NAME...", help="Take only these.")] = None,
    without_concepts: LeftOut = None,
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
    cluster: Cluster = None,
    overwrite: Overwrite = False,
) -> None:
    """Find the cognate sets of a word list."""
    from kinlang.io.wordlists.reading import read_wordlist
    from kinlang.io.wordlists.selection import Selection
    from kinlang.jobs.cognates.run import find_cognates, prepare

    options = Options(method, start, iterations, beam, candidates, known)
    selection = Selection(clade, languages, without_languages, concepts, without_concepts)
    prepared = prepare(
        read_wordlist(wordlist, column_names(columns), encoding, sheet), tree, options, selection
    )
    run, words = (
        find_cognates(prepared, output, Launch(workers, scheduler, cluster), overwrite),
        prepared.wordlist,
    )
    say(
        f"{output}: {run.store.read('sets/id').max():,} cognate sets in {len(words.lines):,} words "
        f"of {len(set(words.doculects)):,} doculects and {len(set(words.concepts)):,} concepts"
    )
    if known is not None:
        say(_doubts(dict(run.doubt_columns()), output))


def _doubts(doubts: Mapping[str, Any], store: str) -> str:
    lines = [f"The model doubts {len(doubts['row']):,} of the known judgments."]
    names = "doculect", "concept", "segments", "set", "rival_set", "rival_segments"
    for doculect, concept, word, own, rival, example in zip(
        *(doubts[n][:SHOWN_DOUBTS] for n in names), strict=True
    ):
        better = f"set {rival}, with {example.replace(' ', '')}" if rival else "no set"
        lines.append(
            f"  {doculect} {word.replace(' ', '')} '{concept}' is in set {own}, but best fits {better}"
        )
    if len(doubts["row"]) > SHOWN_DOUBTS:
        lines.append(f"For all of them: kinlang export {store} --format doubts -o doubts.tsv")
    return "\n".join(lines)
