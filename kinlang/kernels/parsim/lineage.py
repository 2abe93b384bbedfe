"""The part of the family tree that leads to one concept's words."""

from typing import NamedTuple

import numpy as np

from kinlang.kernels.arrays import Ints
from kinlang.kernels.jit import helper

HIDDEN = -1


class Lineage(NamedTuple):
    """Nodes with every parent before its children. The last ones are the entries, in their order."""

    parent: Ints  # -1 at the root, which is node 0
    branch: Ints  # the family tree's node, whose sound laws lead here
    word: Ints  # the attested word, or HIDDEN


@helper
def trace_lineage(tree_parent: Ints, entry_doculect: Ints, entry_word: Ints) -> Lineage:
    """Hang each entry where its doculect hangs, so that synonyms are sibling leaves.

    An ancestor with no entry below it sends the message 1, and is left out.
    """
    number = np.full(len(tree_parent), -1, np.int32)
    hidden = 0
    for doculect in entry_doculect:
        node = tree_parent[doculect]
        while node >= 0 and number[node] < 0:
            number[node] = 0
            hidden += 1
            node = tree_parent[node]
    size = hidden + len(entry_word)
    lineage = Lineage(np.empty(size, np.int32), np.empty(size, np.int32), np.empty(size, np.int32))
    filled = 0
    for node in range(len(tree_parent)):
        if number[node] >= 0:
            number[node] = filled
            lineage.branch[filled], lineage.word[filled] = node, HIDDEN
            filled += 1
    for entry in range(len(entry_word)):
        lineage.branch[hidden + entry] = entry_doculect[entry]
        lineage.word[hidden + entry] = entry_word[entry]
    lineage.parent[0] = -1
    for node in range(1, size):
        lineage.parent[node] = number[tree_parent[lineage.branch[node]]]
    return lineage


@helper
def below_common_node(lineage: Lineage) -> Lineage:
    """Without the chain of ancestors above the lowest one that all the entries share."""
    top = len(lineage.parent)
    for node, parent in enumerate(lineage.parent):
        if lineage.word[node] != HIDDEN or parent != node - 1:
            top = min(top, parent)
    parents = lineage.parent[top:].copy()
    for node in range(len(parents)):
        parents[node] -= top
    return Lineage(parents, lineage.branch[top:], lineage.word[top:])
