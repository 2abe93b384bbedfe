"""What is assumed about sound change before any set is seen. The values were chosen on the dev lists."""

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
from kinlang.linguistics.sounds import is_front, sound_kinds, strength

MISSING_COLUMN, EXTRA_SOUND = 0.075, 0.1
# All these are log odds.
CONSONANT_LOSS, VOWEL_LOSS, FINAL_LOSS = -3.0, -4.4, -0.7
PREFIXING, INFIXING, SUFFIXING, WEAK_INSERTION = -3.4, -2.6, -1.3, 1.0
# Change runs from strong sounds to weak ones: p becomes f and then h, and seldom the reverse.
CONSONANT_CHANGE, VOWEL_CHANGE, FOR_STRENGTH = -1.8, -1.1, 0.95


def choose_priors(lexicon: Lexicon, branches: int) -> tuple[Matching, ChangePrior]:
    uses, alphabet = np.bincount(lexicon.concepts.words.sounds), lexicon.alphabet
    shares, odds = uses / uses.sum(), np.exp(match_odds(alphabet)[1])
    matching = Matching((odds / (odds @ shares)[:, None]).astype(np.float32), MISSING_COLUMN, EXTRA_SOUND)

    is_vowel, is_weak, _ = sound_kinds(alphabet).T
    neighbour = np.select([list(map(is_front, alphabet)), is_vowel], [FRONT_VOWEL, VOWEL], CONSONANT)
    left, right = np.divmod(np.arange(CONTEXTS), RIGHTS)
    loss = np.where(is_vowel, VOWEL_LOSS, CONSONANT_LOSS) + FINAL_LOSS * (right == EDGE)[:, None]
    insertion = np.select([left == EDGE, right == EDGE], [PREFIXING, SUFFIXING], INFIXING)
    strengths = np.array(list(map(strength, alphabet)))
    change = np.where(is_vowel, VOWEL_CHANGE, CONSONANT_CHANGE + FOR_STRENGTH * strengths)
    outcome = np.vstack([odds * (1 - np.eye(len(odds))) + 1e-9, np.exp(WEAK_INSERTION * is_weak)]) * shares
    return matching, ChangePrior(
        np.append(neighbour, EDGE).astype(np.int32),
        np.column_stack([loss, -insertion]),
        np.append(change, 0),
        (outcome / outcome.sum(axis=1, keepdims=True)).astype(np.float32),
        branches,
    )
