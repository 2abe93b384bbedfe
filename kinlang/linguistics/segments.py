"""Split a form, as a linguist typed it, into segments."""

import unicodedata

import regex

BOUNDARY = "+"

_ASIDE = regex.compile(r"\([^()]*\)|\[[^\[\]]*\]|\{[^{}]*\}|<[^<>]*>")
_VARIANTS = regex.compile(r"[,;/|~>]")
_TONE = r"[0-9⁰¹²³⁴⁵⁶⁷⁸⁹₀-₉˥-˩]"
_PRENASAL = "[ᵐⁿᵑᶮᶯᶬᶰ]"
_LETTER = r"[[\p{L}\p{Co}ʔ']--\p{Lm}]"
_MARK = rf"[[\p{{M}}\p{{Lm}}]--[\u035c\u0361]--{_PRENASAL}]"
_SEGMENT = regex.compile(
    rf"""(?V1x)
      {_PRENASAL}* (?: (?:{_LETTER}|^\p{{Lm}}(?={_LETTER})) (?:{_MARK}|[\u035c\u0361]{_LETTER}|{_PRENASAL}(?!{_LETTER}))* )
    | {_TONE}+
    | (?P<boundary> [-‐-―−+_=\#\s]+ )
    """
)
_RESPELT = str.maketrans(
    dict.fromkeys("’‘ʻʼꞌ`′", "'")
    | dict.fromkeys(":·", "ː")
    | dict.fromkeys("ˈˌ\u00ad\u200b\u200c\u200d\u2060\ufeff")
)


def segment(form: str) -> list[str]:
    """The segments of the entry's first variant, without its bracketed parts.

    Diacritics, length marks and tie bars stay with their letter, a tone number is a segment, and
    hyphens and spaces inside the word become `+`. A form with no letters has no segments.
    """
    if form.isascii() and form.isalpha():
        return list(form.lower())
    text = unicodedata.normalize("NFC", form.lower()).translate(_RESPELT)
    bare, removed = _ASIDE.subn("", text)
    while removed:
        bare, removed = _ASIDE.subn("", bare)
    # The whole text comes last for entries such as `[iana]`, which are nothing but an aside.
    for variant in _VARIANTS.split(bare) + _VARIANTS.split(text):
        parts = [BOUNDARY if found["boundary"] else found[0] for found in _SEGMENT.finditer(variant)]
        if any(part[0].isalpha() or not part[0].isprintable() for part in parts):
            return _tidy_boundaries(parts)
    return []


def _tidy_boundaries(parts: list[str]) -> list[str]:
    morphemes = (morpheme.split() for morpheme in " ".join(parts).split(BOUNDARY))
    return f" {BOUNDARY} ".join(" ".join(morpheme) for morpheme in morphemes if morpheme).split()
