"""The options that decide a cognate run's result. The command line imports this, so it stays light."""

from dataclasses import dataclass
from typing import Literal

from kinlang.errors import KinlangError, check_choice

Method = Literal["auto", "parsim", "hk10", "combined"]
Start = Literal["classes", "paper"]


@dataclass(frozen=True)
class Options:
    method: Method = "auto"
    start: Start = "classes"
    iterations: int = 5
    beam: float = 10.0
    candidates: int = 16
    known: str | None = None

    def __post_init__(self) -> None:
        check_choice("method", self.method, Method)
        check_choice("start", self.start, Start)
        if self.known is not None and self.method != "auto":
            raise KinlangError("--known works only with --method auto")
        if self.iterations < 0:
            raise KinlangError("--iterations must be 0 or more")
        if not 0.01 <= self.beam <= 1e6:
            raise KinlangError("--beam must be from 0.01 to 1000000")
        if self.candidates < 1:
            raise KinlangError("--candidates must be at least 1")
