"""Split a form, as a linguist typed it, into segments."""

import re
import unicodedata

import regex

BOUNDARY = "+"

_ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|\{[^{}]*\}|<[^<>]*>")
_VARIANTS = re.compile(r"[,;/~>]|\s\|\s")
_TONE = r"[0-9⁰¹²³⁴⁵⁶⁷⁸⁹₀-₉˥-˩]"
_PRENASAL = "[ᵐⁿᵑᶮᶯᶬᶰ]"
_LETTER = r"[[\p{L}\p{Co}ʔ']--\p{Lm}]"
_MARK = rf"[[\p{{M}}\p{{Lm}}]--[\u035c\u0361]--{_PRENASAL}]"
_TIE = r"[\u035c\u0361]"
_ONSET = rf"{_PRENASAL}* (?: {_LETTER} | ^\p{{Lm}}(?={_LETTER}) )"
_TAIL = rf"(?: {_MARK} | {_TIE}{_LETTER} | {_PRENASAL}(?!{_LETTER}) )*"
_SEGMENT = regex.compile(rf"(?V1x) {_ONSET}{_TAIL} | {_TONE}+")
_BOUNDARIES = re.compile(r"[-‐-―−+_=#|\s]+")
_HAS_LETTER = regex.compile(r"[\p{L}\p{Co}]")
_NEEDS_CARE = regex.compile(r"[^\p{Ll}\p{Lo}]")
_RESPELT = str.maketrans(
    dict.fromkeys("’‘ʻʼꞌ`′", "'")
    | dict.fromkeys(":·", "ː")
    | dict.fromkeys("ˈˌ\u00ad\u200b\u200c\u200d\u2060\ufeff")
)


def segment(form: str) -> list[str]:
    """The segments of the entry's first variant, without its bracketed parts.

    Diacritics, length marks and tie bars stay with their letter, a tone number is a segment, and
    hyphens, bars and spaces inside the word become `+`. A form with no letters has no segments.
    """
    text = unicodedata.normalize("NFC", form.lower())
    if not _NEEDS_CARE.search(text):
        return list(text)
    text = text.translate(_RESPELT)
    bare, removed = _ASIDE.subn("", text)
    while removed:
        bare, removed = _ASIDE.subn("", bare)
    # The whole text comes last for entries such as `[iana]`, which are nothing but an aside.
    for variant in _VARIANTS.split(f"{bare},{text}"):
        if _HAS_LETTER.search(variant):
            morphemes = filter(None, map(_SEGMENT.findall, _BOUNDARIES.split(variant)))
            return [part for morpheme in morphemes for part in (BOUNDARY, *morpheme)][1:]
    return []
