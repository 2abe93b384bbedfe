"""The `kinlang` program."""

import gc
import io
import logging
import os
import signal
import sys
from typing import Annotated

import typer

from kinlang import __version__
from kinlang.cli.cognates import cognates
from kinlang.cli.corpus import corpus
from kinlang.cli.demo import demo
from kinlang.cli.evaluate import evaluate
from kinlang.cli.export import export
from kinlang.cli.gather import gather
from kinlang.cli.options import Command
from kinlang.cli.reconstruct import reconstruct
from kinlang.cli.report import report
from kinlang.cli.scale import scale
from kinlang.cli.tag import tag
from kinlang.cli.train import train
from kinlang.cli.transfer import transfer
from kinlang.errors import KinlangError, log

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
COMMANDS = demo, cognates, reconstruct, train, transfer, tag, corpus, gather, evaluate, report, export, scale
for command in COMMANDS:
    app.command(cls=Command)(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"kinlang {__version__}")
        raise typer.Exit


@app.callback()
def kinlang(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Find cognates and tag corpora of related languages, on a laptop or a Dask cluster."""


class _Notes(logging.Handler):
    """Looks up stderr for each note, since a progress bar replaces it while it runs."""

    def emit(self, record: logging.LogRecord) -> None:
        print("warning: " * (record.levelno >= logging.WARNING) + record.getMessage(), file=sys.stderr)


def main() -> None:
    # No job uses BLAS threads, and starting them takes time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports and word lists make many objects and few cycles.
    gc.set_threshold(1_000_000)
    if isinstance(sys.stdout, io.TextIOWrapper):  # Its encoding may lack the letters of a word.
        sys.stdout.reconfigure(errors="backslashreplace")
    log.setLevel(logging.INFO)
    log.addHandler(_Notes())
    # A batch system's signal then closes the job's cluster and frees its store.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        app(prog_name="kinlang")
    except KinlangError as error:
        sys.exit(f"error: {error}")
    finally:
        gc.freeze()  # Spares the last collection at exit.
