"""Where a job's tasks are to run. The command line imports this, so it stays light."""

from dataclasses import dataclass
from typing import Any

from kinlang.errors import KinlangError


@dataclass(frozen=True)
class Launch:
    """With none of the three, tasks go to the current `distributed.Client`, or else to local threads."""

    workers: int | None = None
    scheduler: str | None = None
    cluster: Any = None  # a class's name, a file that describes a cluster, or the same as a mapping

    def __post_init__(self) -> None:
        for name in "workers", "cluster":
            if getattr(self, name) is not None and self.scheduler is not None:
                raise KinlangError(f"give --{name} or --scheduler, not both")
        if self.workers is not None and self.workers < 1:
            raise KinlangError("--workers must be at least 1")
