"""PARSIM on the driver: its tasks, and the state that EM carries between them."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from kinlang.io.stores.store import Arrays
from kinlang.jobs.cognates.lexicon import Batch
from kinlang.jobs.cognates.options import Options
from kinlang.kernels.arrays import Doubles, Ints
from kinlang.kernels.edit_counts import Mutations, count_edits
from kinlang.kernels.law_table import law_counts
from kinlang.kernels.parsim.inference import Model, expect
from kinlang.kernels.parsim.parameters import (
    Counts,
    Parameters,
    Prior,
    innovation_rates,
    maximise,
    starting_parameters,
)
from kinlang.kernels.sound_laws import LawWeights, edit_tables
from kinlang.kernels.sparse import UNITS


def count_concepts(batch: Batch, model: Model) -> Counts:
    """The E-step of a batch."""
    innovations = np.zeros((len(model.tree_parent), 2), np.int64)
    bigrams = np.zeros(model.bigrams.shape, np.int64)
    found, likelihoods = zip(
        *(expect(concept, model, innovations, bigrams) for concept in batch), strict=True
    )
    branch, parent, child, weight = map(np.concatenate, zip(*found, strict=True))
    first_word = np.repeat(batch.first_word[:-1].astype(np.int32), [len(some.weight) for some in found])
    edits = count_edits(
        batch.words, Mutations(branch, parent + first_word, child + first_word, weight), model.laws
    )
    return Counts(edits, innovations, bigrams, sum(likelihoods))


class Fit(NamedTuple):
    parameters: Parameters
    own_counts: Doubles  # of the edits in `parameters.laws.own_key`
    deletion_counts: Doubles  # (B, A + 1)


@dataclass(frozen=True)
class Parsim:
    prior: Prior
    tree_parent: Ints
    leaf: Ints
    options: Options

    expect = staticmethod(count_concepts)

    def start(self) -> Fit:
        parameters = starting_parameters(self.prior, len(self.tree_parent))
        return Fit(parameters, np.zeros(0), np.zeros_like(parameters.laws.own_weakness))

    def broadcast(self, state: Fit) -> Model:
        return Model(
            self.tree_parent,
            self.leaf,
            edit_tables(self.prior.laws, state.parameters.laws),
            innovation_rates(self.prior, state.parameters),
            state.parameters.bigrams,
            float(self.options.beam),
            int(self.options.candidates),
        )

    def maximise(self, state: Fit, counts: Counts) -> tuple[Fit, float]:
        parameters = maximise(self.prior, state.parameters, counts)
        return Fit(parameters, *law_counts(parameters.laws, counts.edits)), counts.log_likelihood / UNITS

    def to_arrays(self, state: Fit) -> Arrays:
        arrays: dict[str, Any] = (
            state._asdict() | state.parameters._asdict() | state.parameters.laws._asdict()
        )
        return {name: value for name, value in arrays.items() if isinstance(value, np.ndarray)}

    def from_arrays(self, arrays: Arrays) -> Fit:
        laws = LawWeights._make(arrays[name] for name in LawWeights._fields)
        parameters = Parameters(laws, arrays["innovation"], arrays["bigrams"])
        return Fit(parameters, arrays["own_counts"], arrays["deletion_counts"])
