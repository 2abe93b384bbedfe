"""A job's progress bar, shown only on a terminal."""

import sys
from typing import Any, Self


class Progress:
    def __init__(self, steps: int, wanted: bool = True) -> None:
        self._bar = None
        if wanted and sys.stderr.isatty():
            from rich import console, progress

            self._bar = progress.Progress(
                progress.SpinnerColumn(),
                progress.BarColumn(bar_width=20),
                progress.TimeElapsedColumn(),
                progress.TextColumn("{task.description}", markup=False),
                console=console.Console(stderr=True),
                transient=True,
                redirect_stdout=False,
            )
            self._task = self._bar.add_task("Starting", total=steps)

    def show(self, activity: str, done: int, total: int | None = None) -> None:
        if self._bar is not None:
            self._bar.update(self._task, description=activity, completed=done, total=total, refresh=True)

    def __enter__(self) -> Self:
        if self._bar is not None:
            self._bar.start()
        return self

    def __exit__(self, *error: Any) -> None:
        if self._bar is not None:
            self._bar.stop()
