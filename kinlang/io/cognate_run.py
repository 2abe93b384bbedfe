"""The arrays of a cognate run's store, and the run as pandas tables."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from kinlang.io.files import Location
from kinlang.io.store import Store
from kinlang.io.wordlist import WordList
from kinlang.linguistics.tree import Tree

if TYPE_CHECKING:
    import pandas as pd

KIND = "cognates"
FOUND_COLUMNS = ("AUTOCOGID", "AUTOCOGID_CONFIDENCE")


class Variable(NamedTuple):
    dimensions: tuple[str, ...]
    dtype: type
    meaning: str


SCHEMA = {
    "words/header": Variable(("column",), str, "The input's column names"),
    "words/cells": Variable(("column", "word"), str, "The input's cells, as they came"),
    "words/id": Variable(("word",), str, "The ID, or empty"),
    "words/doculect": Variable(("word",), str, "The doculect"),
    "words/concept": Variable(("word",), str, "The concept"),
    "words/segments": Variable(("word",), str, "The segments, divided by spaces"),
    "words/expert_set": Variable(("word",), str, "The expert's set, or empty if not judged"),
    "tree/parent": Variable(("node",), np.int32, "The node's parent, in preorder; -1 at the root"),
    "tree/label": Variable(("node",), str, "The node's label; a leaf's is its doculect"),
    "sets/id": Variable(("word",), np.int32, "The found set, numbered from 1 across all concepts"),
    "sets/confidence": Variable(("word",), np.float32, "From 0 to 1; NaN for a form with no sounds"),
    "sets/origin": Variable(("word",), np.int32, "The node at which the set arose; -1 with no sounds"),
    "sound_laws/node": Variable(("law",), np.int32, "The node that the branch leads to"),
    "sound_laws/source": Variable(("law",), str, "The parent's sound; empty for an insertion"),
    "sound_laws/target": Variable(("law",), str, "The child's sound; empty for a deletion"),
    "sound_laws/probability": Variable(("law",), np.float32, "The probability of the edit"),
    "sound_laws/count": Variable(("law",), np.float32, "How often it is expected to have happened"),
    "model/alphabet": Variable(("sound",), str, "The sounds that the model tells apart"),
    "model/bigrams": Variable(("previous", "next"), np.float64, "The word model; last is the word's edge"),
    "model/innovation_rate": Variable(("node",), np.float64, "P(innovation) on the branch to the node"),
    "model/log_likelihood": Variable(("iteration",), np.float64, "At the start and after each iteration"),
}


def write_arrays(store: Store, arrays: Mapping[str, Any]) -> None:
    for path, values in arrays.items():
        dimensions, dtype, meaning = SCHEMA[path]
        store.write(path, np.asarray(values, "T" if dtype is str else dtype), dimensions, meaning=meaning)


def write_inputs(store: Store, wordlist: WordList, tree: Tree) -> None:
    arrays = {
        "words/header": wordlist.header,
        "words/cells": wordlist.columns,
        "words/id": wordlist.ids,
        "words/doculect": wordlist.doculects,
        "words/concept": wordlist.concepts,
        "words/segments": wordlist.segments,
        "words/expert_set": wordlist.expert_sets,
        "tree/parent": tree.parent,
        "tree/label": tree.label,
    }
    write_arrays(store, arrays)


def open_run(store: Location) -> CognateRun:
    """Open the finished store of a cognate run."""
    return CognateRun(Store.open(store))


class CognateRun:
    """The results of `kinlang cognates`. Each method reads its table from the store."""

    def __init__(self, store: Store) -> None:
        self.store = store.expect(KIND)

    def columns(self) -> list[tuple[str, Any]]:
        """The (name, values) of every input column, then of the found sets and their confidence."""
        found = self.store.read("sets/id"), self.store.read("sets/confidence").astype(float).round(3)
        names = [*make_room(self.store.read("words/header").tolist()), *FOUND_COLUMNS]
        return list(zip(names, [*self.store.read("words/cells"), *found], strict=True))

    def text_columns(self) -> list[list[str]]:
        """The columns as text, each headed by its name."""
        *given, (set_name, sets), (confidence_name, confidence) = self.columns()
        rounded = ["" if text == "nan" else text for text in map(str, confidence.tolist())]
        found = [[set_name, *map(str, sets.tolist())], [confidence_name, *rounded]]
        return [[name, *cells.tolist()] for name, cells in given] + found

    def words(self) -> pd.DataFrame:
        """Every input row and column, with AUTOCOGID and AUTOCOGID_CONFIDENCE."""
        names, values = zip(*self.columns(), strict=True)
        return _frame(dict(enumerate(values))).set_axis(list(names), axis="columns")

    def tree(self) -> Tree:
        return Tree(self.store.read("tree/parent"), self.store.read("tree/label").tolist())

    def sound_laws(self) -> pd.DataFrame:
        """A row for each edit that a branch is seen to make, copies included."""
        names = ("node", "source", "target", "probability", "count")
        laws = {name: self.store.read(f"sound_laws/{name}") for name in names}
        return _frame({"branch": self.store.read("tree/label")[laws["node"]], **laws})

    def branches(self) -> pd.DataFrame:
        """A row for each node of the tree, with the innovation rate of the branch that leads to it."""
        paths = {"label": "tree/label", "parent": "tree/parent", "innovation_rate": "model/innovation_rate"}
        return _frame({name: self.store.read(path) for name, path in paths.items()}).rename_axis("node")

    def log_likelihood(self) -> pd.Series[float]:
        table = _frame({"log_likelihood": self.store.read("model/log_likelihood")})
        return table.rename_axis("iteration")["log_likelihood"]


def make_room(header: Sequence[Any]) -> list[Any]:
    """Rename an earlier run's columns to INPUT_AUTOCOGID and so on."""
    taken, names = {str(name).upper() for name in header}, list(header)
    for at, name in enumerate(header):
        while str(name).upper() in FOUND_COLUMNS and names[at].upper() in taken:
            names[at] = f"INPUT_{names[at]}"
    return names


def _frame(columns: Mapping[Any, Any]) -> pd.DataFrame:
    import pandas as pd  # The command line seldom needs it, and it is slow to import.

    return pd.DataFrame(columns)
