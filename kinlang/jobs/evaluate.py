"""Score any store against gold labels."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from kinlang.io.cognate_run import KIND as COGNATES
from kinlang.io.corpora.options import Format, Reading
from kinlang.io.files import Location
from kinlang.io.store import Store

if TYPE_CHECKING:
    import pandas as pd


def evaluate(
    store: Location,
    gold: Location | pd.DataFrame | None = None,
    *,
    columns: Mapping[str, str] | None = None,
    format: Format = Reading.format,
    fields: str | None = None,
) -> pd.Series[float] | pd.DataFrame:
    """Score a store against `gold`, or against the labels that came with its own input.

    A cognate run gives a Series of scores; `columns` names the columns of its gold word list.
    A tagger or a tagged corpus gives a DataFrame of accuracies for all, known and unknown words,
    with the commonest confusions in `.attrs["confusions"]`; `format` and `fields` describe its gold corpus.
    """
    import pandas as pd

    scores = score_store(store, gold, columns, Reading(format, fields))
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
    location: Location, gold: Any, columns: Mapping[str, str] | None, reading: Reading
) -> dict[str, Any]:
    store = Store.open(location)
    # Each scorer is imported only if it is needed: the tagger's would cost a cognate run the start of numba.
    if store.record["kind"] == COGNATES:
        from kinlang.jobs.cognates.scores import score_run

        return score_run(store, gold, columns)
    from kinlang.jobs.tagging.scores import score_tags

    return score_tags(store, gold, reading)
