import json
from collections.abc import Mapping
from typing import Annotated, Any

import typer

from kinlang.cli.options import Columns, CorpusFormat, Fields, Gold, column_names
from kinlang.io.corpora.options import Reading


def evaluate(
    store: Annotated[
        str, typer.Argument(metavar="STORE", help="A cognate run, a tagger or a tagged corpus.")
    ],
    gold: Gold = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one line of JSON.")] = False,
    curve: Annotated[
        str | None,
        typer.Option(
            metavar="FILE", help="Draw a cognate run's precision against recall: .png, .svg, .pdf or .tsv."
        ),
    ] = None,
    columns: Columns = None,
    format: CorpusFormat = Reading.format,
    fields: Fields = None,
) -> None:
    """Score a store against expert labels."""
    from kinlang.jobs.evaluate import score_store

    scores = score_store(store, gold, column_names(columns), Reading(format, fields), curve)
    if as_json:
        print(json.dumps(_rounded(scores)))
    else:
        print(tag_table(scores) if "confusions" in scores else cognate_table(scores))


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _rounded(item) for name, item in value.items()}
    return round(value, 4) if isinstance(value, float) else value


def cognate_table(scores: Mapping[Any, Any]) -> str:
    lines = [f"{'':9}{'precision':>10}{'recall':>8}{'F':>8}"]
    for title, name in ("B-cubed", "bcubed"), ("pairwise", "pair"):
        lines.append(
            f"{title:9}{scores[f'{name}_p']:10.3f}{scores[f'{name}_r']:8.3f}{scores[f'{name}_f']:8.3f}"
        )
    lines += [f"{'purity':9}{scores['purity']:10.3f}", f"on {scores['words']:,.0f} judged words"]
    if "best_pair_f" in scores:
        lines.append(f"Stopped where the expert would choose, pairwise F is {scores['best_pair_f']:.3f}.")
    return "\n".join(lines)


def tag_table(scores: Mapping[str, Any]) -> str:
    lines = [f"{'':12}{'all':>12}{'known':>12}{'unknown':>12}"]
    for name in scores["known"]:
        values = (group[name] for group in (scores, scores["known"], scores["unknown"]))
        cells = (
            "-" if value is None else f"{value:,}" if name == "tokens" else f"{value:.1%}" for value in values
        )
        lines.append(f"{name:12}" + "".join(f"{cell:>12}" for cell in cells))
    if scores["confusions"]:
        lines += ["", "The commonest confusions:"]
        lines += [
            f"{row['count']:8,}  {row['gold']} tagged as {row['found']}" for row in scores["confusions"]
        ]
    return "\n".join(lines)
