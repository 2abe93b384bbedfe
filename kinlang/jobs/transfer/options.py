"""The choices of `kinlang transfer`. The command line imports this, so it stays light."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal

from kinlang.errors import KinlangError, check_choice

Method = Literal["auto", "neighbours", "morphology", "lexicon", "corpus", "encoder"]
Device = Literal["auto", "cpu", "cuda", "mps"]

LARGEST_BUDGET = 5_000_000
# The input that each method needs, and the others that it can use.
INPUTS = {
    "auto": ("text", {"source_text", "analyses", "lexicon", "tagged"}),
    "neighbours": ("text", {"source_text"}),
    "morphology": ("analyses", {"text", "source_text"}),
    "lexicon": ("lexicon", {"text", "source_text"}),
    "corpus": ("tagged", {"text", "source_text"}),
    "encoder": ("text", {"analyses", "lexicon", "tagged"}),
}


@dataclass(frozen=True)
class Options:
    method: Method = "auto"
    budget: int = 300_000  # words of raw text to label
    encoder: str = "FacebookAI/xlm-roberta-base"
    layer: int | None = None
    quantise: bool = False
    device: Device = "auto"

    def __post_init__(self) -> None:
        check_choice("method", self.method, Method)
        check_choice("device", self.device, Device)
        if not 1 <= self.budget <= LARGEST_BUDGET:
            raise KinlangError(f"--budget must be from 1 to {LARGEST_BUDGET:,} words")
        for name in "encoder", "layer", "quantise", "device":
            if self.method != "encoder" and getattr(self, name) != getattr(Options, name):
                raise KinlangError(f"--{name} is for --method encoder")
        if self.quantise and self.device not in ("auto", "cpu"):
            raise KinlangError("--quantise is for the CPU")

    def check_inputs(self, given: Collection[str]) -> None:
        needed, usable = INPUTS[self.method]
        if needed not in given:
            raise KinlangError(f"--method {self.method} needs --{needed}")
        for name in sorted(set(given) - usable - {needed}):
            users = [method for method, (first, rest) in INPUTS.items() if name in {first, *rest}]
            option = name.replace("_", "-")
            raise KinlangError(
                f"--method {self.method} cannot use --{option}. These can: {', '.join(users)}."
            )

    @property
    def deciding(self) -> dict[str, Any]:
        """Those that decide the result."""
        names = {"auto": ["budget"], "encoder": ["budget", "encoder", "layer", "quantise"]}
        return {name: getattr(self, name) for name in ["method", *names.get(self.method, [])]}
