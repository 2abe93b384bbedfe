"""The traits of each sound in its word, which decide what it costs to leave that sound unmatched."""

import numpy as np
from numpy.typing import NDArray

from kinlang.kernels.arrays import Doubles, Flags, Ints, Words
from kinlang.kernels.jit import kernel
from kinlang.kernels.pair_hmm import sounds_of

TRAITS = (
    "any", "vowel", "weak", "nasal", "first", "last", "place", "doubled", "in cluster", "rare",
    "reduplicated", "in prefix", "in suffix",
)  # fmt: skip
ONE = 16  # Traits are stored as bytes, in sixteenths.
LONGEST_AFFIX, SHORTEST_STEM = 5, 2
CHANCE_OF_PATTERN = 0.75  # that the next sound is a vowel or a consonant, as the affix needs


def find_traits(words: Words, doculect: Ints, kinds: Flags) -> NDArray[np.int8]:
    """(sounds, TRAITS). `kinds` (A, 3) tells the vowels, the weak consonants and the nasals."""
    lengths, sounds = np.diff(words.start), words.sounds
    place = np.arange(len(sounds)) - np.repeat(words.start[:-1], lengths)
    speaker, is_vowel = np.repeat(doculect, lengths), kinds[sounds, 0]
    own_sound, own_kind = speaker * len(kinds) + sounds, speaker * 2 + is_vowel
    uses = np.bincount(own_sound)[own_sound]
    chance = CHANCE_OF_PATTERN * uses / np.bincount(own_kind)[own_kind]
    columns = [
        np.ones(len(sounds)),
        *kinds[sounds].T,
        place == 0,
        np.roll(place, -1) == 0,
        np.minimum(place, 6) / 4,
        (place > 0) & (sounds == np.roll(sounds, 1)),
        (place > 0) & (is_vowel == np.roll(is_vowel, 1)),
        (np.log(np.bincount(speaker)[speaker] / uses) - 3) / 2,
        find_reduplication(words),
        _affixes(words, doculect, chance, words.start[:-1], 1),
        _affixes(words, doculect, chance, words.start[1:] - 1, -1),
    ]
    traits = np.empty((len(sounds), len(TRAITS)), np.int8)
    for at, column in enumerate(columns):
        traits[:, at] = np.clip(column * ONE, -127, 127)
    return traits


def _affixes(words: Words, doculect: Ints, chance: Doubles, edge: Ints, step: int) -> Doubles:
    """For each sound, the log of how far above chance its doculect begins (or ends) words in that way."""
    lengths, affix, score = np.diff(words.start), doculect.astype(np.int64), np.zeros(len(chance))
    expected = np.bincount(doculect)[doculect].astype(float)
    for size in range(LONGEST_AFFIX):
        fits = lengths > size + SHORTEST_STEM
        edge, lengths, affix, expected = edge[fits], lengths[fits], affix[fits], expected[fits]
        at = edge + step * size
        _, affix, seen = np.unique(affix << 16 | words.sounds[at], return_inverse=True, return_counts=True)
        expected *= chance[at]
        surplus = np.log((seen[affix] + 1) / (expected + 2))
        for inner in range(size + 1):
            score[edge + step * inner] = np.maximum(score[edge + step * inner], surplus)
    return score


@kernel
def find_reduplication(words: Words) -> Flags:
    """Mark the first of two copies: of two sounds or more side by side, or of more with a link between."""
    marks = np.zeros(len(words.sounds), np.bool_)
    for word in range(len(words.start) - 1):
        sounds = sounds_of(words, word)
        for lag in range(2, len(sounds) - 1):
            run = 0
            for at in range(len(sounds) - lag):
                run = min(run + 1, lag) if sounds[at] == sounds[at + lag] else 0
                if run == lag or (run > 2 and run + 2 >= lag):
                    for back in range(run):
                        marks[words.start[word] + at - back] = True
    return marks
