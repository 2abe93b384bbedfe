"""One pass over raw text, for its vocabulary or for a sample of its sentences."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import Any, TypeVar

import numpy as np

from kinlang.errors import KinlangError
from kinlang.io.corpora.files import find_files
from kinlang.io.corpora.options import Reading
from kinlang.io.corpora.passages import Passage, read_passage
from kinlang.io.corpora.shards import Assignment
from kinlang.io.files import Location
from kinlang.jobs.engine.driver import Driver
from kinlang.jobs.reading import Paths, as_paths, plan_corpus, report_skipped
from kinlang.kernels.arrays import Ints, Longs, cut_longer, ranges
from kinlang.kernels.text.strings import Strings, chain, from_list, intern, join, to_list
from kinlang.kernels.transfer.sampling import hash_sentences
from kinlang.taggers.transfer.text import Text

LONGEST_SENTENCE = 128  # tokens; a longer one is sampled in parts

Finding = TypeVar("Finding", "WordCounts", "Excerpt")


@dataclass(frozen=True)
class WordCounts:
    forms: Strings
    counts: Longs
    skipped_bytes: int

    @classmethod
    def of(cls, forms: Strings, counts: Longs | None, skipped_bytes: int) -> "WordCounts":
        words, firsts = intern(forms)
        return cls(join(forms.take(firsts), 1, False), np.bincount(words, counts).astype(int), skipped_bytes)

    def __add__(self, other: "WordCounts") -> "WordCounts":
        forms, counts = chain([self.forms, other.forms]), np.append(self.counts, other.counts)
        return self.of(forms, counts, self.skipped_bytes + other.skipped_bytes)


@dataclass(frozen=True)
class Excerpt:
    """The distinct sentences with the lowest hashes, up to `size` tokens, however the text was sharded."""

    forms: Strings
    sentence_start: Ints
    size: int
    skipped_bytes: int

    @classmethod
    def of(cls, forms: Strings, sentence_start: Ints, size: int, skipped_bytes: int) -> "Excerpt":
        sentence_start = cut_longer(sentence_start, LONGEST_SENTENCE)
        order = np.unique(hash_sentences(forms, sentence_start), return_index=True)[1]
        lengths = np.diff(sentence_start)[order]
        tokens, start = ranges(sentence_start, order[lengths.cumsum() - lengths < size])
        return cls(join(forms.take(tokens), 1, False), start.astype(np.int32), size, skipped_bytes)

    def __add__(self, other: "Excerpt") -> "Excerpt":
        start = np.append(self.sentence_start, self.sentence_start[-1] + other.sentence_start[1:])
        return self.of(
            chain([self.forms, other.forms]), start, self.size, self.skipped_bytes + other.skipped_bytes
        )


def _passages(assignment: Assignment, skip_invalid: bool) -> Iterator[Passage]:
    yield Passage(from_list([]), np.zeros(1, np.int32), [], 0)  # A file may be empty.
    for shard in assignment.shards():
        yield read_passage(shard.pieces, skip_invalid)


def count_words(assignment: Assignment, skip_invalid: bool) -> WordCounts:
    passages = _passages(assignment, skip_invalid)
    return reduce(add, (WordCounts.of(found.forms, None, found.skipped_bytes) for found in passages))


def sample_sentences(assignment: Assignment, choices: tuple[int, bool]) -> Excerpt:
    size, passages = choices[0], _passages(assignment, choices[1])
    return reduce(
        add, (Excerpt.of(found.forms, found.sentence_start, size, found.skipped_bytes) for found in passages)
    )


@dataclass(frozen=True)
class RawText:
    """Any labels in its files are ignored."""

    paths: Paths
    reading: Reading
    output: Location | None

    def plan(self, driver: Driver) -> list[Assignment]:
        files = find_files(as_paths(self.paths), without=[self.output] if self.output else [])
        return plan_corpus(files, self.reading, driver)

    def vocabulary(self, driver: Driver) -> dict[str, int]:
        found = self._survey(count_words, self.reading.skip_invalid, driver)
        return dict(sorted(zip(to_list(found.forms), found.counts.tolist(), strict=True)))

    def sample(self, size: int, driver: Driver) -> Text:
        found = self._survey(sample_sentences, (size, self.reading.skip_invalid), driver)
        tokens, firsts = intern(found.forms)
        return Text(to_list(found.forms.take(firsts)), tokens, found.sentence_start)

    def _survey(self, task: Callable[[Assignment, Any], Finding], shared: Any, driver: Driver) -> Finding:
        found = driver.map_reduce(task, driver.hold(self.plan(driver)), shared)
        report_skipped(found.skipped_bytes)
        if not len(found.forms.start):
            raise KinlangError(f"{as_paths(self.paths)[0]} holds no text")
        return found
