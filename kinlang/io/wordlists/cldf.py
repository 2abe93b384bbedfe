"""Read a CLDF Wordlist as one table with a row for each form."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

from kinlang.errors import KinlangError, raise_problems
from kinlang.io.files import Location, exists, locate, read_text, sibling_of, suffix_of, without_query
from kinlang.io.tables import Table, name_key, read_table, share_of
from kinlang.linguistics.names import loose

FOLDERS = ("", "/cldf")
USUAL_METADATA = ("cldf-metadata.json", "Wordlist-metadata.json")


def find_metadata(location: Location) -> str | None:
    """The metadata file of the dataset at a location, or None if a plain file is there."""
    filesystem, path = locate(location)
    if suffix_of(location) == ".json":
        return str(location)
    top = without_query(location).rstrip("/")
    if top.startswith(("http://", "https://")):  # A web server need not list its folders.
        guesses = (f"{top}{folder}/{name}" for folder in FOLDERS for name in USUAL_METADATA)
        return None if suffix_of(location) in (".tsv", ".csv") else next(filter(exists, guesses), None)
    if not filesystem.isdir(path):
        return None
    for folder in FOLDERS:
        if filesystem.isdir(path + folder):
            names = [name.rpartition("/")[2] for name in filesystem.ls(path + folder, detail=False)]
            found = sorted(name for name in names if name.endswith("-metadata.json") and name[0] != ".")
            if len(found) > 1:
                raise KinlangError(f"{location} holds several datasets. Give one of {', '.join(found)}.")
            if found:
                return f"{top}{folder}/{found[0]}"
    raise KinlangError(f"{location} is a folder without a CLDF metadata file (*-metadata.json)")


@dataclass
class _Component:
    """One table of the dataset, whose columns are asked for by their CLDF term."""

    table: Table
    positions: dict[str, int]

    def __getitem__(self, term: str) -> list[str]:
        at = self.positions.get(term)
        return ["" if at is None else row[at] for row in self.table.rows]

    def by_id(self, term: str) -> dict[str, str]:
        return dict(zip(self["id"], self[term], strict=True))

    def names(self) -> dict[str, str]:
        """Each ID's name. One that is shared gains the ID, as in `Maori_85`."""
        names = {key: name.strip() or key for key, name in self.by_id("name").items()}
        uses = Counter(map(loose, names.values()))
        return {key: name if uses[loose(name)] == 1 else f"{name}_{key}" for key, name in names.items()}


def _read_component(metadata: str, description: Any) -> _Component:
    columns, location = description.tableSchema.columns, sibling_of(metadata, description.url.string)
    if not exists(location) and exists(f"{location}.zip"):
        location += ".zip"  # CLDF lets a large table be zipped in place.
    table = read_table(location, share_of([column.header for column in columns]), strict=True)
    width = len(table.header)
    rows = zip(table.lines, table.rows, strict=True)
    raise_problems(
        location,
        [(n, f"{len(row)} cells, but the header has {width}") for n, row in rows if len(row) != width],
    )
    # Where two headers differ only in case or spacing, the exact one counts.
    place = {key(title): at for key in (name_key, str) for at, title in enumerate(table.header)}
    positions = {}
    for column in (column for column in columns if column.propertyUrl and not column.virtual):
        titles = column.header, column.titles and column.titles.getfirst()
        found = [
            place[key(title)] for key in (str, name_key) for title in titles if title and key(title) in place
        ]
        if found:
            positions[column.propertyUrl.uri.rpartition("#")[2]] = found[0]
        elif column.required:
            raise KinlangError(
                f"{location}, line {table.header_line}: no column {column.header}, which is required"
            )
    return _Component(table, positions)


def read_forms(metadata: str) -> Table:
    """The form table, with the names, glottocodes and cognate sets that it refers to.

    COGID is a form's first cognate set, and COGIDS lists all of them.
    """
    from csvw import TableGroup
    from pycldf import Dataset

    text = read_text(metadata)
    try:
        dataset = Dataset(TableGroup.fromvalue(json.loads(text)))
        described = {
            name: dataset.get(f"{name}Table") for name in ("Form", "Language", "Parameter", "Cognate")
        }
    except (ValueError, TypeError, AttributeError, KeyError) as error:
        raise KinlangError(f"{metadata} is not CLDF metadata: {error}") from error
    if described["Form"] is None:
        raise KinlangError(f"{metadata} is not a CLDF Wordlist: it has no FormTable")
    absent = _Component(Table("", [], 0, [], []), {})
    forms, languages, parameters, cognates = (
        absent if table is None else _read_component(metadata, table) for table in described.values()
    )

    doculects, concepts, codes = languages.names(), parameters.names(), languages.by_id("glottocode")
    sets = defaultdict[str, list[str]](list)
    for table, form_term in (cognates, "formReference"), (forms, "id"):
        for form, cognate_set in zip(table[form_term], table["cognatesetReference"], strict=True):
            sets[form] += [cognate_set] if cognate_set else []
    added = {
        "DOCULECT": [doculects.get(key, key) for key in forms["languageReference"]],
        "CONCEPT": [concepts.get(key, key) for key in forms["parameterReference"]],
        "GLOTTOCODE": [codes.get(key, "") for key in forms["languageReference"]],
    }
    if any(sets.values()):
        added["COGID"] = [sets[form][0] if sets[form] else "" for form in forms["id"]]
        added["COGIDS"] = [" ".join(sets[form]) for form in forms["id"]]
    if any((links := parameters.by_id("concepticonReference")).values()):
        added["CONCEPTICON_ID"] = [links.get(key, "") for key in forms["parameterReference"]]
    for name, term in ("ID", "id"), ("FORM", "form"), ("SEGMENTS", "segments"):
        if term in forms.positions and name_key(forms.table.header[forms.positions[term]]) != name:
            added[name] = forms[term]
    own = [f"CLDF_{name}" if name_key(name) in map(name_key, added) else name for name in forms.table.header]
    rows = [[*row, *more] for row, *more in zip(forms.table.rows, *added.values(), strict=True)]
    return Table(forms.table.source, [*own, *added], forms.table.header_line, rows, forms.table.lines)
