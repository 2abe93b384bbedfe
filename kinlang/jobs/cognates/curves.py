"""Precision against recall, at every point where the merging could have stopped."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from kinlang.io.exports.tsv import write_tsv
from kinlang.io.files import Location, suffix_of
from kinlang.io.plots import plot_curves, save_plot
from kinlang.io.stores.cognate_run import CognateRun, open_run
from kinlang.jobs.cognates.scores import Gold, read_gold
from kinlang.kernels.merges import Merges

if TYPE_CHECKING:
    import pandas as pd

POINTS = 100


def precision_recall(
    run: Location, gold: Location | pd.DataFrame | None = None, *, columns: Mapping[str, str] | None = None
) -> pd.DataFrame:
    """The scores of `evaluate` along the merge order, from the first merge to the last, by `cut`."""
    import pandas as pd

    opened = open_run(run)
    return pd.DataFrame(trace_curve(opened, read_gold(opened, gold, columns)))


def trace_curve(run: CognateRun, gold: Gold) -> dict[str, Any]:
    merges = Merges._make(run.store.read(f"merges/{name}") for name in Merges._fields)
    levels, words = np.sort(merges.level[np.isfinite(merges.level)]), run.store.array("sets/id").size
    cuts = [np.inf, *np.unique(levels[:: len(levels) // POINTS + 1])[::-1].tolist()]
    points = [{"cut": cut} | gold.score(merges.heads(words, cut)) for cut in cuts]
    return {name: np.array([point[name] for point in points]) for name in points[0]}


def write_curve(run: CognateRun, gold: Gold, stop: Mapping[str, float], output: Location) -> dict[str, float]:
    """Write a picture or a table, and return the scores at the best point, as the paper reports them."""
    curve = trace_curve(run, gold)
    if suffix_of(output) == ".tsv":
        write_tsv(output, list(curve.items()))
    else:
        save_plot(plot_curves({run.store.record["options"]["method"]: (curve, stop)}), output)
    best = curve["pair_f"].argmax()
    return {
        f"best_{name}": float(values[best]) for name, values in curve.items() if name not in ("cut", "words")
    }
