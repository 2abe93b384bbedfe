"""A small neural network for log odds: a linear model, plus one layer of rectified units."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kinlang.kernels.arrays import Floats
from kinlang.kernels.loglinear import sigmoid


class Network(NamedTuple):
    """Inputs are (examples, features), and one feature is always 1."""

    direct: Floats  # (features,)
    hidden: Floats  # (features, units)
    output: Floats  # (units,)

    def log_odds(self, inputs: Floats) -> Floats:
        units = inputs @ self.hidden
        return np.maximum(units, 0, out=units) @ self.output + inputs @ self.direct

    def gradients(self, inputs: Floats, labels: Floats) -> tuple["Network", Floats]:
        """Of the mean log loss, for the weights and for the inputs."""
        error = (sigmoid(self.log_odds(inputs)) - labels) / len(labels)
        units = np.maximum(inputs @ self.hidden, 0)
        blame = np.outer(error, self.output) * (units > 0)
        for_inputs = blame @ self.hidden.T + np.outer(error, self.direct)
        return Network(error @ inputs, inputs.T @ blame, error @ units), for_inputs


class Adam:
    """Moves arrays in place, at a rate that falls to 0, under an L2 pull towards where they began."""

    def __init__(self, arrays: Sequence[Floats], steps: int, rate: float, pull: float) -> None:
        self.steps, self.rate, self.pull, self.done = steps, rate, pull, 0
        self.state = [(array, array.copy(), np.zeros_like(array), np.zeros_like(array)) for array in arrays]

    def step(self, gradients: Sequence[Floats]) -> None:
        rate = self.rate * (1 - self.done / self.steps)
        self.done += 1
        for (array, start, mean, square), gradient in zip(self.state, gradients, strict=True):
            gradient = gradient + self.pull * (array - start)
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            spread = np.sqrt(square / (1 - 0.99**self.done)) + 1e-8
            array -= rate / (1 - 0.9**self.done) * mean / spread


def fit_network(start: Network, inputs: Floats, labels: Floats, steps: int, pull: float) -> Network:
    network = Network._make(map(np.copy, start))
    optimiser = Adam(network, steps, 0.01, pull)
    for chosen in np.random.RandomState(0).randint(len(labels), size=(steps, 512)):
        optimiser.step(network.gradients(inputs[chosen], labels[chosen])[0])
    return network
