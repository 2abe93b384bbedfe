"""Write a CLDF Wordlist. pycldf's own writer would take longer than the search for cognates."""

import csv
import io
import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from kinlang import __version__
from kinlang.errors import KinlangError
from kinlang.io.exports.naming import beside, identifiers, ids_or_numbers
from kinlang.io.exports.tsv import as_cells
from kinlang.io.files import Location, exists, read_text, sibling_of, suffix_of, write_bytes
from kinlang.io.tables import Columns
from kinlang.io.wordlists.wordlist import WordList, looked_up
from kinlang.kernels.arrays import Longs
from kinlang.linguistics.tree import Tree

TERMS = "http://cldf.clld.org/v1.0/terms.rdf#"
METADATA, TREE_FILE, MAKER = "cldf-metadata.json", "tree.nwk", "kinlang"
FILES = {
    "FormTable": "forms.csv",
    "LanguageTable": "languages.csv",
    "ParameterTable": "parameters.csv",
    "CognateTable": "cognates.csv",
    "CognatesetTable": "cognatesets.csv",
    "TreeTable": "trees.csv",
    "MediaTable": "media.csv",
}
# Each standard column's term, and the table that it refers to.
STANDARD = {
    "ID": ("id", None),
    "Name": ("name", None),
    "Form": ("form", None),
    "Segments": ("segments", None),
    "Alignment": ("alignment", None),
    "Glottocode": ("glottocode", None),
    "Concepticon_ID": ("concepticonReference", None),
    "Tree_Is_Rooted": ("treeIsRooted", None),
    "Media_Type": ("mediaType", None),
    "Download_URL": ("downloadUrl", None),
    "Language_ID": ("languageReference", "LanguageTable"),
    "Parameter_ID": ("parameterReference", "ParameterTable"),
    "Form_ID": ("formReference", "FormTable"),
    "Cognateset_ID": ("cognatesetReference", "CognatesetTable"),
    "Media_ID": ("mediaReference", "MediaTable"),
}
_SHAPES: dict[str, dict[str, Any]] = {
    "Segments": {"separator": " "},
    "Alignment": {"separator": " "},
    "Confidence": {"datatype": "decimal"},
    "Download_URL": {"datatype": "anyURI"},
    "Tree_Is_Rooted": {"datatype": {"base": "boolean", "format": "Yes|No"}},
}
_ID, _GLOTTOCODE = re.compile(r"[\w-]+", re.ASCII), re.compile(r"[a-z0-9]{4}[1-9][0-9]{3}")

Tables = dict[str, Columns]


def _ids(names: Sequence[str], given: Sequence[Sequence[str]], fallback: str) -> dict[str, str]:
    """The input's own IDs if they will do."""
    distinct, own = list(dict.fromkeys(names)), looked_up(names, given)
    if len(set(own.values())) == len(distinct) and all(map(_ID.fullmatch, own.values())):
        return {name: own[name] for name in distinct}
    return dict(zip(distinct, identifiers(distinct, fallback), strict=True))


def cldf_tables(
    words: WordList,
    tree: Tree,
    sets: Longs,
    of_word: Mapping[str, Any],
    of_set: Mapping[str, Any],
    method: str,
) -> tuple[Tables, str]:
    """The tables, and the tree with language IDs. `of_word` and `of_set` have an item for every word."""
    languages = _ids(words.doculects, words.called("Language_ID"), "L")
    concepts = _ids(words.concepts, words.called("Parameter_ID"), "C")
    ids = ids_or_numbers(words.ids, _ID)
    codes = {one.name: one.glottocode for one in words.identities if _GLOTTOCODE.fullmatch(one.glottocode)}
    links = looked_up(words.concepts, words.called("Concepticon_ID"))
    forms = {
        "ID": ids,
        "Language_ID": list(map(languages.get, words.doculects)),
        "Parameter_ID": list(map(concepts.get, words.concepts)),
        "Form": words.forms(),
        "Segments": words.segments,
    }
    elsewhere = [
        ("DOCULECT", words.doculects),
        ("CONCEPT", words.concepts),
        ("GLOTTOCODE", [codes.get(name, "") for name in words.doculects]),
        ("CONCEPTICON_ID", [links.get(name, "") for name in words.concepts]),
    ]
    others = beside([*forms.items(), *elsewhere], words.titled, [*STANDARD, *_SHAPES, "COGID", "COGIDS"])
    members = np.flatnonzero(sets >= 0)
    firsts = members[np.unique(sets[members], return_index=True)[1]]

    def at(rows: Longs, **columns: Any) -> Columns:
        return [(name, as_cells(values, rows)) for name, values in columns.items()]

    leaves = tree.leaves()
    labels = dict(zip(leaves.values(), map(languages.__getitem__, leaves), strict=True))
    tables: Tables = {
        "FormTable": [*forms.items(), *others],
        "LanguageTable": [
            ("ID", list(languages.values())),
            ("Name", list(languages)),
            ("Glottocode", [codes.get(name, "") for name in languages]),
        ],
        "ParameterTable": [
            ("ID", list(concepts.values())),
            ("Name", list(concepts)),
            ("Concepticon_ID", [links.get(name, "") for name in concepts]),
        ],
        "CognateTable": [
            *at(members, ID=ids, Form_ID=ids, Cognateset_ID=sets + 1, **of_word),
            ("Cognate_Detection_Method", [method] * len(members)),
        ],
        "CognatesetTable": at(firsts, ID=sets + 1, Parameter_ID=forms["Parameter_ID"], **of_set),
        "TreeTable": [("ID", ["1"]), ("Name", ["1"]), ("Tree_Is_Rooted", ["Yes"]), ("Media_ID", ["tree"])],
        "MediaTable": [("ID", ["tree"]), ("Media_Type", ["text/x-nh"]), ("Download_URL", [TREE_FILE])],
    }
    return tables, Tree(tree.parent, [labels.get(node, "") for node in range(len(tree))]).to_newick()


def write_cldf(output: Location, tables: Tables, newick: str) -> None:
    """`output` is a folder, or the metadata file in it. Only a dataset that kinlang wrote is replaced."""
    metadata = str(output) if suffix_of(output) == ".json" else f"{str(output).rstrip('/')}/{METADATA}"
    paths = [metadata, *(sibling_of(metadata, name) for name in (TREE_FILE, *FILES.values()))]
    is_ours = exists(metadata) and f'"dc:title": "{MAKER}"' in read_text(metadata)
    if not is_ours and (found := next(filter(exists, paths), None)):
        raise KinlangError(f"{found} exists, and is not from an export by kinlang. Choose another folder.")
    description = {
        "@context": ["http://www.w3.org/ns/csvw", {"@language": "en"}],
        "dc:conformsTo": f"{TERMS}Wordlist",
        "prov:wasGeneratedBy": [{"dc:title": MAKER, "dc:description": __version__}],
        "dialect": {"commentPrefix": None},
        "tables": [_describe(component, columns) for component, columns in tables.items()],
    }
    # The metadata comes first, so that an export which was cut short can be repeated.
    write_bytes(metadata, json.dumps(description, indent=2, ensure_ascii=False).encode())
    write_bytes(sibling_of(metadata, TREE_FILE), f"{newick}\n".encode())
    for component, columns in tables.items():
        names, values = zip(*columns, strict=True)
        csv.writer(text := io.StringIO()).writerows([names, *zip(*values, strict=True)])
        write_bytes(sibling_of(metadata, FILES[component]), text.getvalue().encode())


def _describe(component: str, columns: Columns) -> dict[str, Any]:
    described, keys = [], []
    for number, (name, _) in enumerate(columns):
        # CSVW limits a column's name, but not the title that stands in the file.
        is_plain = re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII)
        column = {"name": name} if is_plain else {"name": f"Column.{number + 1}", "titles": name}
        term, target = STANDARD.get(name, (None, None))
        described.append(
            column
            | {"datatype": "string"}
            | _SHAPES.get(name, {})
            | ({"propertyUrl": TERMS + term} if term else {})
        )
        if target:
            reference = {"resource": FILES[target], "columnReference": ["ID"]}
            keys.append({"columnReference": [name], "reference": reference})
    return {
        "url": FILES[component],
        "dc:conformsTo": TERMS + component,
        "tableSchema": {"columns": described, "primaryKey": ["ID"], "foreignKeys": keys},
    }
