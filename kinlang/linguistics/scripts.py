"""Words of any script in one set of Latin letters, so that related languages can be compared.

Brahmic scripts and WX follow ISO 15919 without aspiration, Cyrillic the scientific transliteration.
"""

import re
import unicodedata
from collections.abc import Sequence

from anyascii import anyascii

LONGEST_SPELLING = 32
NUMBER = "0"  # stands for any run of digits

# Unicode lays nine Brahmic scripts out alike, in blocks of 128.
_BRAHMIC, _SOUTHERN = range(0x900, 0xD80), range(0xB80, 0xD80)
_VOWELS = ["a", "ā", "i", "ī", "u", "ū", "ru", "l", "e", "e", "ē", "ai", "o", "o", "ō", "au"]
_CONSONANTS = "kkggṅccjjñṭṭḍḍṇttddnnppbbmyrrlḷḷvśśsh"
# Two stand-ins, resolved once a word is whole: the loss of the inherent vowel, and the anusvara.
_NO_VOWEL, _NASAL, _SOUTHERN_NASAL = "\1", "\2", "\3"
_IN_EVERY_BLOCK = {
    **dict.fromkeys([0x01, 0x02], _NASAL),
    0x03: "h",
    **dict(enumerate(_VOWELS, 0x05)),
    **{at: f"{consonant}a" for at, consonant in enumerate(_CONSONANTS, 0x15)},
    **{at: _NO_VOWEL + vowel for at, vowel in enumerate([*_VOWELS[1:7], "ru", *_VOWELS[8:], ""], 0x3E)},
}
_IN_ONE_BLOCK = {
    "ৎ": "t",
    "ৰ": "ra",
    "ৱ": "va",
    "ୟ": "ya",
    "ୱ": "va",
    "ੜ": "ḍa",
    "ೞ": "ḷa",
    "\u0a70": _NASAL,
    "\u0d57": _NO_VOWEL + "au",
    **dict(zip("ൺൻർൽൾൿ", "ṇnrlḷk", strict=True)),
}
_CYRILLIC = {
    **dict(zip("абвгдеёжзийклмнопрстуфхцчшыэіґўјђћ", "abvgdeežzijklmnoprstufhcčšyeigvjđć", strict=True)),
    "щ": "šč",
    "ъ": "",
    "ь": "",
    "ю": "ju",
    "я": "ja",
    "є": "je",
    "ї": "ji",
    "љ": "lj",
    "њ": "nj",
    "џ": "dž",
}
_WX = str.maketrans(
    {
        **dict(zip("AIUeoKGfCJFtTdDNwWxXPBSRH", "āīūēōkgṅcjñṭṭḍḍṇttddpbśśh", strict=True)),
        "E": "ai",
        "O": "au",
        "q": "ru",
        "Q": "ru",
        "M": _NASAL,
        "z": _NASAL,
        "Z": "",
    }
)
_WX_PAIRS = {"ēV": "e", "ōV": "o", "aiY": "e", "auY": "o", "lYY": "ḷ", "lY": "ḷ", "V": "", "Y": ""}
_INNER_CAPITAL = re.compile("[a-z][A-Z]")


class _Letters(dict[int, str]):
    """A table for `str.translate` that fills itself."""

    def __missing__(self, code: int) -> str:
        self[code] = _spelling_of(chr(code))
        return self[code]


def _spelling_of(char: str) -> str:
    if char.isdecimal():
        return NUMBER
    if char in _IN_ONE_BLOCK:
        return _IN_ONE_BLOCK[char]
    if ord(char) in _BRAHMIC:
        letters = _IN_EVERY_BLOCK.get(ord(char) % 128, "")
        return _SOUTHERN_NASAL if letters == _NASAL and ord(char) in _SOUTHERN else letters
    if char.isalpha() and unicodedata.name(char, "").startswith("LATIN"):
        return char
    if char in _CYRILLIC:
        return _CYRILLIC[char]
    return "".join(filter(str.isalpha, anyascii(char).lower())) if char.isalpha() else ""


_LETTERS = _Letters({ord(char): char for char in ("\n", _NASAL)})


def is_wx(words: Sequence[str]) -> bool:
    """WX writes long vowels and aspirates as capitals, which other spellings seldom have inside a word."""
    return sum(bool(_INNER_CAPITAL.search(word)) for word in words) > len(words) / 5


def romanise(words: Sequence[str], wx: bool = False) -> list[str]:
    """Each word in lower-case letters. One without letters or digits is empty."""
    text = unicodedata.normalize("NFC", "".join(f"{word}\n" for word in words))
    if wx:
        text = text.translate(_WX)
        for pair, letter in _WX_PAIRS.items():
            text = text.replace(pair, letter)
    text = text.lower().translate(_LETTERS).replace("a" + _NO_VOWEL, "").replace(_NO_VOWEL, "")
    text = text.replace(_SOUTHERN_NASAL + "\n", "m\n").replace(_SOUTHERN_NASAL, _NASAL)
    text = re.sub(f"{_NASAL}(?=[pbm])", "m", text).replace(_NASAL, "n")
    return [word[:LONGEST_SPELLING] for word in re.sub(f"{NUMBER}{NUMBER}+", NUMBER, text).split("\n")[:-1]]
