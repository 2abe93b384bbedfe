"""What is assumed about sounds before any word is seen, and the two starting points of PARSIM's EM."""

import numpy as np

from kinlang.jobs.cognates.lexicon import Lexicon
from kinlang.jobs.cognates.options import Start
from kinlang.kernels.arrays import Floats, Longs, Words
from kinlang.kernels.parsim.parameters import Prior
from kinlang.kernels.sound_laws import LawPrior
from kinlang.kernels.word_model import bigram_model
from kinlang.linguistics.sounds import Likeness, likeness_table, sound_kinds

# The log odds of a change against a copy, for a child sound of typical frequency.
CHANGE = {
    Likeness.SAME: 0.0,
    Likeness.SAME_VOWEL_CLASS: -2.5,
    Likeness.VOWELS: -3.5,
    Likeness.SAME_CONSONANT_CLASS: -2.5,
    Likeness.NEAR_CONSONANTS: -3.5,
    Likeness.SAME_PLACE: -4.5,
    Likeness.CONSONANTS: -5.5,
    Likeness.SEMIVOWEL: -3.5,
    Likeness.VOWEL_AND_CONSONANT: -7.0,
    Likeness.INSERTED: 0.0,
}
TYPICAL_FREQUENCY = 0.05
# The log odds of opening a gap at the start, middle and end of a word, and of extending one.
GAP = [[-2.0, -3.0, -2.0], [-0.5, -0.5, -0.5]]
INNOVATION = -0.5

PAPER_MATCH_BONUS = 3.0

SAME_VOWEL = Likeness.INSERTED  # No gap is compared here, so its number is free.
# The log odds that two sounds stand in one place of two cognates.
MATCH = {
    Likeness.SAME: 3.0,
    Likeness.SAME_VOWEL_CLASS: 1.2,
    Likeness.VOWELS: 0.5,
    Likeness.SAME_CONSONANT_CLASS: 2.0,
    Likeness.NEAR_CONSONANTS: 0.7,
    Likeness.SAME_PLACE: -0.5,
    Likeness.CONSONANTS: -1.5,
    Likeness.SEMIVOWEL: 0.0,
    Likeness.VOWEL_AND_CONSONANT: -4.0,
    SAME_VOWEL: 2.0,
}


def match_odds(alphabet: list[str]) -> tuple[Longs, Floats]:
    """(A, A) the kind of each match, and its log odds."""
    kind = likeness_table(alphabet)[:, :-1]
    kind = np.where((kind == Likeness.SAME) & sound_kinds(alphabet)[:, 0], SAME_VOWEL, kind)
    return kind, np.array([MATCH[level] for level in Likeness], np.float32)[kind]


def prior_for(lexicon: Lexicon, start: Start) -> Prior:
    return _papers_prior(lexicon.alphabet) if start == "paper" else _sound_class_prior(lexicon)


def _sound_class_prior(lexicon: Lexicon) -> Prior:
    words = lexicon.concepts.words
    laws = law_prior(words, likeness_table(lexicon.alphabet))
    return Prior(laws, INNOVATION, bigram_model(words, len(lexicon.alphabet)))


def law_prior(words: Words, kind: Longs) -> LawPrior:
    """Changes are likelier between like sounds, and towards common ones. `kind` is a `likeness_table`."""
    commonness = np.log(np.bincount(words.sounds) / len(words.sounds) / TYPICAL_FREQUENCY)
    emission = np.array([CHANGE[likeness] for likeness in Likeness])[kind]
    emission += np.where(kind == Likeness.SAME, 0, commonness[:, None])
    return LawPrior(kind, emission, np.array([GAP, GAP]))


def _papers_prior(alphabet: list[str]) -> Prior:
    """Section 8.1: matches are preferred by e^3, innovations have even odds, and words are uniform."""
    size = len(alphabet)
    is_copy = np.eye(size, size + 1, dtype=np.int64)
    laws = LawPrior(
        is_copy, np.where(is_copy, PAPER_MATCH_BONUS, 0.0), np.full((2, *np.shape(GAP)), -PAPER_MATCH_BONUS)
    )
    return Prior(laws, 0.0, np.full((size + 1, size + 1), 1 / (size + 1)))
