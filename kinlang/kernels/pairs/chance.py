"""Calibrate word scores on the list itself, with no labels.

Words of different concepts show how unrelated words score. Words of one concept are a mixture of such
pairs and of cognates, so with s the score,

    density within concepts / density across them = share unrelated * (1 + exp(slope * s + offset))

and slope * s + offset is the log odds that a pair is cognate.
"""

from typing import NamedTuple

import numpy as np

from kinlang.kernels.arrays import Doubles, Floats, Longs
from kinlang.kernels.loglinear import sigmoid

BINS, FARTHEST = 64, 8.0
CENTRES = (np.arange(BINS) + 0.5) / BINS * 2 * FARTHEST - FARTHEST
LEAST_PULL, PRIOR_PAIRS = 2e-4, 10  # A short list keeps its scores nearly as they are.


class Calibration(NamedTuple):
    log_unrelated: float = float(np.log(0.7))
    slope: float = 1.0
    offset: float = 0.0

    def log_odds(self, scores: Floats) -> Floats:
        return np.clip(self.slope * scores + self.offset, -FARTHEST, FARTHEST)


def to_bins(scores: Floats) -> Longs:
    return np.clip((scores + FARTHEST) * (BINS / 2 / FARTHEST), 0, BINS - 1).astype(np.int64)


def calibrate(within: Longs, across: Longs) -> Calibration:
    """Fit the two histograms by Fisher scoring, as a logistic regression of which one a pair is from."""
    start = np.array(Calibration())
    if not (pairs := min(within.sum(), across.sum())):
        return Calibration()
    first, second = within / within.sum(), across / across.sum()
    pull, fitted = (LEAST_PULL + PRIOR_PAIRS / pairs) * np.array([0.01, 1, 1]), start.copy()
    for _ in range(50):
        log_odds: Doubles = fitted[1] * CENTRES + fitted[2]
        is_within, is_cognate = sigmoid(fitted[0] + np.logaddexp(0, log_odds)), sigmoid(log_odds)
        slopes = np.array([np.ones(BINS), is_cognate * CENTRES, is_cognate])
        gradient = slopes @ (first - (first + second) * is_within) - pull * (fitted - start)
        information = slopes * (first + second) * is_within * (1 - is_within) @ slopes.T + np.diag(pull)
        step = np.linalg.solve(information, gradient)
        fitted += step / max(2 * np.abs(step).max(), 2)
    return Calibration(min(float(fitted[0]), 0.0), max(float(fitted[1]), 0.25), float(fitted[2]))
