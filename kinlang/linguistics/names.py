"""The ways in which people and files name a doculect, a concept or a node."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

_GLOTTOCODE = re.compile(r"(?<![a-z0-9])[a-z0-9]{4}\d{4}(?![a-z0-9])")
_RESPELT = str.maketrans("’‘ʻʼ_", "'''' ")


class Doculect(NamedTuple):
    name: str
    id: str = ""  # in a CLDF dataset
    glottocode: str = ""
    language_code: str = ""  # for a dialect, the glottocode of its language


def loose(name: str) -> str:
    """Newick writes a space as an underscore, and editors curl apostrophes."""
    return " ".join(unicodedata.normalize("NFC", name).translate(_RESPELT).casefold().split())


def glottocode_in(label: str) -> str:
    found = _GLOTTOCODE.search(label)
    return found[0] if found else ""


def with_near_miss(name: str, others: Sequence[str], whose: str) -> str:
    from rapidfuzz import fuzz, process

    near = process.extractOne(name, others, scorer=fuzz.ratio, processor=loose, score_cutoff=75)
    return f"{name} (is it {whose} {near[0]}?)" if near else name
