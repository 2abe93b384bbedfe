"""The arrays of a cognate run's store, and the run as pandas tables."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from kinlang.errors import KinlangError
from kinlang.io.files import Location
from kinlang.io.stores import reconstruction
from kinlang.io.stores.store import Store, Variable
from kinlang.io.tables import Columns, name_key
from kinlang.io.wordlists.wordlist import FIRST_LINE, WordList, numbered_sets_in, read_sets
from kinlang.kernels.arrays import Doubles, Longs
from kinlang.linguistics.tree import Tree

if TYPE_CHECKING:
    import pandas as pd

KIND = "cognates"
FOUND_COLUMNS = ("AUTOCOGID", "AUTOCOGID_CONFIDENCE")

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
    "sets/origin": Variable(("word",), np.int32, "The lowest node that is above all of the set's words"),
    "merges/word": Variable(("merge",), np.int32, "The word that heads the group that is joined"),
    "merges/into": Variable(("merge",), np.int32, "The word that heads the other group, and then both"),
    "merges/score": Variable(("merge",), np.float32, "The method's score; infinite for its starting groups"),
    "merges/level": Variable(("merge",), np.float32, "The lowest score so far in the concept"),
    "doubts/word": Variable(("doubt",), np.int32, "A word whose known set the model doubts, worst first"),
    "doubts/rival": Variable(("doubt",), np.int32, "A word of the known set that fits it better, or -1"),
    "doubts/margin": Variable(("doubt",), np.float32, "By how much, in mean probability"),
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


def write_tree(store: Store, tree: Tree) -> None:
    store.write_described(SCHEMA, {"tree/parent": tree.parent, "tree/label": tree.label})


def write_words(store: Store, wordlist: WordList) -> None:
    arrays = {
        "words/header": wordlist.header,
        "words/cells": wordlist.columns,
        "words/id": wordlist.ids,
        "words/doculect": wordlist.doculects,
        "words/concept": wordlist.concepts,
        "words/segments": wordlist.segments,
        "words/expert_set": wordlist.expert_sets,
    }
    store.write_described(SCHEMA, arrays)


def open_run(store: Location) -> CognateRun:
    """Open the finished store of a cognate run."""
    return CognateRun(Store.open(store))


class CognateRun:
    """The results of `kinlang cognates`. Each method reads its table from the store."""

    def __init__(self, store: Store) -> None:
        self.store = store.expect(KIND)

    def added_columns(self) -> dict[str, Any]:
        """The found sets and their confidence, and PROTOFORM if it is there."""
        added = dict(zip(FOUND_COLUMNS, (self.store.read("sets/id"), self.confidence()), strict=True))
        if ancestors := reconstruction.finished_in(self.store):
            added["PROTOFORM"] = reconstruction.protoforms(ancestors, self.tree())
        return added

    def word_columns(self) -> Columns:
        added = self.added_columns()
        names = make_room(self.store.read("words/header").tolist(), list(added))
        return [*zip(names, self.store.read("words/cells"), strict=True), *added.items()]

    def words(self) -> pd.DataFrame:
        """Every input row and column, with AUTOCOGID, AUTOCOGID_CONFIDENCE and any PROTOFORM."""
        return _frame(self.word_columns())

    def wordlist(self) -> WordList:
        names = "header", "cells", "id", "doculect", "concept", "segments", "expert_set"
        header, cells, ids, doculects, concepts, segments, expert = (
            self.store.read(f"words/{name}").tolist() for name in names
        )
        lines, named = range(FIRST_LINE, FIRST_LINE + len(ids)), self.store.record.get("named_columns", {})
        return WordList(
            self.store.name, header, cells, lines, ids, doculects, concepts, segments, expert, named
        )

    def confidence(self) -> Doubles:
        return self.store.read("sets/confidence").astype(float).round(3)

    def numbered_sets(self, words: WordList, column: str | None) -> Longs:
        """Each word's set, from 0 or else -1: those that were found, or those in a column."""
        return (
            self.store.read("sets/id").astype(np.int64) - 1
            if column is None
            else numbered_sets_in(words, column)
        )

    def given_sets(self) -> list[str] | None:
        """The column that --known named."""
        name = self.store.record["options"]["known"]
        return None if name is None else read_sets(self.wordlist(), name)

    def _read(self, group: str, *names: str) -> Columns:
        return [(name, self.store.read(f"{group}/{name}")) for name in names]

    def merges(self) -> pd.DataFrame:
        """The order in which groups were joined, each named by the row of the word that heads it."""
        return _frame(self._read("merges", "word", "into", "score", "level"))

    def doubt_columns(self) -> Columns:
        if (sets := self.given_sets()) is None:
            raise KinlangError(f"{self.store.name} was run without --known, so it doubts no judgment")
        word, rival, margin = (values for _, values in self._read("doubts", "word", "rival", "margin"))
        described = dict(
            self._read("words", "id", "doculect", "concept", "segments"), set=np.array(sets, object)
        )
        return [
            ("row", word),
            *((name, values[word]) for name, values in described.items()),
            *((f"rival_{name}", np.append(described[name], "")[rival]) for name in ("set", "segments")),
            ("margin", margin.astype(float).round(3)),
        ]

    def doubts(self) -> pd.DataFrame:
        """The words whose --known set the model doubts, worst first, with the set that fits better."""
        return _frame(self.doubt_columns())

    def reconstruction(self) -> Store:
        if (store := reconstruction.finished_in(self.store)) is None:
            raise KinlangError(f"{self.store.name} has no reconstruction. Run `kinlang reconstruct` first.")
        return store

    def reconstruction_of(self, column: str | None) -> Store | None:
        """The reconstruction, if there is one and it is of these sets."""
        store = reconstruction.finished_in(self.store)
        return (
            store
            if store and name_key(store.record["options"]["sets"] or "") == name_key(column or "")
            else None
        )

    def _by_node(self, label: str, group: str, *names: str) -> Columns:
        store = self.reconstruction()
        columns = {name: store.read(f"{group}/{name}") for name in ("node", *names)}
        return [(label, self.store.read("tree/label")[columns["node"]]), *columns.items()]

    def ancestors(self) -> pd.DataFrame:
        """The reconstructed word of each set at each node between its top and its words."""
        return _frame(self._by_node("label", "ancestors", "set", "form", "alignment"))

    def alignments(self) -> pd.DataFrame:
        """For each word, its set in `ancestors` and its sounds in that set's columns."""
        store = self.reconstruction()
        aligned = [(name, store.read(f"words/{name}")) for name in ("set", "alignment")]
        return _frame(self._read("words", "doculect", "concept") + aligned)

    def change_columns(self) -> Columns:
        return self._by_node("branch", "laws", "source", "target", "context", "count", "cases", "examples")

    def sound_changes(self) -> pd.DataFrame:
        """The sound laws of the reconstruction, with their contexts, counts and examples."""
        return _frame(self.change_columns())

    def tree(self) -> Tree:
        return Tree(self.store.read("tree/parent"), self.store.read("tree/label").tolist())

    def node_names(self) -> dict[str, str]:
        """Glottolog's names for the labels of the tree's ancestors."""
        return self.store.record.get("node_names", {})

    def sound_laws(self) -> pd.DataFrame:
        """A row for each edit that a branch is seen to make, copies included."""
        laws = self._read("sound_laws", "node", "source", "target", "probability", "count")
        return _frame([("branch", self.store.read("tree/label")[laws[0][1]]), *laws])

    def branches(self) -> pd.DataFrame:
        """A row for each node of the tree, with the innovation rate of the branch that leads to it."""
        columns = self._read("tree", "label", "parent") + self._read("model", "innovation_rate")
        return _frame(columns).rename_axis("node")

    def log_likelihood(self) -> pd.Series[float]:
        return _frame(self._read("model", "log_likelihood")).rename_axis("iteration")["log_likelihood"]


def make_room(header: Sequence[Any], added: Sequence[str] = FOUND_COLUMNS) -> list[Any]:
    """Rename an earlier run's columns to INPUT_AUTOCOGID and so on."""
    taken, names = {str(name).upper() for name in header}, list(header)
    for at, name in enumerate(header):
        while str(name).upper() in added and names[at].upper() in taken:
            names[at] = f"INPUT_{names[at]}"
    return names


def _frame(columns: Columns) -> pd.DataFrame:
    import pandas as pd  # The command line seldom needs it, and it is slow to import.

    names, values = zip(*columns, strict=True)
    return pd.DataFrame(dict(enumerate(values))).set_axis(list(names), axis="columns")
