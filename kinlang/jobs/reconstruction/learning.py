"""Reconstruction on the driver: its tasks, and the state that EM carries between them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kinlang.io.stores.store import Arrays
from kinlang.jobs.cognates.lexicon import Batch
from kinlang.kernels.ancestors.changes import (
    ChangeCounts,
    ChangePrior,
    fit_changes,
)
from kinlang.kernels.ancestors.columns import Aligned, Cells, Phonology, infer_sets
from kinlang.kernels.ancestors.profiles import Matching, Sets, align_sets
from kinlang.kernels.arrays import Floats, Ints, Longs, ranges
from kinlang.kernels.sparse import UNITS, from_dense, from_rows


class Part(NamedTuple):
    batch: Batch
    aligned: Aligned


def align_batch(batch: Batch, task: tuple[Matching, Ints, Floats, Ints]) -> Part:
    matching, leaf, affix, start = task
    sounds, own_start = ranges(start, batch.entry_number)
    sets = Sets(
        batch.words, batch.first_word, batch.first_entry, leaf[batch.entry_doculect], batch.entry_word
    )
    return Part(batch, Aligned(sets, *align_sets(sets, matching), affix[sounds], own_start))


def _no_counts(phonology: Phonology) -> Ints:
    return np.zeros((*phonology.changes.fate.shape[:-1], 2), np.int32)


def count_changes(part: Part, phonology: Phonology) -> ChangeCounts:
    plain = _no_counts(phonology)
    changed, _, _, log_likelihood = infer_sets(part.aligned, phonology, plain)
    return ChangeCounts(from_dense(plain), from_rows(changed), log_likelihood)


class Nodes(NamedTuple):
    """The ancestors and attested words of some sets, each set's from its top down."""

    first_entry: Longs  # of the node's set, in the lexicon
    node: Longs  # of the tree
    up: Longs  # how many rows above it its parent is; 0 at the top
    entry: Longs  # or -1 for an ancestor
    width: Ints
    cells: Cells  # the aligned words, end to end


def decode_sets(part: Part, phonology: Phonology) -> list[Nodes]:
    _, rows, cells, _ = infer_sets(part.aligned, phonology, _no_counts(phonology))
    (number, node, parent, word), batch = rows.T, part.batch
    entry = np.full(len(rows), -1)
    entry[word >= 0] = batch.entry_number
    up = np.where(parent < 0, 0, np.arange(len(rows)) - parent)
    return [
        Nodes(
            batch.entry_number[batch.first_entry[number]], node, up, entry, part.aligned.width[number], cells
        )
    ]


@dataclass(frozen=True)
class SoundChange:
    """EM's state is the latest counts, which are far smaller than the tables that follow from them."""

    prior: ChangePrior
    tree_parent: Ints

    expect = staticmethod(count_changes)

    def start(self) -> ChangeCounts:
        nothing = from_dense(np.zeros(0, np.int32))
        return ChangeCounts(nothing, nothing, 0)

    def broadcast(self, state: ChangeCounts) -> Phonology:
        return Phonology(self.tree_parent, self.prior.neighbour, fit_changes(self.prior, state))

    def maximise(self, state: ChangeCounts, counts: ChangeCounts) -> tuple[ChangeCounts, float]:
        return counts, counts.log_likelihood / UNITS

    def to_arrays(self, state: ChangeCounts) -> Arrays:
        return {"plain": np.column_stack(state.plain), "changed": np.column_stack(state.changed)}

    def from_arrays(self, arrays: Arrays) -> ChangeCounts:
        return ChangeCounts(from_rows(arrays["plain"]), from_rows(arrays["changed"]), 0)
