"""A word list that has been read, and the cognate sets in its columns."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kinlang.errors import KinlangError, some_of
from kinlang.io.tables import Columns, as_text, name_key
from kinlang.io.wordlists.columns import ColumnFinder
from kinlang.linguistics.names import Doculect

FIRST_LINE = 2  # Rows that come from no file get the lines that they would have below a header.
NOT_JUDGED = {"", "0", "-", "?", "NA", "N/A", "#N/A", "NAN", "NONE", "NULL"}

_INVISIBLE = re.compile("[\x00\u00ad\u200b\ufeff]")
_AS_SPREADSHEETS_WRITE_IT = re.compile(r"-?\d+\.0+|-?\d(\.\d+)?[eE]\+\d+")


@dataclass(frozen=True)
class WordList:
    """The input's cells as they came, and what was read from them, with one item for each row."""

    source: str
    header: Sequence[str]
    columns: Sequence[Sequence[str]]
    lines: Sequence[int]
    ids: Sequence[str]  # "" where there is none
    doculects: Sequence[str]
    concepts: Sequence[str]
    segments: Sequence[str]  # divided by spaces
    expert_sets: Sequence[str]  # "" where the word is not judged
    named: Mapping[str, str]  # the user's own choice of column for some roles
    location: str = ""  # of the file, if there was one

    def keeping(self, is_kept: Sequence[bool]) -> "WordList":
        names = "lines", "ids", "doculects", "concepts", "segments", "expert_sets"
        rows: dict[str, Any] = {name: list(compress(getattr(self, name), is_kept)) for name in names}
        return replace(self, columns=[list(compress(column, is_kept)) for column in self.columns], **rows)

    @property
    def titled(self) -> Columns:
        return list(zip(self.header, self.columns, strict=True))

    def called(self, name: str) -> list[Sequence[str]]:
        """The columns of this name."""
        return [cells for title, cells in self.titled if name_key(title) == name_key(name)]

    def in_role(self, role: str) -> list[Sequence[str]]:
        """The columns of this role, best first."""
        return [self.columns[at] for at in ColumnFinder(self.named).matches(self.header)[role]]

    def forms(self) -> Sequence[str]:
        """Each entry as it was typed, or failing that its segments."""
        forms: Sequence[str] = [""] * len(self.lines)
        for column in self.in_role("form"):
            forms = [form or cell.strip() for form, cell in zip(forms, column, strict=True)]
        return [
            form or segments.replace(" ", "") for form, segments in zip(forms, self.segments, strict=True)
        ]

    @cached_property
    def identities(self) -> list[Doculect]:
        """The doculects, by name."""
        ids = looked_up(self.doculects, self.called("Language_ID"))
        codes = looked_up(self.doculects, self.in_role("glottocode"))
        names = sorted(set(self.doculects))
        return [Doculect(name, ids.get(name, ""), codes.get(name, "").lower()) for name in names]


def looked_up(names: Sequence[str], columns: Sequence[Sequence[str]]) -> dict[str, str]:
    """What the first of the columns, if there is one, says of each doculect or concept."""
    pairs = dict.fromkeys(zip(names, columns[0], strict=True)) if columns else {}
    return {name: cell.strip() for name, cell in pairs if cell.strip()}


def tidy_name(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", cell)).split())


def set_id(cell: str) -> str:
    name = unicodedata.normalize("NFKC", tidy_name(cell)).replace("\u2212", "-")
    if _AS_SPREADSHEETS_WRITE_IT.fullmatch(name):
        name = as_text(float(name))
    return "" if name.upper() in NOT_JUDGED else name


def read_sets(wordlist: WordList, name: str) -> list[str]:
    """The cognate sets in the column of this name, with "" for a word that is not judged."""
    header, source, found = wordlist.header, wordlist.source, wordlist.called(name)
    if len(found) != 1:
        problem = "two columns are" if found else "no column is"
        raise KinlangError(f"{source}: {problem} called {name}. The columns are {some_of(list(header), 30)}.")
    sets = list(map(cache(set_id), found[0]))
    if not any(sets):
        raise KinlangError(f"{source}: the column {name} gives no word a set")
    return sets


def number_sets(concepts: Sequence[str], sets: Sequence[str]) -> NDArray[np.int64]:
    """A number for each word's set, or -1. No set spans two concepts."""
    keys = list(zip(concepts, sets, strict=True))
    number = {key: at for at, key in enumerate(sorted({key for key in keys if key[1]}))}
    return np.array([number.get(key, -1) for key in keys], np.int64)


def with_lone_words(sets: NDArray[np.int64]) -> NDArray[np.int64]:
    """Each word that has no set gets a negative number of its own."""
    return np.where(sets >= 0, sets, -1 - np.arange(len(sets)))


def numbered_sets_in(wordlist: WordList, column: str) -> NDArray[np.int64]:
    return number_sets(wordlist.concepts, read_sets(wordlist, column))
