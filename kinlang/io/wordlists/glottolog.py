"""Glottolog's table of languoids, which has what its trees lack: names, dialects and isolates."""

from collections.abc import Sequence
from typing import NamedTuple

from kinlang.errors import KinlangError, log
from kinlang.io.files import Location, PassingFault, exists, sibling_of
from kinlang.io.tables import name_key, read_table, share_of
from kinlang.linguistics.names import Doculect
from kinlang.linguistics.tree import Clade

TABLE = "languages.csv"
_COLUMNS = ("ID", "Name", "Language_ID", "Family_ID", "Level")


class Glottolog(NamedTuple):
    names: dict[str, str]
    language_of: dict[str, str]  # for dialects
    isolates: set[str]

    @classmethod
    def beside(cls, tree: Location) -> "Glottolog | None":
        """Glottolog publishes the table in the folder of its trees."""
        try:
            if not exists(table := sibling_of(tree, TABLE)):
                return None
            languoids = read_table(table, share_of(_COLUMNS), strict=True)
        except PassingFault:
            raise
        except KinlangError as error:  # Nobody asked for it, and it may be another file of that name.
            log.warning("The tree is read without %s: %s", TABLE, error)
            return None
        header = list(map(name_key, languoids.header))
        if share_of(_COLUMNS)(header) < 1:
            return None
        code, name, language, family, level = (header.index(name_key(column)) for column in _COLUMNS)
        rows = [row for row in languoids.rows if len(row) == len(header)]
        return cls(
            {row[code]: row[name] for row in rows},
            {row[code]: row[language] for row in rows if row[language]},
            {row[code] for row in rows if row[level] == "language" and not row[family]},
        )

    def with_languages(self, doculects: Sequence[Doculect]) -> list[Doculect]:
        codes = (one.glottocode or one.name for one in doculects)
        return [
            one._replace(language_code=self.language_of.get(code, ""))
            for one, code in zip(doculects, codes, strict=True)
        ]

    def isolates_among(self, doculects: Sequence[Doculect]) -> list[Clade]:
        """Each is a family of its own."""
        codes = {one.language_code or one.glottocode for one in doculects}
        return list(map(Clade, sorted(codes & self.isolates)))
