"""The two things that a task does with a concept: the E-step, and finding its sets."""

from typing import NamedTuple

import numpy as np

from kinlang.kernels.arrays import Doubles, Ints, Longs, Words
from kinlang.kernels.edit_counts import NO, YES, Mutations
from kinlang.kernels.jit import helper, kernel
from kinlang.kernels.pair_hmm import SHARED, EditTables, score_all_pairs
from kinlang.kernels.parsim.decoding import best_history, draw_histories
from kinlang.kernels.parsim.lineage import trace_lineage
from kinlang.kernels.parsim.messages import Chart, pass_down, pass_up
from kinlang.kernels.parsim.screening import screen
from kinlang.kernels.sparse import to_units
from kinlang.kernels.word_model import count_bigrams, word_probabilities


class Concept(NamedTuple):
    words: Words  # its distinct words, shortest first
    entry_doculect: Ints  # (entries,) ascending
    entry_word: Ints  # (entries,)


class Model(NamedTuple):
    """What inference needs, for a tree of B nodes and A sounds."""

    tree_parent: Ints  # (B,) parents come before their children
    leaf: Ints  # (doculects,) the node of each
    laws: EditTables
    innovation: Doubles  # (B,)
    bigrams: Doubles  # (A + 1, A + 1)
    beam: float
    most_candidates: int


@helper
def _build_chart(concept: Concept, model: Model) -> tuple[Chart, float]:
    words = concept.words
    new = word_probabilities(words, model.bigrams)
    lineage = trace_lineage(model.tree_parent, model.leaf[concept.entry_doculect], concept.entry_word)
    scores = score_all_pairs(words, model.laws, SHARED)
    candidates = screen(lineage, scores, np.log(new), model.innovation, model.beam, model.most_candidates)
    return pass_up(lineage, candidates, words, model.laws, new, model.innovation)


@kernel
def expect(concept: Concept, model: Model, innovations: Longs, bigrams: Longs) -> tuple[Mutations, int]:
    """Add a concept's expected counts to `innovations` (B, NO or YES) and `bigrams`.

    Returns its likely mutations and its log likelihood. Counts and likelihood are in units.
    """
    chart, log_likelihood = _build_chart(concept, model)
    posterior = pass_down(chart)
    for node in range(1, len(chart.rate)):
        innovations[chart.lineage.branch[node], YES] += to_units(posterior.innovation[node])
        innovations[chart.lineage.branch[node], NO] += to_units(1 - posterior.innovation[node])
    count_bigrams(concept.words, posterior.coined, bigrams)
    return posterior.mutations, to_units(log_likelihood)


@kernel
def find_sets(concept: Concept, model: Model) -> tuple[Ints, Ints, int]:
    """Each entry's origin in the best history and in SAMPLES drawn ones, and the log likelihood."""
    chart, log_likelihood = _build_chart(concept, model)
    hidden = len(chart.rate) - len(concept.entry_word)
    return best_history(chart)[hidden:], draw_histories(chart)[hidden:], to_units(log_likelihood)
