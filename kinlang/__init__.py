"""Find cognates and tag corpora of related languages, on a laptop or a Dask cluster."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"

if TYPE_CHECKING:
    from kinlang.errors import KinlangError
    from kinlang.io.stores.cognate_run import open_run
    from kinlang.jobs.cognates.curves import precision_recall
    from kinlang.jobs.cognates.run import cognates
    from kinlang.jobs.corpus.gather import gather
    from kinlang.jobs.corpus.run import corpus
    from kinlang.jobs.demo import demo
    from kinlang.jobs.evaluate import evaluate
    from kinlang.jobs.export import export
    from kinlang.jobs.reconstruction.run import reconstruct
    from kinlang.jobs.report.run import report
    from kinlang.jobs.scaling.run import scale
    from kinlang.jobs.tagging.frames import open_corpus
    from kinlang.jobs.tagging.tag import tag
    from kinlang.jobs.tagging.train import train
    from kinlang.jobs.transfer.run import transfer
    from kinlang.linguistics.simulation import simulate

__all__ = [
    "KinlangError",
    "cognates",
    "corpus",
    "demo",
    "evaluate",
    "export",
    "gather",
    "open_corpus",
    "open_run",
    "precision_recall",
    "reconstruct",
    "report",
    "scale",
    "simulate",
    "tag",
    "train",
    "transfer",
]

# Imported on first use, so that `kinlang --help` does not wait for numba, Dask and zarr.
_HOMES = {
    "KinlangError": "errors",
    "cognates": "jobs.cognates.run",
    "corpus": "jobs.corpus.run",
    "demo": "jobs.demo",
    "evaluate": "jobs.evaluate",
    "export": "jobs.export",
    "gather": "jobs.corpus.gather",
    "open_corpus": "jobs.tagging.frames",
    "open_run": "io.stores.cognate_run",
    "precision_recall": "jobs.cognates.curves",
    "reconstruct": "jobs.reconstruction.run",
    "report": "jobs.report.run",
    "scale": "jobs.scaling.run",
    "simulate": "linguistics.simulation",
    "tag": "jobs.tagging.tag",
    "train": "jobs.tagging.train",
    "transfer": "jobs.transfer.run",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'kinlang' has no attribute {name!r}")
    return getattr(import_module(f"kinlang.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
