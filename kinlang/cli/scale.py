from typing import Annotated

import typer

from kinlang.cli.options import Cluster, Scheduler, ShardSize, say
from kinlang.errors import KinlangError
from kinlang.io.corpora.options import Reading
from kinlang.jobs.cognates.options import Method, Options

HEADINGS = {
    "speed_up": "speed-up",
    "predicted_seconds": "as predicted",
    "serial_seconds": "serial",
    "map_seconds": "map",
    "reduce_seconds": "reduce",
    "m_step_seconds": "M-step",
    "read_seconds": "reading",
    "moved_mb": "MB moved",
    "worker_peak_mb": "worker MB",
    "scheduler_peak_mb": "scheduler MB",
}


def scale(
    inputs: Annotated[
        list[str],
        typer.Argument(metavar="WORDLIST|CORPUS...", help="Each is one data size. A corpus needs --model."),
    ],
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="DIR", help="The folder for the table and the plots.")
    ] = "kinlang-scale",
    workers: Annotated[str, typer.Option(metavar="N,N", help="The worker counts to run.")] = "1,2",
    sizes: Annotated[
        str, typer.Option(metavar="N,N", help="Run on each input's first N languages, or first N megabytes.")
    ] = "",
    tree: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="The tree. The default is a .nwk file beside each list."),
    ] = None,
    method: Annotated[Method, typer.Option(help="The cognate method.")] = Options.method,
    model: Annotated[
        str | None, typer.Option(metavar="MODEL.zarr", help="Time the tagging job, with this tagger.")
    ] = None,
    shard_size: ShardSize = Reading.shard_size,
    repeats: Annotated[int, typer.Option(help="Take the median of so many runs.")] = 1,
    bandwidth: Annotated[
        float, typer.Option(metavar="GBIT/S", help="The network that the prediction assumes.")
    ] = 10,
    scheduler: Scheduler = None,
    cluster: Cluster = None,
) -> None:
    """Time a job over worker counts and data sizes, and predict larger clusters."""
    import kinlang

    table = kinlang.scale(
        inputs,
        output=output,
        workers=_numbers("workers", workers),
        sizes=_numbers("sizes", sizes),
        tree=tree,
        method=method,
        model=model,
        shard_size=shard_size,
        repeats=repeats,
        bandwidth=bandwidth,
        scheduler=scheduler,
        cluster=cluster,
    )
    say(table.rename(columns=HEADINGS).to_string(index=False, na_rep="", float_format="{:.2f}".format))
    say(f"\nThe table and the plots are in {output}.")


def _numbers(name: str, text: str) -> list[int]:
    cells = text.replace(",", " ").split()
    if not all(cell.isdecimal() and cell[0] != "0" for cell in cells):
        raise KinlangError(f"--{name} takes whole numbers above 0, divided by commas, as in 1,2,4")
    return list(map(int, cells))
