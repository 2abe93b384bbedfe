"""Score any store against gold labels."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from kinlang.errors import KinlangError
from kinlang.io.corpora.options import Format, Reading
from kinlang.io.files import Location
from kinlang.io.stores.cognate_run import KIND as COGNATES
from kinlang.io.stores.cognate_run import CognateRun
from kinlang.io.stores.store import Store
from kinlang.jobs.cognates.curves import write_curve
from kinlang.jobs.cognates.scores import read_gold

if TYPE_CHECKING:
    import pandas as pd


def evaluate(
    store: Location,
    gold: Location | pd.DataFrame | None = None,
    *,
    curve: Location | None = None,
    columns: Mapping[str, str] | None = None,
    format: Format = Reading.format,
    fields: str | None = None,
) -> pd.Series[float] | pd.DataFrame:
    """Score a store against `gold`, or against the labels that came with its own input.

    A cognate run gives a Series of scores; `columns` names the columns of its gold word list.
    `curve` is a file for its precision-recall curve, and adds the scores at the curve's best point.
    A tagger or a tagged corpus gives a DataFrame of accuracies for all, known and unknown words,
    with the commonest confusions in `.attrs["confusions"]`; `format` and `fields` describe its gold corpus.
    """
    import pandas as pd

    scores = score_store(store, gold, columns, Reading(format, fields), curve)
    if "confusions" not in scores:
        return pd.Series(scores)
    groups = {
        "all": {name: scores[name] for name in scores["known"]},
        "known": scores["known"],
        "unknown": scores["unknown"],
    }
    table = pd.DataFrame(groups, dtype=float)
    table.attrs["confusions"] = scores["confusions"]
    return table


def score_store(
    location: Location, gold: Any, columns: Mapping[str, str] | None, reading: Reading, curve: Location | None
) -> dict[str, Any]:
    store = Store.open(location)
    if store.record["kind"] == COGNATES:
        run = CognateRun(store)
        judged = read_gold(run, gold, columns)
        scores = judged.score(store.read("sets/id"))
        return scores if curve is None else scores | write_curve(run, judged, scores, curve)
    if curve is not None:
        raise KinlangError(f"--curve is for a cognate run, and {location} is not one")
    # Imported only if it is needed, since it would cost a cognate run the start of numba.
    from kinlang.jobs.tagging.scores import score_tags

    return score_tags(store, gold, reading)
