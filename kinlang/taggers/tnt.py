"""TnT (Brants 2000): its counts, and the probabilities that follow from them."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from kinlang.kernels.arrays import Doubles, Hashes, Ints, Longs
from kinlang.kernels.hashing import ABSENT, build_table
from kinlang.kernels.tagging.endings import NO_ENDING, ending_hashes
from kinlang.kernels.tagging.lattice import Lattice
from kinlang.kernels.tagging.tnt import (
    LONGEST_SUFFIX,
    Emissions,
    Transitions,
    decode_tnt,
    tnt_lattice,
    trigram_keys,
)
from kinlang.kernels.text.characters import DIGIT
from kinlang.kernels.text.strings import to_list
from kinlang.kernels.text.vocabulary import Vocabulary, make_vocabulary
from kinlang.taggers.labels import Sample, Tag, Tagset, numbered
from kinlang.taggers.lexicon import Lexicon

BEAM = float(np.log(1000))
RARE = 10  # Suffixes are learned from the words seen at most this often.
UNUSED = -1
# TnT's names for the kinds of number. An unknown number takes the tags of its kind.
NUMBER_KINDS = {
    "@CARD": r"\d+",
    "@CARDPUNCT": r"\d+[.,-]",
    "@CARDSEPS": r"\d[\d.,:/-]+",
    "@CARDSUFFIX": r"\d.*",
}
_NUMBER = re.compile("|".join(f"({pattern})" for pattern in NUMBER_KINDS.values()))

State = tuple[Tag, bool] | None  # a tag and whether its word has a capital, or the sentence's edge
NGrams = Counter[tuple[State, ...]]


def count_ngrams(sample: Sample) -> NGrams:
    """The unigrams, bigrams and trigrams of states, with two edges before each sentence and one after."""
    capital = make_vocabulary("".join(f"{entry.form}\n" for entry in sample.entries)).is_capitalised
    of_entry = list(zip((entry.tag for entry in sample.entries), capital.tolist(), strict=True))
    states: list[State] = [None, *dict.fromkeys(of_entry)]
    padded = np.insert(numbered(of_entry)[sample.tokens] + 1, np.repeat(sample.sentence_start, 2), 0)
    first, second, third = padded[:-2], padded[1:-1], padded[2:]
    within = (second != 0) | (third != 0)
    trigrams = np.column_stack([first, second, third])[within & ((second != 0) | (first == 0))]
    return with_lower_orders(states, trigrams)


def with_lower_orders(states: Sequence[State], trigrams: Ints) -> NGrams:
    """Count rows of three numbers of `states`, and the bigrams and unigrams that they end in."""
    table, ngrams = np.fromiter(states, object), NGrams()
    for order in 1, 2, 3:
        shape = (len(states),) * order
        keys, counts = np.unique(np.ravel_multi_index(tuple(trigrams.T[-order:]), shape), return_counts=True)
        rows = zip(*(table[column] for column in np.unravel_index(keys, shape)), strict=True)
        dict.update(ngrams, zip(rows, counts.tolist(), strict=True))
    return ngrams


@dataclass(frozen=True)
class Tnt:
    """State 2t is tag t, 2t + 1 is the same with a capital, and 2T is the sentence's edge."""

    ngrams: Longs  # rows of (state or UNUSED, state or UNUSED, state, count)
    _tables: dict[str, "_Tables"] = field(default_factory=dict, init=False, repr=False, compare=False)

    @classmethod
    def from_counts(cls, ngrams: Mapping[tuple[State, ...], int], tagset: Tagset) -> "Tnt":
        """N-grams with a tag that is not in the tag set are left out."""

        def number(state: State) -> int:
            return 2 * len(tagset.tags) if state is None else 2 * tagset.number[state[0]] + state[1]

        rows = [
            [*[UNUSED] * (3 - len(states)), *map(number, states), count]
            for states, count in ngrams.items()
            if all(state is None or state[0] in tagset.number for state in states)
        ]
        return cls(np.array(sorted(rows), np.int64))

    def decode(self, lexicon: Lexicon, words: Vocabulary, tokens: Ints, sentence_start: Ints) -> Ints:
        if not self._tables:
            self._tables["built"] = build_tables(self, lexicon)
        tables = self._tables["built"]
        lattice = tnt_lattice(tables.emissions, words, tables.known_as(lexicon, words))
        return tables.tag_of_state[decode_tnt(tables.transitions, lattice, tokens, sentence_start, BEAM)]


@dataclass(frozen=True)
class _Tables:
    emissions: Emissions
    transitions: Transitions
    tag_of_state: Ints

    def known_as(self, lexicon: Lexicon, words: Vocabulary) -> Ints:
        """Each word's row in the emissions' lexicon, whose last rows are the kinds of number."""
        rows, start = lexicon.find(words.hash), self.emissions.lexicon.start
        unknown = np.flatnonzero((rows == ABSENT) & (words.initial == DIGIT))
        kinds = len(start) - 1 - len(NUMBER_KINDS) + _number_kinds(words, unknown)
        rows[unknown] = np.where(start[kinds + 1] > start[kinds], kinds, ABSENT)
        return rows


def _number_kinds(words: Vocabulary, chosen: Longs) -> Longs:
    matches = map(_NUMBER.fullmatch, to_list(words.keys.take(chosen)))
    return np.array(
        [(found.lastindex or 0) - 1 if found else len(NUMBER_KINDS) - 1 for found in matches], np.int64
    )


def _frequencies(row: Longs | Ints, tag: Ints, count: Longs, rows: int) -> Lattice:
    """For each row, the relative frequencies of its tags."""
    pairs, of_item = np.unique(row.astype(np.int64) << 32 | tag, return_inverse=True)
    owner, totals = pairs >> 32, np.bincount(of_item, count)
    shares = totals / np.bincount(owner, totals)[owner]
    return Lattice(
        np.searchsorted(owner, np.arange(rows + 1)).astype(np.int32),
        pairs.astype(np.int32),
        shares.astype(np.float32),
    )


def build_tables(tnt: Tnt, lexicon: Lexicon) -> _Tables:
    # Only the states that occur get a number. A tag that lacks one of its two uses the other.
    tags = int(lexicon.tag.max()) + 1
    used = np.setdiff1d(tnt.ngrams[:, :3], [UNUSED, 2 * tags])
    used = np.union1d(used, 2 * np.setdiff1d(np.arange(tags), used // 2))
    number = np.full(2 * tags + 2, UNUSED)
    number[used], number[2 * tags] = np.arange(len(used)), len(used)
    both = number[: 2 * tags].reshape(tags, 2).T
    state = np.ascontiguousarray(np.where(both == UNUSED, both[::-1], both), np.int32)
    transitions = _transitions(number[tnt.ngrams[:, :3]], tnt.ngrams[:, 3], len(used) + 1)
    return _Tables(_emissions(lexicon, state), transitions, (used // 2).astype(np.int32))


def _emissions(lexicon: Lexicon, state: Ints) -> Emissions:
    words, tag, count = lexicon.vocabulary, lexicon.tag, lexicon.count
    word = lexicon.find(words.hash)[lexicon.word]  # Spellings of one key are one word.
    capital = words.is_capitalised[word].astype(np.int32)

    kind = np.full(len(words.hash), UNUSED)
    numbers = np.flatnonzero(words.initial == DIGIT)
    kind[numbers] = _number_kinds(words, numbers)
    given = lexicon.find(make_vocabulary("".join(f"{name}\n" for name in NUMBER_KINDS)).hash)
    kind[given[given != ABSENT]] = np.flatnonzero(given != ABSENT)
    is_number, is_word = kind[word] != UNUSED, ~np.isin(word, given)
    rows = np.append(word, len(kind) + kind[word][is_number])
    known = _frequencies(
        rows,
        np.append(tag, tag[is_number]),
        np.append(count, count[is_number]),
        len(kind) + len(NUMBER_KINDS),
    )

    frequency = np.bincount(word, count)[word]
    rare = frequency <= max(RARE, frequency.min())
    endings = ending_hashes(words, word[rare], capital[rare], LONGEST_SUFFIX)[:, :-1]
    item = np.nonzero(endings != NO_ENDING)[0]
    keys: Hashes
    keys, node = np.unique(endings[endings != NO_ENDING], return_inverse=True)
    suffixes = _frequencies(node, tag[rare][item], count[rare][item], len(keys))

    tag_shares = np.bincount(tag, count) / count.sum()
    theta = float(tag_shares.std(ddof=1)) if len(tag_shares) > 1 else 0.0
    state_counts = np.bincount(state[capital, tag], count * is_word, state.max() + 1)
    log_prior = np.log(np.maximum(state_counts, 1) / count.sum()).astype(np.float32)
    return Emissions(known, build_table(keys), suffixes, theta, state, log_prior)


def _transitions(ngrams: Longs, count: Longs, states: int) -> Transitions:
    order = (ngrams != UNUSED).sum(axis=1)
    unigrams = np.bincount(ngrams[order == 1, 2], count[order == 1], states)
    bigrams, contexts = np.zeros((2, states, states), np.float32)
    bigrams[ngrams[order == 2, 1], ngrams[order == 2, 2]] = count[order == 2]
    (first, second, third), seen = ngrams[order == 3].T, count[order == 3]
    np.add.at(contexts, (first, second), seen)
    numerators = np.array([unigrams[third], bigrams[second, third], seen])
    denominators = np.array(
        [np.full(len(seen), unigrams.sum()), bigrams.sum(axis=1)[second], contexts[first, second]]
    )
    weights = interpolation_weights(numerators, denominators)

    # A state that the n-grams lack gets half a count, so that every sentence has a path.
    backoff = weights[0] * np.maximum(unigrams, 0.5) / max(unigrams.sum(), 1)
    backoff = backoff + weights[1] * bigrams / np.maximum(bigrams.sum(axis=1, keepdims=True), 1)
    trigram = np.log(backoff[second, third] + weights[2] * seen / denominators[2]).astype(np.float32)
    table = build_table(trigram_keys(ngrams[order == 3].astype(np.int32)))
    return Transitions(table, trigram, np.log(backoff).astype(np.float32), contexts > 0)


def interpolation_weights(counts: Doubles, contexts: Doubles) -> Doubles:
    """Deleted interpolation: each trigram votes for the order that predicts it best without it.

    Both arrays are (unigram, bigram or trigram, trigrams). Each order starts with one vote.
    """
    held_out = np.where(contexts > 1, (counts - 1) / np.maximum(contexts - 1, 1), 0)
    votes = np.bincount(held_out.argmax(axis=0), counts[2], 3) + 1
    return votes / votes.sum()
