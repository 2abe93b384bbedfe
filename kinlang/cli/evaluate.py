import json
from collections.abc import Mapping
from typing import Annotated

import typer

from kinlang.cli.options import Columns, column_names


def evaluate(
    store: Annotated[str, typer.Argument(metavar="STORE", help="A finished run.")],
    gold: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="A word list with expert sets. The default is the run's own."),
    ] = None,
    columns: Columns = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one line of JSON.")] = False,
) -> None:
    """Score a run against expert judgments."""
    from kinlang.jobs.evaluate import score_run

    scores = score_run(store, gold, column_names(columns))
    print(
        json.dumps({name: round(value, 4) for name, value in scores.items()})
        if as_json
        else score_table(scores)
    )


def score_table(scores: Mapping[str, float]) -> str:
    lines = [f"{'':9}{'precision':>10}{'recall':>8}{'F':>8}"]
    for title, name in ("B-cubed", "bcubed"), ("pairwise", "pair"):
        lines.append(
            f"{title:9}{scores[f'{name}_p']:10.3f}{scores[f'{name}_r']:8.3f}{scores[f'{name}_f']:8.3f}"
        )
    return "\n".join(
        [*lines, f"{'purity':9}{scores['purity']:10.3f}", f"on {scores['words']:,.0f} judged words"]
    )
