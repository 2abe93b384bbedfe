"""A whole tagger: a sequence model, with the lexicon and the rules for lemmas and suffixes."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from kinlang.errors import KinlangError
from kinlang.kernels.arrays import Bytes, Flags, Ints
from kinlang.kernels.hashing import ABSENT
from kinlang.kernels.text.strings import Strings, intern, join, join_lines, number_pairs, to_text
from kinlang.kernels.text.vocabulary import make_vocabulary
from kinlang.taggers.crf import Crf, fit_crf
from kinlang.taggers.labels import Entry, Sample, Tagset
from kinlang.taggers.lemmatiser import Rules, fit_lemmas, fit_suffixes, lemmatise
from kinlang.taggers.lexicon import Lexicon
from kinlang.taggers.tnt import NGrams, Tnt

MOST_TAGS = 5000


@dataclass(frozen=True)
class Tagging:
    """Tagged tokens. Each is the number of an entry: a distinct form with one tag."""

    tokens: Ints
    forms: Bytes  # UTF-8, a line for each entry
    tag: Ints
    known: Flags  # whether the form occurs in the training corpus
    lemmas: Bytes | None  # like `forms`
    suffix: Ints | None  # numbers of the tagger's `suffixes`


@dataclass(frozen=True)
class Tagger:
    tagset: Tagset
    lexicon: Lexicon = field(repr=False)
    sequence: Crf | Tnt = field(repr=False)
    rules: Mapping[str, Rules] = field(repr=False)  # `edits` and `casings` for lemmas, and `suffixes`

    @property
    def suffixes(self) -> list[str]:
        return self.rules["suffixes"].lines if "suffixes" in self.rules else []

    def apply(self, forms: Strings, sentence_start: Ints) -> Tagging:
        """Tag sentences. All but Viterbi is done once for each distinct word."""
        words, firsts = intern(forms)
        distinct = join(forms.take(firsts), 1, True)
        vocabulary = make_vocabulary(to_text(distinct.chars))
        tags = self.sequence.decode(self.lexicon, vocabulary, words, sentence_start)
        tokens, word, tag = number_pairs(words, tags, len(firsts))
        known = (self.lexicon.find(vocabulary.hash) != ABSENT)[word]
        lemmas = suffix = None
        if "edits" in self.rules:
            lemmas = lemmatise(self.rules["edits"], self.rules["casings"], self.tagset, vocabulary, word, tag)
        if "suffixes" in self.rules:
            suffix = self.rules["suffixes"].choose(self.tagset, vocabulary, word, tag)
        return Tagging(tokens, join_lines(distinct.take(word)), tag, known, lemmas, suffix)


def count_entries(sample: Sample) -> Counter[Entry]:
    counts = Counter[Entry]()
    for entry, count in zip(sample.entries, np.bincount(sample.tokens).tolist(), strict=False):
        if count:
            counts[entry] += count
    return counts


def _lexical_parts(
    counts: Mapping[Entry, int], columns: Sequence[str]
) -> tuple[Tagset, Lexicon, dict[str, Rules]]:
    tagset, entries = Tagset(sorted({entry.tag for entry in counts}), list(columns)), list(counts)
    if len(tagset.tags) > MOST_TAGS:
        raise KinlangError(
            f"the corpus has {len(tagset.tags):,} different tags, and the limit is {MOST_TAGS:,}. "
            "Check that the right column is read as the tag, or choose fewer with --learn."
        )
    lexicon, rules = Lexicon.from_counts(counts, tagset), {}
    if "lemma" in columns:
        rules["edits"], rules["casings"] = fit_lemmas(tagset, lexicon, entries)
    if "suffix" in columns:
        rules["suffixes"] = fit_suffixes(tagset, lexicon, entries)
    return tagset, lexicon, rules


def build_tnt(counts: Mapping[Entry, int], ngrams: NGrams, columns: Sequence[str]) -> Tagger:
    tagset, lexicon, rules = _lexical_parts(dict(sorted(counts.items())), columns)
    return Tagger(tagset, lexicon, Tnt.from_counts(ngrams, tagset), rules)


def build_crf(samples: Sequence[Sample], columns: Sequence[str]) -> Tagger:
    counts = Counter[Entry]()
    for sample in samples:
        counts.update(count_entries(sample))
    ordered = dict(sorted(counts.items()))
    tagset, lexicon, rules = _lexical_parts(ordered, columns)
    number = {entry: at for at, entry in enumerate(ordered)}
    tokens = [
        np.array([number.get(entry, -1) for entry in sample.entries], np.int32)[sample.tokens]
        for sample in samples
    ]
    lengths = np.concatenate([[0], *(np.diff(sample.sentence_start) for sample in samples)])
    crf = fit_crf(tagset.tags, lexicon, np.concatenate(tokens), lengths.cumsum().astype(np.int32))
    return Tagger(tagset, lexicon, crf, rules)
