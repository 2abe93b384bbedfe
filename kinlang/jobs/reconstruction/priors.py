"""What is assumed about sound change before any set is seen. The values were chosen on dev data."""

import numpy as np

from kinlang.jobs.cognates.lexicon import Lexicon
from kinlang.jobs.cognates.priors import match_odds
from kinlang.kernels.ancestors.changes import (
    CONSONANT,
    CONTEXTS,
    EDGE,
    FRONT_VOWEL,
    RIGHTS,
    VOWEL,
    ChangePrior,
)
from kinlang.kernels.ancestors.profiles import Matching
from kinlang.kernels.arrays import Floats, Ints
from kinlang.kernels.pairs.traits import ONE, TRAITS, find_traits
from kinlang.linguistics.sounds import is_front, sound_kinds, strength

MISSING_COLUMN, EXTRA_SOUND = 0.033, 0.22
# All these are log odds.
LOSS, FINAL_CONSONANT_LOSS, WEAK_LOSS = -3.7, 1.6, 1.6
PREFIXING, INFIXING, SUFFIXING = -3.4, -2.6, -3.0
# Change runs from strong sounds to weak ones: p becomes f and then h, and seldom the reverse.
CHANGE, FOR_STRENGTH, TOWARDS_WEAKER = -1.9, 0.95, 1.6
# A doculect may have added a sound itself, if the sound is in an affix or is reduplicated.
IN_PREFIX, IN_SUFFIX, FOR_AFFIX_SCORE, REDUPLICATED = -2.3, -1.0, 2.4, -1.8
SUREST_PREFIX, SUREST_SUFFIX = 0.0, 2.0


def affix_odds(lexicon: Lexicon) -> tuple[Floats, Ints]:
    """The odds for each sound of each entry, and where each entry's sounds start."""
    words = lexicon.concepts.entry_words()
    traits = find_traits(words, lexicon.concepts.entry_doculect, sound_kinds(lexicon.alphabet))
    odds = np.exp(REDUPLICATED) * traits[:, TRAITS.index("reduplicated")] / ONE
    for trait, start, most in (
        ("in prefix", IN_PREFIX, SUREST_PREFIX),
        ("in suffix", IN_SUFFIX, SUREST_SUFFIX),
    ):
        score = traits[:, TRAITS.index(trait)] / ONE
        odds += np.exp(np.minimum(start + FOR_AFFIX_SCORE * score, most)) * (score > 0)
    return odds.astype(np.float32), words.start


def choose_priors(lexicon: Lexicon, branches: int) -> tuple[Matching, ChangePrior]:
    uses, alphabet = np.bincount(lexicon.concepts.words.sounds), lexicon.alphabet
    shares, odds = uses / uses.sum(), np.exp(match_odds(alphabet)[1])
    matching = Matching((odds / (odds @ shares)[:, None]).astype(np.float32), MISSING_COLUMN, EXTRA_SOUND)

    is_vowel, is_weak, _ = sound_kinds(alphabet).T
    neighbour = np.select([list(map(is_front, alphabet)), is_vowel], [FRONT_VOWEL, VOWEL], CONSONANT)
    left, right = np.divmod(np.arange(CONTEXTS), RIGHTS)
    loss = LOSS + WEAK_LOSS * is_weak + FINAL_CONSONANT_LOSS * np.outer(right == EDGE, ~is_vowel)
    insertion = np.select([left == EDGE, right == EDGE], [PREFIXING, SUFFIXING], INFIXING)
    strengths = np.array(list(map(strength, alphabet)))
    changes = (
        odds * np.exp(TOWARDS_WEAKER * np.sign(strengths[:, None] - strengths)) * (1 - np.eye(len(odds)))
    )
    outcome = np.vstack([changes + 1e-9, np.ones(len(odds))]) * shares
    return matching, ChangePrior(
        np.append(neighbour, EDGE).astype(np.int32),
        np.column_stack([loss, -insertion]),
        np.append(CHANGE + FOR_STRENGTH * strengths, 0),
        (outcome / outcome.sum(axis=1, keepdims=True)).astype(np.float32),
        branches,
    )
