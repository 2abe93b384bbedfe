"""Forward-backward over all T states of each token. State number T is the sentence's edge.

P(states) ∝ product over tokens i of  belief[word_i, s_i] * affinity[s_(i-1), s_i]
"""

from typing import NamedTuple

import numpy as np

from kinlang.kernels.arrays import Doubles, Floats, Ints
from kinlang.kernels.jit import hot, kernel
from kinlang.kernels.tagging.lattice import longest_run


class Posteriors(NamedTuple):
    states: Floats  # (tokens, T) P(state | sentence)
    fit: Floats  # (tokens, T) how well each state suits the context alone, as a ratio around 1
    pairs: Doubles  # (T + 1, T + 1) expected counts of [previous state, state]
    log_likelihood: float


@hot
def _multiply(vector: Floats, matrix: Floats, out: Floats) -> None:
    for k in range(len(out)):
        out[k] = 0
    for j in range(len(vector)):
        row, weight = matrix[j], vector[j]
        for k in range(len(out)):
            out[k] += weight * row[k]


@hot
def _weigh(first: Floats, second: Floats, out: Floats) -> float:
    """Write the product, scaled to a sum of 1, and return the sum that it had."""
    total = np.float32(0)
    for k in range(len(out)):
        out[k] = first[k] * second[k]
        total += out[k]
    for k in range(len(out)):
        out[k] *= np.float32(1) / total
    return total  # type: ignore[return-value]


@kernel
def forward_backward(belief: Floats, affinity: Floats, tokens: Ints, sentence_start: Ints) -> Posteriors:
    edge = belief.shape[1]
    states, fit = np.empty((len(tokens), edge), np.float32), np.empty((len(tokens), edge), np.float32)
    pairs, log_likelihood = np.zeros((edge + 1, edge + 1)), 0.0
    onward, backward = affinity[:edge, :edge].copy(), affinity[:edge, :edge].T.copy()
    opening, closing = affinity[edge, :edge].copy(), affinity[:edge, edge].copy()
    forward = np.empty((longest_run(sentence_start), edge), np.float32)
    later, ahead = np.empty(edge, np.float32), np.empty(edge, np.float32)
    for sentence in range(len(sentence_start) - 1):
        first, length = sentence_start[sentence], sentence_start[sentence + 1] - sentence_start[sentence]
        for i in range(length):
            if i:
                _multiply(forward[i - 1], onward, fit[first + i])
            else:
                fit[first] = opening
            log_likelihood += np.log(_weigh(fit[first + i], belief[tokens[first + i]], forward[i]))
        log_likelihood += np.log(_weigh(forward[length - 1], closing, ahead))
        later[:] = closing
        for i in range(length - 1, -1, -1):
            own, context, posterior = belief[tokens[first + i]], fit[first + i], states[first + i]
            _weigh(forward[i], later, posterior)
            total = np.float32(0)
            for k in range(edge):
                total += context[k] * later[k] * own[k]
            for k in range(edge):
                ahead[k] = later[k] * own[k] / total
                context[k] = context[k] * later[k] / total
                pairs[k, edge] += posterior[k] * (i == length - 1)
                pairs[edge, k] += posterior[k] * (i == 0)
            for j in range(edge if i else 0):
                counts, weights, before = pairs[j], onward[j], forward[i - 1, j]
                for k in range(edge):
                    counts[k] += before * weights[k] * ahead[k]
            _multiply(ahead, backward, later)
    return Posteriors(states, fit, pairs, log_likelihood)


@kernel
def add_rows(rows: Floats, group: Ints, groups: int) -> Floats:
    """The sum of the rows in each group."""
    totals = np.zeros((groups, rows.shape[1]), np.float32)
    for at in range(len(rows)):
        total, row = totals[group[at]], rows[at]
        for k in range(len(row)):
            total[k] += row[k]
    return totals


@kernel
def learn_from_peers(own: Floats, group: Ints, smoothing: float, estimate: Floats) -> None:
    """Move each word's estimate towards the distributions of the other words in its group.

    The word's own is left out, so that a wrong guess cannot confirm itself.
    """
    totals = add_rows(own, group, len(group))
    for word in range(len(own)):
        peers, mine, row, total = totals[group[word]], own[word], estimate[word], np.float32(0)
        for k in range(len(row)):
            row[k] = max(peers[k] - mine[k], np.float32(0)) + np.float32(smoothing) * row[k]
            total += row[k]
        for k in range(len(row)):
            row[k] /= total
