"""Find a word list's columns by their meaning."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from kinlang.errors import KinlangError
from kinlang.io.tables import name_key

USUAL_NAMES = {
    "id": ("ID",),
    "doculect": ("DOCULECT", "LANGUAGE", "TAXON", "TAXA", "LANGUAGE_NAME", "LANGUAGE_ID", "VARIETY"),
    "concept": ("CONCEPT", "GLOSS", "MEANING", "CONCEPT_NAME", "PARAMETER_ID", "CONCEPTICON_GLOSS"),
    "segments": ("TOKENS", "SEGMENTS"),
    "form": ("IPA", "FORM", "VALUE", "WORD", "COUNTERPART"),
    "expert": ("COGID", "COGNATESET_ID", "COGNATE_CLASS", "COGNACY"),
    "glottocode": ("GLOTTOCODE", "GLOTTOLOG"),
}


@dataclass(frozen=True)
class ColumnFinder:
    named: Mapping[str, str]  # the user's own choice of column for some roles

    def __post_init__(self) -> None:
        if unknown := sorted(set(self.named) - set(USUAL_NAMES)):
            raise KinlangError(f"{unknown[0]!r} is not a column role. The roles: {', '.join(USUAL_NAMES)}.")

    def _names(self, role: str) -> Sequence[str]:
        if role in self.named:
            return [self.named[role]]
        if role == "segments" and "form" in self.named:
            return []  # Segments made from some other column would override the user's choice.
        taken = set(map(name_key, self.named.values()))
        return [name for name in USUAL_NAMES[role] if name_key(name) not in taken]

    @cached_property
    def _keys(self) -> dict[str, list[str]]:
        return {role: list(map(name_key, self._names(role))) for role in USUAL_NAMES}

    def matches(self, header: Sequence[str]) -> dict[str, list[int]]:
        positions = defaultdict(list)
        for at, name in enumerate(header):
            positions[name_key(name)].append(at)
        return {role: [at for key in keys for at in positions[key]] for role, keys in self._keys.items()}

    def score(self, header: Sequence[str]) -> float:
        """What share of the three things that a word list needs is in this row."""
        found = self.matches(header)
        return sum(map(bool, (found["doculect"], found["concept"], found["form"] or found["segments"]))) / 3

    def find(self, header: Sequence[str], where: str) -> dict[str, list[int]]:
        """The positions of each role's columns, best first."""
        found = self.matches(header)
        needed = {"doculect", "concept", *self.named} | (set() if found["segments"] else {"form"})
        problems = [
            f"{where}: no {role} column ({' or '.join(self._names(role)[:3])}). "
            f"Name it with --column {role}=NAME."
            for role in USUAL_NAMES
            if role in needed and not found[role]
        ]
        if problems:
            shown = ", ".join(repr(name[:40]) for name in header[:30])
            raise KinlangError("\n".join([*problems, f"The columns there are {shown}."]))
        for positions in found.values():
            if len(positions) > 1 and name_key(header[positions[0]]) == name_key(header[positions[1]]):
                raise KinlangError(f"{where}: two columns are called {header[positions[0]]}")
        return found
