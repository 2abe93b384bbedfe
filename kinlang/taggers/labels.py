"""The labels that a tagger learns, and how a tag divides into fields."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from kinlang.kernels.arrays import Ints

EMPTY = "_"
TAG_COLUMNS = ("upos", "xpos", "feats")
COLUMNS = (*TAG_COLUMNS, "lemma", "suffix")
COMPOUND_FIELDS = ("category", "gender", "number", "person", "case")


class Tag(NamedTuple):
    upos: str = EMPTY
    xpos: str = EMPTY
    feats: str = EMPTY

    @property
    def compound(self) -> list[str]:
        """`NN.n.m.sg.3.o` as its six fields. Any other XPOS, such as `$.`, is one field."""
        fields = self.xpos.rsplit(".", len(COMPOUND_FIELDS))
        return fields if len(fields) > len(COMPOUND_FIELDS) and fields[0] else [self.xpos]

    @property
    def main(self) -> str:
        return self.compound[0] if self.upos == EMPTY else self.upos

    @property
    def fields(self) -> dict[str, str]:
        """The values of a compound tag's fields and of FEATS, by name. Empty ones are left out."""
        features = (feature.partition("=")[::2] for feature in self.feats.split("|"))
        return {
            name: value
            for name, value in (*zip(COMPOUND_FIELDS, self.compound[1:], strict=False), *features)
            if value
        }

    def keeping(self, columns: Iterable[str]) -> "Tag":
        return Tag(**{name: getattr(self, name) for name in columns if name in TAG_COLUMNS})


class Entry(NamedTuple):
    """A word with its labels."""

    form: str
    tag: Tag
    lemma: str = EMPTY
    suffix: str = EMPTY


@dataclass(frozen=True)
class Sample:
    """Labelled sentences, in which each token is the number of an entry."""

    entries: Sequence[Entry]
    tokens: Ints
    sentence_start: Ints


@dataclass(frozen=True)
class Tagset:
    tags: Sequence[Tag]
    columns: Sequence[str]  # those of COLUMNS that the model fills

    @cached_property
    def number(self) -> dict[Tag, int]:
        return {tag: number for number, tag in enumerate(self.tags)}

    @cached_property
    def main_numbers(self) -> Ints:
        return numbered([tag.main for tag in self.tags])


def numbered(values: Iterable[object]) -> Ints:
    """Number the distinct values as they first appear."""
    number: dict[object, int] = {}
    return np.array([number.setdefault(value, len(number)) for value in values], np.int32)
