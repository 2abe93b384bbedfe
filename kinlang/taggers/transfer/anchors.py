"""What the source says of each target word before any target sentence is tagged. EM never changes it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from kinlang.kernels.arrays import Doubles, Floats, Ints, Longs
from kinlang.kernels.loglinear import fit_softmax, normalised, softmax
from kinlang.taggers.labels import Entry, Sample, Tag, numbered
from kinlang.taggers.transfer.counts import tally
from kinlang.taggers.transfer.text import Kind, Text, kind_of, ranks, spell

LEAST_MARKS = 20  # tokens that earn a kind of punctuation a state of its own
LAST_RANK, LONGEST_LENGTH = 600, 12
PROFILE_SWEEPS = 30
# The weights of the evidence, in the log domain.
PROFILE, STEM, ENDING = 0.8, 0.3, 0.1
COGNATE_TRUST = 0.9  # Even a certain cognate may have changed its word class.
RULED_OUT = -40.0


@dataclass(frozen=True)
class States:
    """A state is a main tag. Full stops and commas have their own, since they say much about a neighbour."""

    tags: Sequence[Tag]
    keys: Sequence[tuple[str, int]]  # a main tag, and a kind of punctuation or Kind.WORD

    @classmethod
    def of(cls, entries: Mapping[Entry, int]) -> "States":
        totals: dict[tuple[str, int], int] = {}
        for key, count in zip(_state_keys(list(entries)), entries.values(), strict=True):
            totals[key] = totals.get(key, 0) + count
        keys = {key if count >= LEAST_MARKS else (key[0], Kind.WORD) for key, count in totals.items()}
        return cls(sorted({entry.tag for entry in entries}), sorted(keys))

    @cached_property
    def has_tag(self) -> Floats:
        """(tags, states) whether the state is one of the tag's main tag."""
        return np.equal.outer([tag.main for tag in self.tags], [main for main, _ in self.keys]).astype("f4")

    def number(self, entries: Sequence[Entry]) -> Longs:
        number: dict[Any, int] = {key: at for at, key in enumerate(self.keys)}
        first = {main: at for at, (main, _) in reversed(list(enumerate(self.keys)))}
        return np.array([number.get(key, first[key[0]]) for key in _state_keys(entries)], np.int64)

    def count_pairs(self, sample: Sample) -> Doubles:
        """(T + 1, T + 1) counts of [previous state, state]. The last is the sentence's edge."""
        edge = len(self.keys)
        padded = np.insert(self.number(sample.entries)[sample.tokens], sample.sentence_start, edge)
        return tally(padded[:-1], padded[1:], 1, (edge + 1, edge + 1)).toarray()


def _state_keys(entries: Sequence[Entry]) -> list[tuple[str, int]]:
    forms, mains = [entry.form for entry in entries], {tag: tag.main for tag in {e.tag for e in entries}}
    kinds = map(kind_of, forms, spell(forms))
    return [
        (mains[entry.tag], kind if kind >= Kind.STOP else Kind.WORD)
        for entry, kind in zip(entries, kinds, strict=True)
    ]


def _traits(text: Text) -> Longs:
    """(words, 5) a word's kind, its capital, and roughly its frequency and length; or which symbol it is."""
    first = np.bincount(text.tokens[text.sentence_start[:-1]], minlength=len(text.forms))
    has_capital = np.array([form[0].isupper() for form in text.forms])
    same = text.grouped(str)
    rank = ranks(np.bincount(same, text.counts))[same]
    length = np.array(list(map(len, text.spellings)))
    traits = (
        1 + has_capital * (1 + (first < text.counts)),
        np.log2(np.minimum(rank, LAST_RANK) + 8).astype(np.int64),
        1 + np.minimum(length, LONGEST_LENGTH) // 2,
    )
    is_word, symbol = text.kinds == Kind.WORD, np.array([ord(form[0]) for form in text.forms])
    return np.column_stack([text.kinds, *(trait * is_word for trait in traits), np.where(length, 0, symbol)])


def profile(source: Sample, target: Text, states: States) -> Floats:
    """(target words, T) P(state | traits that mean the same in any language)."""
    text = Text.of(source)
    shape = len(text.forms), len(states.keys)
    shares = normalised(tally(text.tokens, states.number(source.entries)[source.tokens], 1, shape).toarray())
    traits = np.vstack([_traits(text), _traits(target)])
    values, features = np.unique(traits * traits.shape[1] + np.arange(traits.shape[1]), return_inverse=True)
    weights = fit_softmax(features[: len(shares)], shares, len(values), 1.0, PROFILE_SWEEPS).astype("f4")
    scores = sum(weights[group] for group in features[len(shares) :].T)
    # A state that the source never gives to words, to numbers or to punctuation is not open to them.
    sort_of = np.array([0, 1, 1, 2, 2, 2])
    seen = tally(sort_of[text.kinds], np.arange(len(shares)), 1, (3, len(shares))) @ shares > 0
    is_open = seen | ~seen.any(axis=1, keepdims=True)
    return softmax(np.where(is_open[sort_of[target.kinds]], scores, np.float32(RULED_OUT)))


class Matches(NamedTuple):
    """(target words, tags) the source's tags, by way of the source's words, stems and endings.

    What a row lacks of 1 is the probability that nothing in the source corresponds.
    """

    word: sparse.csr_array
    stem: sparse.csr_array
    ending: sparse.csr_array


class Anchors(NamedTuple):
    """All are (target words, T)."""

    guess: Floats  # log scores for a word that has no cognate
    cognate: Floats  # P(it has a cognate, of this state)
    given: Floats  # P(state) by a lexicon or tagged text of the target, or a row of zeros


def anchor(prior: Floats, matches: Matches, states: States, given: Floats) -> Anchors:
    word, stem, ending = (_by_state(by_tag, states) for by_tag in matches)
    guess = PROFILE * np.log(prior)
    for weight, found in (STEM, stem), (ENDING, ending):
        guess += weight * np.log(found / (prior + 1e-4) + 1.1 - found.sum(axis=1, keepdims=True))
    return Anchors(guess.astype(np.float32), COGNATE_TRUST * word, given)


def _by_state(by_tag: sparse.csr_array, states: States) -> Floats:
    # Only words are matched, so a main tag's first state, which is that of its words, takes all.
    return np.asarray(by_tag @ np.eye(len(states.keys), dtype="f4")[states.has_tag.argmax(axis=1)], "f4")


def choose_tags(text: Text, state: Ints, states: States, votes: sparse.csr_array, prior: Doubles) -> Ints:
    """Each token's full tag: the one of its state that has the most votes for its word, or the commonest."""
    mains = numbered(main for main, _ in states.keys)
    main_of_tag = mains[states.has_tag.argmax(axis=1)]
    size = int(mains.max()) + 1
    commonest = [np.where(main_of_tag == main, prior, -1).argmax() for main in range(size)]
    best = np.tile(np.array(commonest, np.int32), (len(text.forms), 1))
    votes = votes.tocoo()
    order = np.argsort(votes.data, kind="stable")
    best[votes.row[order], main_of_tag[votes.col[order]]] = votes.col[order]
    return best[text.tokens, mains[state]]
