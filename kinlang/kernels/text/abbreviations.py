"""Words after which a full stop does not end the sentence."""

from functools import cache
from typing import NamedTuple

import numpy as np

from kinlang.kernels.arrays import Bytes, Hashes
from kinlang.kernels.hashing import ABSENT, build_table, find, mix
from kinlang.kernels.jit import hot, kernel
from kinlang.kernels.text.characters import MARK, UPPER, characters, decode_at, index_of
from kinlang.kernels.text.strings import Strings, from_list, string_at

# None of these is also a common word at the end of a sentence. A capital here must be one there.
LATIN = "Dr Mr Mrs Ms Prof St Jr Sr Sra Mme Mlle Hr Fig Rs Smt vs cf pp vol nr ca bzw usw resp kl osv dvs etc"
# The Brahmic scripts share one layout in Unicode, so this list serves them all.
ENGLISH_LETTERS = "ए बी सी डी ई एफ जी एच ऐ आय जे के एल एम एं एन ओ पी क्यू आर एस टी यू वी डब्ल्यू एक्स वाई वै जेड"
TITLES_AND_UNITS = "डॉ डा प्रो श्री पं कु चि कि मी रु सं पू स्व"

_BRAHMIC, _DRAVIDIAN, _AFTER_BRAHMIC = 0x900, 0xB80, 0xD80
_VIRAMA, _NUKTA = 0x94D, 0x93C
_LONGEST_BYTES = 30


class Lexis(NamedTuple):
    """What the tokeniser knows."""

    kind: Bytes
    abbreviations: Hashes


@hot
def _spelling(word: Bytes) -> np.uint64:
    """A hash that is blind to the Brahmic script, and to the vowel length and viramas that vary with it."""
    state, at = np.uint64(0), 0
    while at < len(word):
        char, at = decode_at(word, at)
        if _BRAHMIC <= char < _AFTER_BRAHMIC:
            char = _BRAHMIC + char % 128
            char += char in (0x907, 0x909, 0x90E, 0x912, 0x93F, 0x941, 0x946, 0x94A)
        if char not in (_VIRAMA, _NUKTA, 0x200C, 0x200D):
            state = mix(state, char)
    return state


@kernel
def _spellings(words: Strings) -> Hashes:
    hashes = np.empty(len(words.start), np.uint64)
    for k in range(len(hashes)):
        hashes[k] = _spelling(string_at(words, k))
    return hashes


@cache
def lexis() -> Lexis:
    words = f"{LATIN} {LATIN.title()} {ENGLISH_LETTERS} {TITLES_AND_UNITS}".split()
    return Lexis(characters().kind, build_table(_spellings(from_list(words))))


@hot
def is_abbreviation(word: Bytes, known: Lexis) -> bool:
    """A listed word, a capital initial, or a single syllable of a Dravidian script."""
    if len(word) > _LONGEST_BYTES:
        return False
    first, at = decode_at(word, 0)
    syllables, previous = 1, first
    while at < len(word):
        char, at = decode_at(word, at)
        syllables += known.kind[index_of(char)] != MARK and (
            previous < _BRAHMIC or previous % 128 != _VIRAMA % 128
        )
        previous = char
    is_digit = first % 128 >= 0x66
    if syllables == 1 and (
        known.kind[index_of(first)] == UPPER or (_DRAVIDIAN <= first < _AFTER_BRAHMIC and not is_digit)
    ):
        return True
    return find(known.abbreviations, _spelling(word)) != ABSENT
