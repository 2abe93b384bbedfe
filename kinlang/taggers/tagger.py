"""A whole tagger: a sequence model, with the lexicon and the rules for lemmas and suffixes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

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


def _tagset(counts: Mapping[Entry, int], columns: Sequence[str]) -> Tagset:
    tags = sorted({entry.tag for entry in counts})
    if len(tags) > MOST_TAGS:
        raise KinlangError(
            f"the corpus has {len(tags):,} different tags, and the limit is {MOST_TAGS:,}. "
            "Check that the right column is read as the tag, or choose fewer with --learn."
        )
    return Tagset(tags, list(columns))


def _rules(tagset: Tagset, lexicon: Lexicon, entries: Sequence[Entry]) -> dict[str, Rules]:
    rules = {}
    if "lemma" in tagset.columns:
        rules["edits"], rules["casings"] = fit_lemmas(tagset, lexicon, entries)
    if "suffix" in tagset.columns:
        rules["suffixes"] = fit_suffixes(tagset, lexicon, entries)
    return rules


def build_tnt(counts: Mapping[Entry, int], ngrams: NGrams, columns: Sequence[str]) -> Tagger:
    tagset, ordered = _tagset(counts, columns), dict(sorted(counts.items()))
    lexicon = Lexicon.from_counts(ordered, tagset)
    return Tagger(tagset, lexicon, Tnt.from_counts(ngrams, tagset), _rules(tagset, lexicon, list(ordered)))


def build_crf(samples: Sequence[Sample], columns: Sequence[str], guessed: Sample | None = None) -> Tagger:
    """`guessed` has a machine's tags. The tagger learns from it first, but takes no lemmas or suffixes."""
    sample = Sample.joined([guessed, *samples] if guessed else samples)
    counts = sample.counts
    tagset = _tagset(counts, columns)
    lexicon = Lexicon.from_counts(counts, tagset)
    first_true = len(guessed.tokens) if guessed else 0
    crf = fit_crf(tagset.tags, lexicon, sample.tokens, sample.sentence_start, first_true)
    if guessed is None:
        return Tagger(tagset, lexicon, crf, _rules(tagset, lexicon, sample.entries))
    true = Sample.joined(samples).counts
    rules = _rules(tagset, Lexicon.from_counts(true, tagset), list(true)) if true else {}
    return Tagger(tagset, lexicon, crf, rules)
