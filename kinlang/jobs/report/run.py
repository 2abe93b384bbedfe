"""The report job."""

from __future__ import annotations

import posixpath
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from kinlang.errors import KinlangError
from kinlang.io.corpora.options import Format, Reading
from kinlang.io.files import Location, suffix_of, without_query
from kinlang.io.report.page import write_page
from kinlang.io.stores.cognate_run import KIND as COGNATES
from kinlang.io.stores.cognate_run import CognateRun
from kinlang.io.stores.store import Store
from kinlang.jobs.report.cognates import describe_run

if TYPE_CHECKING:
    import pandas as pd


def report(
    store: Location,
    output: Location,
    gold: Location | pd.DataFrame | None = None,
    *,
    sets: str | None = None,
    columns: Mapping[str, str] | None = None,
    format: Format = Reading.format,
    fields: str | None = None,
    progress: bool = True,
) -> None:
    """Write a cognate run, a tagged corpus or a tagger as one HTML file that works offline.

    `gold`, `columns`, `format` and `fields` are as for `evaluate`. `sets` names a column of a run's word
    list, to show in place of the found sets.
    """
    if suffix_of(output) not in (".html", ".htm"):
        raise KinlangError(f"cannot write a report to {output}: the name must end in .html")
    source, reading = Store.open(store), Reading(format, fields)
    title = posixpath.basename(without_query(source.address).replace("\\", "/")).removesuffix(".zarr")
    if source.record["kind"] == COGNATES:
        write_page(output, "cognates", title, describe_run(CognateRun(source), sets, gold, columns, progress))
        return
    if sets is not None:
        raise KinlangError(f"--sets is for a cognate run, and {store} is not one")
    # Imported only if it is needed, since it would cost a cognate run the start of numba.
    from kinlang.jobs.report.tagging import describe_tagging

    corpus: Any = gold
    write_page(output, "tagging", title, describe_tagging(source, corpus, reading))
