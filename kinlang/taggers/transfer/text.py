"""Sentences of either language, and what can be said of a word without knowing its language."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np
import regex

from kinlang.kernels.arrays import Doubles, Ints, Longs, ranges
from kinlang.kernels.text.strings import number_pairs
from kinlang.linguistics.scripts import NUMBER, is_wx, romanise
from kinlang.taggers.labels import Entry, Sample, Tag, numbered

_STOP = regex.compile(r"[\p{Sentence_Terminal}|…]+")


class Kind(IntEnum):
    WORD = 0
    NUMBER = 1
    MIXED = 2  # digits and letters
    STOP = 3
    PAUSE = 4
    SYMBOL = 5


def kind_of(form: str, spelling: str) -> Kind:
    if not spelling:
        return Kind.STOP if _STOP.fullmatch(form) else Kind.PAUSE if form in ",;:" else Kind.SYMBOL
    return Kind.WORD if NUMBER not in spelling else Kind.NUMBER if spelling == NUMBER else Kind.MIXED


def spell(forms: Sequence[str]) -> list[str]:
    """The words of one language in Latin letters."""
    return romanise(forms, is_wx(forms))


def ranks(counts: Doubles | Longs) -> Doubles:
    """Each word's place in the frequency list. Equal words share the middle of their places."""
    ordered = np.sort(-counts)
    return (np.searchsorted(ordered, -counts, "left") + np.searchsorted(ordered, -counts, "right")) / 2


@dataclass(frozen=True)
class Text:
    forms: Sequence[str]  # distinct; some may have no token
    tokens: Ints
    sentence_start: Ints

    @classmethod
    def of(cls, sample: Sample) -> "Text":
        forms = [entry.form for entry in sample.entries]
        return cls(list(dict.fromkeys(forms)), numbered(forms)[sample.tokens], sample.sentence_start)

    @cached_property
    def spellings(self) -> list[str]:
        return spell(self.forms)

    @cached_property
    def kinds(self) -> Longs:
        return np.array(list(map(kind_of, self.forms, self.spellings)), np.int64)

    @cached_property
    def counts(self) -> Longs:
        return np.bincount(self.tokens, minlength=len(self.forms))

    def grouped(self, part_of: Callable[[str], str]) -> Ints:
        """Number the words by a part of their spelling. One that lacks the part is alone in its group."""
        is_word = (self.kinds == Kind.WORD).tolist()
        return numbered(
            (is_word[at] and part_of(spelling)) or at for at, spelling in enumerate(self.spellings)
        )

    def with_forms(self, forms: Sequence[str]) -> "Text":
        return Text(list(dict.fromkeys([*self.forms, *forms])), self.tokens, self.sentence_start)

    def take(self, sentences: Longs) -> tuple["Text", Ints]:
        """These sentences with a vocabulary of their own, and the number that each of its words has here."""
        chosen, sentence_start = ranges(self.sentence_start, sentences)
        words, tokens = np.unique(self.tokens[chosen], return_inverse=True)
        forms = [self.forms[word] for word in words.tolist()]
        return Text(forms, tokens.astype(np.int32), sentence_start.astype(np.int32)), words

    def divide(self, size: int) -> list[tuple["Text", Ints]]:
        """Consecutive parts of about `size` tokens, as `take` gives them."""
        part = self.sentence_start[:-1] // size
        return [self.take(some) for some in np.split(np.arange(len(part)), np.flatnonzero(np.diff(part)) + 1)]

    def labelled(self, tag: Ints, tags: Sequence[Tag]) -> Sample:
        """The text with these numbers of `tags` on its tokens."""
        tokens, word, tag = number_pairs(self.tokens, tag, len(self.forms))
        entries = [Entry(self.forms[w], tags[t]) for w, t in zip(word.tolist(), tag.tolist(), strict=True)]
        return Sample(entries, tokens, self.sentence_start)

    def sentences(self) -> list[list[str]]:
        words = np.array(self.forms, object)[self.tokens]
        return [sentence.tolist() for sentence in np.split(words, self.sentence_start[1:-1])]
