"""PARSIM's parameters, their expected counts, and the M-step from one to the other (section 7)."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kinlang.kernels.arrays import Doubles, Longs
from kinlang.kernels.edit_counts import NO, YES, EditCounts
from kinlang.kernels.loglinear import Group, fit_logistic, sigmoid
from kinlang.kernels.sound_laws import LawPrior, LawWeights, fit_laws, starting_weights
from kinlang.kernels.sparse import UNITS
from kinlang.kernels.word_model import fit_bigrams

SWEEPS = 2
SHARED_RATE_VARIANCE = 1.0
OWN_RATE_VARIANCE = 0.1


class Prior(NamedTuple):
    """Where EM starts, which is also what the L2 penalty pulls towards."""

    laws: LawPrior
    innovation_log_odds: float
    bigrams: Doubles


class Parameters(NamedTuple):
    laws: LawWeights
    innovation: Doubles  # (B,) log odds: the root's slot is shared, and the others add to it
    bigrams: Doubles


@dataclass(frozen=True)
class Counts:
    """What an E-step returns, all in units."""

    edits: EditCounts
    innovations: Longs  # (B, NO or YES)
    bigrams: Longs
    log_likelihood: int

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            self.edits + other.edits,
            self.innovations + other.innovations,
            self.bigrams + other.bigrams,
            self.log_likelihood + other.log_likelihood,
        )


def starting_parameters(prior: Prior, branches: int) -> Parameters:
    return Parameters(starting_weights(prior.laws, branches), np.zeros(branches), prior.bigrams)


def innovation_rates(prior: Prior, parameters: Parameters) -> Doubles:
    """(B,) P(innovation) on each branch. The root's word is always new."""
    shared, own = parameters.innovation[0], parameters.innovation[1:]
    return np.concatenate([[1.0], sigmoid(prior.innovation_log_odds + shared + own)])


def maximise(prior: Prior, parameters: Parameters, counts: Counts) -> Parameters:
    innovation, choices = parameters.innovation.copy(), counts.innovations[1:] / UNITS
    groups = [
        Group(innovation[:1], np.zeros(len(choices), np.int64), SHARED_RATE_VARIANCE),
        Group(innovation[1:], np.arange(len(choices)), OWN_RATE_VARIANCE),
    ]
    fit_logistic(groups, prior.innovation_log_odds, choices[:, NO], choices[:, YES], 2 * SWEEPS)
    laws = fit_laws(prior.laws, parameters.laws, counts.edits, SWEEPS)
    return Parameters(laws, innovation, fit_bigrams(counts.bigrams))
