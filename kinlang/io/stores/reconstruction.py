"""A reconstruction: a store of its own inside that of its cognate run."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from kinlang.errors import log
from kinlang.io.stores.store import Store, Variable
from kinlang.linguistics.tree import Tree

KIND = "reconstruction"

SCHEMA = {
    "words/set": Variable(("word",), np.int32, "The word's set, or -1"),
    "words/alignment": Variable(("word",), str, "Its sounds in the set's columns, with - for a gap"),
    "ancestors/set": Variable(("ancestor",), np.int32, "The set; its nodes follow in preorder"),
    "ancestors/node": Variable(("ancestor",), np.int32, "A node on the way from the set's top to its words"),
    "ancestors/form": Variable(("ancestor",), str, "The node's word"),
    "ancestors/alignment": Variable(("ancestor",), str, "The same in the set's columns"),
    "laws/node": Variable(("law",), np.int32, "The node that the branch leads to"),
    "laws/source": Variable(("law",), str, "The parent's sound; empty for an insertion"),
    "laws/target": Variable(("law",), str, "The child's sound; empty for a loss"),
    "laws/context": Variable(("law",), str, "Such as V_V or _#; empty for any"),
    "laws/count": Variable(("law",), np.int32, "How often the change is reconstructed"),
    "laws/cases": Variable(("law",), np.int32, "How often it could have been"),
    "laws/examples": Variable(("law",), str, "Up to three words"),
}


def location_in(run: Store) -> str:
    return f"{run.name.rstrip('/')}/{KIND}"


def finished_in(run: Store) -> Store | None:
    record = run.attributes_of(KIND).get("kinlang")
    if record and not record["complete"]:
        log.warning("%s has an unfinished reconstruction. Run `kinlang reconstruct` again.", run.name)
    return Store.open(location_in(run)) if record and record["complete"] else None


def protoforms(store: Store, tree: Tree) -> NDArray[Any]:
    """For each word, its set's form at the lowest of its nodes that is the chosen node or above it.

    A set that has no such node arose lower down, or elsewhere, and gives the form at its own top.
    """
    sets, nodes, word_set = (store.read(name) for name in ("ancestors/set", "ancestors/node", "words/set"))
    rows = np.flatnonzero(
        np.isin(nodes, tree.path_to(store.record["node"])) | (np.diff(sets, prepend=-1) > 0)
    )
    chosen = np.full(word_set.max() + 2, -1)
    np.maximum.at(chosen, sets[rows], rows)
    return np.append(store.read("ancestors/form"), "")[chosen[word_set]]
