"""Pictures, in the format of the file's suffix."""

from __future__ import annotations

from collections.abc import Mapping
from io import BytesIO
from typing import TYPE_CHECKING, Any

from kinlang.errors import KinlangError
from kinlang.io.files import Location, suffix_of, write_bytes

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PICTURES = (".png", ".svg", ".pdf")

Scores = Mapping[str, Any]


def new_plot(horizontal: str, vertical: str) -> Axes:
    from matplotlib.figure import Figure  # It is slow to import.

    axes = Figure(figsize=(6, 4.5), layout="constrained").subplots()
    axes.set(xlabel=horizontal, ylabel=vertical)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    return axes


def save_plot(axes: Axes, output: Location, legend_at: Any = "lower left") -> None:
    if (suffix := suffix_of(output)) not in PICTURES:
        raise KinlangError(f"cannot draw {output}: a picture is one of {', '.join(PICTURES)}")
    axes.legend(loc=legend_at, frameon=False)
    figure: Any = axes.figure
    figure.savefig(picture := BytesIO(), format=suffix[1:], dpi=150)
    write_bytes(output, picture.getvalue())


def plot_curves(runs: Mapping[str, tuple[Scores, Scores]]) -> Axes:
    """Each run's pairwise scores along its merges, with a star where it stopped."""
    axes = new_plot("Pairwise recall", "Pairwise precision")
    for name, (curve, stop) in runs.items():
        has_pairs = curve["pair_r"] > 0
        (line,) = axes.plot(curve["pair_r"][has_pairs], curve["pair_p"][has_pairs])
        label = f"{name}: F {stop['pair_f']:.3f} where it stops"
        axes.plot(stop["pair_r"], stop["pair_p"], "*", markersize=12, color=line.get_color(), label=label)
    axes.set(xlim=(0, 1), ylim=(0, 1.02))
    return axes
