"""Lemmas and suffixes: as seen for a known word and tag, and else as for the words that end alike."""

import os.path
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kinlang.kernels.arrays import Bytes, Flags, Hashes, Ints, Longs
from kinlang.kernels.hashing import ABSENT, build_table
from kinlang.kernels.tagging.endings import NO_ENDING, choose_rules, ending_hashes
from kinlang.kernels.text.strings import (
    Strings,
    as_chars,
    chain,
    code_points,
    paste,
    split_lines,
    to_list,
    to_text,
)
from kinlang.kernels.text.vocabulary import Vocabulary
from kinlang.taggers.labels import EMPTY, Entry, Tagset, numbered
from kinlang.taggers.lexicon import Lexicon

LONGEST_ENDING = 10


@dataclass(frozen=True)
class Rules:
    """The commonest answer for each word and each ending, under the full tag and under the main tag."""

    keys: Hashes
    answers: Ints  # lines of `texts`, or ABSENT
    texts: Bytes

    @cached_property
    def _table(self) -> Hashes:
        return build_table(self.keys)

    @cached_property
    def lines(self) -> list[str]:
        return to_list(split_lines(self.texts))

    def choose(self, tagset: Tagset, words: Vocabulary, word: Ints, tag: Ints) -> Ints:
        return choose_rules(self._table, self.answers, LONGEST_ENDING, words, word, _contexts(tagset, tag))


def _contexts(tagset: Tagset, tag: Ints) -> Ints:
    levels = [tag, len(tagset.tags) + tagset.main_numbers[tag]]
    return np.column_stack(levels[: 1 + (tagset.main_numbers.max() + 1 < len(tagset.tags))])


def _fit_rules(
    tagset: Tagset,
    lexicon: Lexicon,
    chosen: Flags,
    texts: Sequence[str],
    shortest: Longs | int = 0,
    longest: int = LONGEST_ENDING,
) -> Rules:
    """Learn `texts` for the chosen entries. An answer holds for endings from `shortest` to `longest`."""
    contexts, answer = _contexts(tagset, lexicon.tag[chosen]), numbered(texts).astype(np.int64)
    word = lexicon.word[chosen]
    keys = np.stack([ending_hashes(lexicon.vocabulary, word, level.copy(), longest) for level in contexts.T])
    # A word votes with its tokens. For an ending each word has one vote, as unseen words are rare ones.
    votes = (np.arange(longest + 2) >= np.broadcast_to(shortest, len(word))[:, None]).astype(np.int64)
    votes[:, -1] = lexicon.count[chosen]
    present = keys != NO_ENDING
    _, item, length = np.nonzero(present)
    distinct, node = np.unique(keys[present], return_inverse=True)
    pairs, of_vote = np.unique(node << 32 | answer[item], return_inverse=True)
    totals = np.bincount(of_vote, votes[item, length])
    # A tie goes to the answer that is commoner overall.
    ranked = np.lexsort((np.bincount(answer)[pairs.astype(np.int32)], totals, pairs >> 32))
    answers = np.full(len(distinct), ABSENT, np.int32)
    ranked = ranked[totals[ranked] > 0]
    winners = ranked[np.diff(pairs[ranked] >> 32, append=-1) != 0]
    answers[pairs[winners] >> 32] = pairs[winners].astype(np.int32)
    return Rules(distinct, answers, as_chars("".join(f"{text}\n" for text in dict.fromkeys(texts)).encode()))


def fit_suffixes(tagset: Tagset, lexicon: Lexicon, entries: Sequence[Entry]) -> Rules:
    return _fit_rules(tagset, lexicon, np.ones(len(entries), np.bool_), [entry.suffix for entry in entries])


def fit_lemmas(tagset: Tagset, lexicon: Lexicon, entries: Sequence[Entry]) -> tuple[Rules, Rules]:
    """The edits, each `N ending` to cut N characters and add an ending; and whether capitals stay."""
    words = lexicon.vocabulary
    labelled = np.array([entry.lemma != EMPTY for entry in entries])
    keys = words.keys.take(lexicon.word[labelled])
    edits, cuts, casings, has_capital = [], [], [], []
    spellings = to_list(keys), to_list(keys._replace(chars=words.lower))
    for entry, key, lower in zip(
        (entry for entry in entries if entry.lemma != EMPTY), *spellings, strict=True
    ):
        keeps_case = entry.lemma != entry.lemma.lower()
        base = key if keeps_case else lower
        lemma = base if entry.lemma == entry.form else entry.lemma
        stem = len(os.path.commonprefix([base, lemma]))
        edits.append(f"{len(base) - stem} {lemma[stem:]}")
        cuts.append(len(base) - stem)
        has_capital.append(key != lower)
        casings += ["keep" if keeps_case else "lower"] * has_capital[-1]
    capitalised = labelled.copy()
    capitalised[labelled] = has_capital
    return _fit_rules(tagset, lexicon, labelled, edits, np.array(cuts)), _fit_rules(
        tagset, lexicon, capitalised, casings, longest=0
    )


def lemmatise(
    edits: Rules, casings: Rules, tagset: Tagset, words: Vocabulary, word: Ints, tag: Ints
) -> Bytes:
    """The lemma of each word under its tag, as UTF-8 lines."""
    # The last item of each list is for ABSENT: no change.
    cuts, endings = zip(*(line.split(" ", 1) for line in [*edits.lines, "0 "]), strict=True)
    edit, keys = edits.choose(tagset, words, word, tag), words.keys.take(word)
    ending = split_lines(code_points("".join(f"{text}\n" for text in endings))).take(edit)
    added = ending.end - ending.start
    # A word that is nothing but the ending to cut stays as it is.
    cut = np.array(cuts, np.int32)[edit]
    is_edited = ((cut > 0) | (added > 0)) & (keys.end - keys.start - cut + added > 0)
    lowered = np.zeros(len(word), np.bool_)
    capitals = np.flatnonzero(words.hash[word] != words.lower_hash[word])
    lowers = np.array([*(line == "lower" for line in casings.lines), False])
    lowered[capitals] = lowers[casings.choose(tagset, words, word[capitals], tag[capitals])]

    stem_end = keys.end - cut * is_edited
    sources = [
        words.forms.take(word),
        keys._replace(end=stem_end),
        Strings(words.lower, keys.start, stem_end),
    ]
    stem = chain(sources).take(np.where(lowered, 2, is_edited) * len(word) + np.arange(len(word)))
    lemmas = paste(stem, ending._replace(end=ending.start + added * is_edited), as_lines=True)
    return as_chars(to_text(lemmas.chars).encode())
