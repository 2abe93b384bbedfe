"""The sounds that the model reads in a segment, and how alike two sounds are."""

import unicodedata
from enum import IntEnum
from functools import cache

import numpy as np
from numpy.typing import NDArray

VOWELS = {
    "front close": "iɪɩyʏı",
    "front mid": "eɛøœ",
    "central": "əɨʉɘɜɵɞɚɿʅ",
    "open": "aɑɐæɒʌɶ",
    "back mid": "oɔɤ",
    "back close": "uʊɯɷ",
}
# Each class is a group of consonants that often stand for each other, under its place and manner.
CONSONANTS = {
    ("labial", "stop"): "pbɓʙ",
    ("labial", "fricative"): "fvɸβ",
    ("labial", "nasal"): "mɱ",
    ("labial", "glide"): "wʋʍɥ",
    ("coronal", "stop"): "tdʈɖɗȶȡ",
    ("coronal", "fricative"): "szʃʒʂʐɕʑθðç",
    ("coronal", "affricate"): "cɟʦʣʧʤʨʥʄ",
    ("coronal", "nasal"): "nɳɲȵ",
    ("coronal", "lateral"): "lɭʎɬɮɫʟɺ",
    ("coronal", "rhotic"): "rɾɽɹɻʀʁ",
    ("coronal", "glide"): "jʝ",
    ("dorsal", "stop"): "kgqɢɠ",
    ("dorsal", "fricative"): "xɣχɰǥ",
    ("dorsal", "nasal"): "ŋɴ",
    ("glottal", "stop"): "ʔʡ",
    ("glottal", "fricative"): "hɦħʕ",
}
_CLASS: dict[str, tuple[str, str]] = {
    letter: name for name, letters in CONSONANTS.items() for letter in letters
} | {letter: (name, "vowel") for name, letters in VOWELS.items() for letter in letters}
_NEAR_MANNERS = [{"lateral", "rhotic"}, {"stop", "fricative", "affricate"}, {"fricative", "glide"}]
_SEMIVOWELS = [
    {("coronal", "glide"), ("front close", "vowel")},
    {("labial", "glide"), ("back close", "vowel")},
]
_STRENGTH = {"stop": 2, "affricate": 1, "lateral": -1, "rhotic": -1, "glide": -2}
_VOICED_OBSTRUENTS = "bdgɢɖɟɓɗɠʣʤʥvβzʒðɣʐʑ"
_LOOKALIKES = str.maketrans("ɡǝәөԑεßφϑγҫꞌɂłđ", "gəəɵɛɛβɸθɣçʔʔɬd")
_LETTERS = ("Ll", "Lo", "Co", "Mc")
_GLOTTAL_MARKS = set("'ʼ’ʻˀ")  # On a letter they are diacritics, and alone a glottal stop.
_AFFRICATES = {"ts": "ʦ", "dz": "ʣ", "tʃ": "ʧ", "dʒ": "ʤ", "tɕ": "ʨ", "dʑ": "ʥ", "tʂ": "ʧ", "dʐ": "ʤ"}


class Likeness(IntEnum):
    SAME = 0
    SAME_VOWEL_CLASS = 1
    VOWELS = 2
    SAME_CONSONANT_CLASS = 3
    NEAR_CONSONANTS = 4
    SAME_PLACE = 5
    CONSONANTS = 6
    SEMIVOWEL = 7
    VOWEL_AND_CONSONANT = 8
    INSERTED = 9


@cache
def sounds_in(segment: str) -> str:
    """One character for each sound: the segment's letters, without diacritics, length or tone.

    Sources differ in how much detail they write, and a word list is too short to learn that away.
    """
    # In `a/b`, as EDICTOR and CLDF write it, `a` is the source's spelling and `b` the sound.
    text = segment.rpartition("/")[2].lower().translate(_LOOKALIKES)
    bases = (char if char in _CLASS else unicodedata.normalize("NFD", char) for char in text)
    letters = "".join(char for char in "".join(bases) if unicodedata.category(char) in _LETTERS)
    if not letters and _GLOTTAL_MARKS.intersection(text):
        return "ʔ"
    return _AFFRICATES.get(letters, letters)


def sounds_of(segments: str) -> str:
    """The sounds of a word whose segments are divided by spaces."""
    return "".join(map(sounds_in, segments.split()))


def likeness(first: str, second: str) -> Likeness:
    if first == second:
        return Likeness.SAME
    if first not in _CLASS or second not in _CLASS:
        return Likeness.CONSONANTS
    one, other = _CLASS[first], _CLASS[second]
    manners = {one[1], other[1]}
    if manners == {"vowel"}:
        return Likeness.SAME_VOWEL_CLASS if one == other else Likeness.VOWELS
    if "vowel" in manners:
        return Likeness.SEMIVOWEL if {one, other} in _SEMIVOWELS else Likeness.VOWEL_AND_CONSONANT
    if one == other:
        return Likeness.SAME_CONSONANT_CLASS
    if manners == {"nasal"} or (one[0] == other[0] and any(manners <= near for near in _NEAR_MANNERS)):
        return Likeness.NEAR_CONSONANTS
    if "glottal" in (one[0], other[0]) and manners <= {"stop", "fricative"}:
        return Likeness.NEAR_CONSONANTS
    return Likeness.SAME_PLACE if one[0] == other[0] else Likeness.CONSONANTS


def likeness_table(alphabet: list[str]) -> NDArray[np.int64]:
    """(A, A + 1) the likeness of each sound to each other one and, last, to the gap."""
    rows = [[*(likeness(child, parent) for parent in alphabet), Likeness.INSERTED] for child in alphabet]
    return np.array(rows, np.int64)


def sound_kinds(alphabet: list[str]) -> NDArray[np.bool_]:
    """(A, 3) whether each sound is a vowel, a glide or glottal, or a nasal."""
    place, manner = np.array([_CLASS.get(sound, ("", "")) for sound in alphabet]).T
    return np.column_stack([manner == "vowel", (manner == "glide") | (place == "glottal"), manner == "nasal"])


def is_front(sound: str) -> bool:
    return _CLASS.get(sound, ("",))[0].startswith("front")


def strength(sound: str) -> float:
    """A consonant's place on the scale of lenition, from 2 for a voiceless stop to -3 for a glottal."""
    place, manner = _CLASS.get(sound, ("", ""))
    return -3 if place == "glottal" else _STRENGTH.get(manner, 0) - 0.7 * (sound in _VOICED_OBSTRUENTS)


def spell(sounds: str) -> str:
    """An affricate is one sound here, and two letters in print."""
    for letters, ligature in _AFFRICATES.items():
        sounds = sounds.replace(ligature, letters)
    return sounds


def is_known(sound: str) -> bool:
    return sound in _CLASS
