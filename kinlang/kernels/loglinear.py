"""Log-linear models under an L2 penalty, fitted one group of features at a time.

Within a group exactly one feature fires for each event, so its weights can all move at once.
A few sweeps from the last iteration's weights make a generalised M-step.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kinlang.kernels.arrays import Doubles, Longs

LONGEST_STEP = 1.5


class Group(NamedTuple):
    weights: Doubles  # contiguous, and changed in place
    feature: Longs  # (events,) the flat index of the weight that fires
    variance: float  # of the Gaussian prior around 0


def sigmoid(scores: NDArray[Any]) -> NDArray[Any]:
    return 1 / (1 + np.exp(-np.maximum(scores, -80)))


def fit_logistic(
    groups: Sequence[Group], offset: Doubles | float, no: Doubles, yes: Doubles, sweeps: int
) -> None:
    """Fit P(yes) = sigmoid(offset + the weights that fire) to counts, by Newton steps."""
    total = no + yes
    scores = offset + sum(group.weights.reshape(-1)[group.feature] for group in groups)
    for _ in range(sweeps):
        for weights, feature, variance in groups:
            flat, probability = weights.reshape(-1), sigmoid(np.asarray(scores))
            expected = total * probability
            slope = np.bincount(feature, yes - expected, flat.size) - flat / variance
            curvature = np.bincount(feature, expected * (1 - probability), flat.size) + 1 / variance
            step = np.clip(slope / curvature, -LONGEST_STEP, LONGEST_STEP)
            flat += step
            scores = scores + step[feature]


def scaling_step(weights: Doubles, observed: Doubles, expected: Doubles, variance: float) -> Doubles:
    """The step d of iterative scaling: observed = expected * e^d + (weights + d) / variance.

    Newton's method on this convex equation descends to the root from any point above it.
    """
    pull = observed - weights / variance
    step = np.minimum(np.log(np.maximum(pull / (expected + 1e-12), 1)), np.maximum(pull, 0) * variance)
    for _ in range(3):
        scaled = expected * np.exp(step)
        step -= (scaled + step / variance - pull) / (scaled + 1 / variance)
    return step


def normalised(rows: NDArray[Any]) -> NDArray[Any]:
    """Each row scaled to a sum of 1. A row of zeros stays."""
    return rows / np.maximum(rows.sum(axis=-1, keepdims=True), 1e-30)


def softmax(scores: NDArray[Any]) -> NDArray[Any]:
    return normalised(np.exp(scores - scores.max(axis=-1, keepdims=True)))


def fit_softmax(features: Longs, counts: Doubles, size: int, variance: float, sweeps: int) -> Doubles:
    """(size, classes) weights such that P(class | event) = softmax(weights[features[event]].sum(axis=0)).

    `features` is (events, groups), and `counts` is (events, classes).
    """
    features, of_event = np.unique(features, axis=0, return_inverse=True)
    weights, observed = np.zeros((size, counts.shape[1])), np.zeros((len(features), counts.shape[1]))
    np.add.at(observed, of_event, counts)
    for _ in range(sweeps):
        for group in features.T:
            fired = np.unique(group)
            member = (fired[:, None] == group).astype(float)
            expected = softmax(weights[features].sum(axis=1)) * observed.sum(axis=1, keepdims=True)
            weights[fired] += scaling_step(weights[fired], member @ observed, member @ expected, variance)
    return weights
