"""How to read a corpus. The command line imports this, so it stays light."""

from dataclasses import dataclass
from typing import Literal

from kinlang.errors import KinlangError, check_choice

Format = Literal["auto", "lines", "text", "wrapped", "documents", "conllu", "vertical", "word_tag", "ssf"]
FIELDS = (
    "form",
    "lemma",
    "upos",
    "xpos",
    "feats",
    "suffix",
    "category",
    "gender",
    "number",
    "person",
    "case",
    "-",
)
LARGEST_SHARD = 1 << 28


@dataclass(frozen=True)
class Reading:
    format: Format = "auto"
    fields: str | None = None  # the columns of a vertical file, divided by commas
    skip_invalid: bool = False
    shard_size: int = 1 << 24  # bytes of uncompressed text

    def __post_init__(self) -> None:
        check_choice("format", self.format, Format)
        if self.fields is not None and (
            "form" not in self.field_names or not set(self.field_names) <= set(FIELDS)
        ):
            raise KinlangError(f"--fields must name a form column, and may use only {', '.join(FIELDS)}")
        if self.fields is not None and self.format not in ("auto", "vertical"):
            raise KinlangError("--fields is for the vertical format")
        if not 1 <= self.shard_size <= LARGEST_SHARD:
            raise KinlangError(f"--shard-size must be from 1 to {LARGEST_SHARD} bytes")

    @property
    def field_names(self) -> tuple[str, ...]:
        return tuple(name.strip().lower() for name in self.fields.split(",")) if self.fields else ()
