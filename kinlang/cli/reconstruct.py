from typing import Annotated

import typer

from kinlang.cli.options import Cluster, Scheduler, Sets, Workers, say
from kinlang.jobs.engine.launch import Launch
from kinlang.jobs.reconstruction.options import ITERATIONS


def reconstruct(
    run: Annotated[str, typer.Argument(metavar="RUN.zarr", help="A cognate run, which gains the result.")],
    node: Annotated[
        str | None,
        typer.Option(
            metavar="LABEL",
            help="The ancestor for PROTOFORM, if not the root: its label, or two doculects as A,B.",
        ),
    ] = None,
    sets: Sets = None,
    iterations: Annotated[int, typer.Option(help="EM iterations.")] = ITERATIONS,
    workers: Workers = None,
    scheduler: Scheduler = None,
    cluster: Cluster = None,
) -> None:
    """Reconstruct ancestral words, alignments and sound laws."""
    from kinlang.jobs.reconstruction.run import reconstruct_run

    result = reconstruct_run(
        run, node, sets, iterations, Launch(workers, scheduler, cluster)
    ).reconstruction()
    forms, laws = (result.array(name).size for name in ("ancestors/set", "laws/node"))
    say(f"{run}: {forms:,} ancestral words and {laws:,} sound laws. `kinlang export` now adds PROTOFORM.")
