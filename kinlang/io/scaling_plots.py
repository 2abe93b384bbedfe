"""The plots of a scaling experiment's table."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from kinlang.io.files import Location
from kinlang.io.plots import new_plot, save_plot

if TYPE_CHECKING:
    import pandas as pd

BY_WORKERS = {
    "time": ("seconds", "Wall time, s"),
    "speed-up": ("speed_up", "Speed-up"),
    "memory": ("worker_peak_mb", "Peak memory of a worker, MB"),
    "moved": ("moved_mb", "Data moved, MB"),
}
PHASES = {"map": "map_seconds", "reduce": "reduce_seconds", "M-step": "m_step_seconds"}


def draw_scaling(table: pd.DataFrame, folder: Location) -> None:
    unit = table.columns[1]
    series = {f"{size:,} {unit}": rows for (_, size), rows in table.groupby(["input", unit], sort=False)}
    for name, (column, title) in BY_WORKERS.items():
        axes = new_plot("Workers", title)
        for label, rows in series.items():
            measured, known = rows[rows["basis"] == "measured"], rows.dropna(subset=column)
            (line,) = axes.plot(measured["workers"], measured[column], "o-", label=label)
            axes.plot(known["workers"], known[column], ":", color=line.get_color())
        if len(known) > len(measured):
            axes.plot([], [], ":", color="grey", label="predicted")
        axes.set_xscale("log", base=2)
        axes.set_xticks(known["workers"], map(str, known["workers"]))
        axes.set_yscale("log") if name == "time" else axes.set_ylim(bottom=0)
        save_plot(axes, f"{folder}/{name}.png", "best")

    runs: Any = table[table["basis"] == "measured"]
    parts = {
        name: runs[column] / (1 if name == "M-step" else runs["workers"]) for name, column in PHASES.items()
    }
    parts["other serial work"] = runs["serial_seconds"] - runs["m_step_seconds"]
    parts["waiting"] = (runs["seconds"] - sum(parts.values())).clip(lower=0)
    axes, left = new_plot("Share of the wall time", f"{unit.capitalize()} on workers"), 0
    for name, seconds in parts.items():
        share = seconds / sum(parts.values())
        axes.barh(range(len(runs)), share, left=left, label=name)
        left += share
    axes.set_yticks(range(len(runs)), map("{:,} on {}".format, runs[unit], runs["workers"]))
    save_plot(axes, f"{folder}/phases.png", (1.02, 0.6))
