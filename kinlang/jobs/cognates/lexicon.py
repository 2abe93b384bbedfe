"""A word list as numbers, cut into batches of concepts. Expert judgments never get this far."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from kinlang.errors import KinlangError, log, raise_problems, some_of
from kinlang.io.wordlists.wordlist import WordList
from kinlang.kernels.arrays import Ints, Longs, Words, ranges
from kinlang.kernels.pairs.traits import find_traits
from kinlang.kernels.parsim.inference import Concept
from kinlang.linguistics.sounds import is_known, sound_kinds, sounds_of
from kinlang.linguistics.tree import Tree

LONGEST_WORD = 100
MOST_WORDS_PER_CONCEPT = 10_000
MOST_DOCULECTS = 5_000
MOST_SOUNDS = 500
LEAST_BATCH_COST = 4_000  # about 25 ms of an E-step


@dataclass(frozen=True)
class Batch:
    """Some concepts. An entry is one word of one doculect; a word may have many entries."""

    words: Words
    first_word: Longs  # (concepts + 1,)
    first_entry: Longs  # (concepts + 1,)
    entry_doculect: Ints
    entry_word: Ints  # counted from its concept's first word
    entry_number: Longs  # in the whole lexicon

    def __iter__(self) -> Iterator[Concept]:
        words, entries = self.first_word.tolist(), self.first_entry.tolist()
        for k in range(len(words) - 1):
            own = slice(entries[k], entries[k + 1])
            start = self.words.start[words[k] : words[k + 1] + 1]
            yield Concept(Words(self.words.sounds, start), self.entry_doculect[own], self.entry_word[own])

    def select(self, concepts: Sequence[int]) -> "Batch":
        words, first_word = ranges(self.first_word, concepts)
        entries, first_entry = ranges(self.first_entry, concepts)
        return Batch(
            self.words.take(words),
            first_word,
            first_entry,
            self.entry_doculect[entries],
            self.entry_word[entries],
            self.entry_number[entries],
        )

    def dealt(self, plan: Callable[[Sequence[float], float], list[list[int]]]) -> list["Batch"]:
        """Smaller batches of like cost, by a driver's `plan`."""
        return [self.select(chosen) for chosen in plan(self.costs(), LEAST_BATCH_COST)]

    def word_of_entry(self) -> Longs:
        return np.repeat(self.first_word[:-1], np.diff(self.first_entry)) + self.entry_word

    def entry_words(self) -> Words:
        return self.words.take(self.word_of_entry())

    def costs(self) -> list[float]:
        """Scoring all pairs grows with the square of the words, and the rest with the entries."""
        words, entries = np.diff(self.first_word), np.diff(self.first_entry)
        return list((words**2 / 500 + entries).tolist())


@dataclass(frozen=True)
class Lexicon:
    """All is sorted, so the order of the input's rows cannot matter."""

    alphabet: list[str]
    doculects: list[str]
    concepts: Batch
    row_entry: Longs  # -1 for a row with no sounds
    row_doculect: Longs

    @cached_property
    def entry_words(self) -> Words:
        return self.concepts.entry_words()

    @cached_property
    def traits(self) -> NDArray[np.int8]:
        """Of each sound of `entry_words`."""
        return find_traits(self.entry_words, self.concepts.entry_doculect, sound_kinds(self.alphabet))

    def leaves_in(self, tree: Tree) -> Ints:
        leaves = tree.leaves()
        return np.array([leaves[name] for name in self.doculects], np.int32)

    def speaking_rows(self, known: Longs) -> Longs:
        """For each entry its first row, or if any has a known set, the first of the lowest-numbered."""
        rows = np.lexsort((known, known < 0, self.row_entry))
        return rows[np.diff(self.row_entry[rows], prepend=-1) > 0]


def _numbered(names: Sequence[str]) -> tuple[Longs, list[str]]:
    number = {name: at for at, name in enumerate(sorted(set(names)))}
    return np.fromiter(map(number.__getitem__, names), np.int64, len(names)), list(number)


def encode(wordlist: WordList, warn: bool = True) -> Lexicon:
    spoken = list(map(cache(sounds_of), wordlist.segments))
    distinct = sorted(sorted(set(spoken) - {""}), key=len)
    _check_words(wordlist, spoken, distinct)
    letters, sounds = np.unique(
        np.frombuffer("".join(distinct).encode("utf-32-le"), np.uint32), return_inverse=True
    )
    alphabet = list(map(chr, letters.tolist()))
    start = np.concatenate([[0], np.cumsum(list(map(len, distinct)))])
    vocabulary = Words(sounds.astype(np.int32), start.astype(np.int32))

    number = {word: at for at, word in enumerate(distinct)} | {"": -1}
    word = np.array(list(map(number.__getitem__, spoken)))
    doculect, doculects = _numbered(wordlist.doculects)
    concept, concepts = _numbered(wordlist.concepts)
    rows = np.flatnonzero(word >= 0)
    shape = len(concepts), len(doculects), len(distinct)
    keys, entry = np.unique(
        np.ravel_multi_index((concept[rows], doculect[rows], word[rows]), shape), return_inverse=True
    )
    row_entry = np.full(len(word), -1)
    row_entry[rows] = entry

    concept, entry_doculect, word = np.unravel_index(keys, shape)
    word_keys, entry_word = np.unique(concept * len(distinct) + word, return_inverse=True)
    attested, first_entry, sizes = np.unique(concept, return_index=True, return_counts=True)
    first_word = np.searchsorted(word_keys, attested * len(distinct))
    _check_sizes(wordlist.source, alphabet, doculects, concepts[attested[sizes.argmax()]], sizes.max())
    if warn:
        _report_oddities(wordlist, spoken, alphabet)
    batch = Batch(
        words=vocabulary.take(word_keys % len(distinct)),
        first_word=np.append(first_word, len(word_keys)),
        first_entry=np.append(first_entry, len(keys)),
        entry_doculect=entry_doculect.astype(np.int32),
        entry_word=(entry_word - np.repeat(first_word, sizes)).astype(np.int32),
        entry_number=np.arange(len(keys)),
    )
    return Lexicon(alphabet, doculects, batch, row_entry, doculect)


def _check_words(wordlist: WordList, spoken: Sequence[str], distinct: Sequence[str]) -> None:
    if not distinct:
        raise KinlangError(f"{wordlist.source}: no form has any sounds")
    rows = list(zip(wordlist.lines, spoken, strict=True))
    if len(distinct[-1]) > LONGEST_WORD:
        too_long = [(line, len(word)) for line, word in rows if len(word) > LONGEST_WORD]
        raise_problems(
            wordlist.source,
            [
                (line, f"the form has {size:,} sounds, and the limit is {LONGEST_WORD}")
                for line, size in too_long
            ],
        )


def _check_sizes(source: str, alphabet: list[str], doculects: list[str], concept: str, words: int) -> None:
    for size, limit, what in (
        (len(alphabet), MOST_SOUNDS, "different letters in its forms"),
        (len(doculects), MOST_DOCULECTS, "doculects"),
        (words, MOST_WORDS_PER_CONCEPT, f"words for the concept {concept!r}"),
    ):
        if size > limit:
            raise KinlangError(f"{source} has {size:,} {what}, and the limit is {limit:,}")


def _report_oddities(wordlist: WordList, spoken: Sequence[str], alphabet: list[str]) -> None:
    if silent := [line for line, word in zip(wordlist.lines, spoken, strict=True) if not word]:
        log.warning(
            "%s: forms with no sounds, each left in a set of its own: %d (lines %s)",
            wordlist.source, len(silent), some_of(silent),
        )  # fmt: skip
    if unknown := [letter for letter in alphabet if not is_known(letter)]:
        log.warning(
            "%s: symbols with no sound class, whose changes are learned from the list alone: %d (%s)",
            wordlist.source, len(unknown), some_of(unknown),
        )  # fmt: skip
