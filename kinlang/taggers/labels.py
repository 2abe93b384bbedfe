"""The labels that a tagger learns, and how a tag divides into fields."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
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

    @classmethod
    def joined(cls, samples: Sequence["Sample"]) -> "Sample":
        """One after another. The entries are those that occur, each once and in order."""
        entries = sorted({entry for sample in samples for entry in sample.counts})
        number = {entry: at for at, entry in enumerate(entries)}
        tokens = [
            np.array([number.get(entry, -1) for entry in sample.entries], np.int32)[sample.tokens]
            for sample in samples
        ]
        lengths = np.concatenate([[0], *(np.diff(sample.sentence_start) for sample in samples)])
        return cls(entries, np.concatenate([np.zeros(0, np.int32), *tokens]), lengths.cumsum(dtype=np.int32))

    @property
    def counts(self) -> Counter[Entry]:
        counts = Counter[Entry]()
        for entry, count in zip(self.entries, np.bincount(self.tokens).tolist(), strict=False):
            if count:
                counts[entry] += count
        return counts

    def relabelled(self, change: Callable[[Entry], Entry]) -> "Sample":
        return Sample(list(map(change, self.entries)), self.tokens, self.sentence_start)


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


def narrowing(columns: Sequence[str]) -> Callable[[Entry], Entry]:
    """The function that empties an entry's other columns."""
    keeping = cache(lambda tag: tag.keeping(columns))
    has_lemma, has_suffix = "lemma" in columns, "suffix" in columns
    return lambda entry: Entry(
        entry.form,
        keeping(entry.tag),
        entry.lemma if has_lemma else EMPTY,
        entry.suffix if has_suffix else EMPTY,
    )


def numbered(values: Iterable[object]) -> Ints:
    """Number the distinct values as they first appear."""
    number: dict[object, int] = {}
    return np.array([number.setdefault(value, len(number)) for value in values], np.int32)
