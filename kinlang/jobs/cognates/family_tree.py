"""Build a tree from the words, or complete the given one."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from dask.delayed import Delayed

from kinlang.jobs.cognates.lexicon import Batch, Lexicon
from kinlang.jobs.cognates.priors import prior_for
from kinlang.jobs.engine.driver import Driver
from kinlang.kernels.arrays import Doubles, Ints
from kinlang.kernels.pair_hmm import EditTables
from kinlang.kernels.parsim.similarity import add_similarities
from kinlang.kernels.sound_laws import edit_tables, starting_weights
from kinlang.kernels.sparse import UNITS
from kinlang.linguistics.placement import build_tree, graft
from kinlang.linguistics.tree import Clade, Tree

# Two doculects that share few concepts could match by chance, so each pair starts with these misses.
ASSUMED_MISSES = 2


class Comparison(NamedTuple):
    laws: EditTables
    bigrams: Doubles
    row_of: Ints


def compare_doculects(batch: Batch, comparison: Comparison) -> Ints:
    totals = np.zeros((comparison.row_of.max() + 1, len(comparison.row_of), 2), np.int32)
    for concept in batch:
        add_similarities(concept, *comparison, totals)
    return totals


def complete_tree(given: Clade | None, lexicon: Lexicon, batches: Sequence[Delayed], driver: Driver) -> Tree:
    placed = Tree.from_clade(given).leaves() if given else {}
    is_missing = np.array([name not in placed for name in lexicon.doculects])
    if given and not is_missing.any():
        return Tree.from_clade(given)

    prior = prior_for(lexicon, "classes")
    laws = edit_tables(prior.laws, starting_weights(prior.laws, 1))
    row_of = np.where(is_missing, is_missing.cumsum() - 1, -1).astype(np.int32)
    totals = driver.map_reduce(compare_doculects, batches, Comparison(laws, prior.bigrams, row_of))
    similarity = totals[..., 0] / UNITS / (totals[..., 1] + ASSUMED_MISSES)
    if given is None:
        return Tree.from_clade(build_tree(lexicon.doculects, similarity))
    graft(given, lexicon.doculects, np.flatnonzero(is_missing).tolist(), similarity)
    return Tree.from_clade(given)
