"""Choose the words that each ancestor may have had, before any branch's own laws are applied.

All pairs of a concept's words are scored once under the shared laws. Max-product messages, up the
tree and down again, then give the score of the best history in which node v has word x. The beam
applies to that score. On the upward message alone it would favour long words, whose copies are
the greatest surprise, and drop the short word that the rest of the tree asks for.
"""

from typing import NamedTuple

import numpy as np

from kinlang.kernels.arrays import Doubles, Floats, Ints
from kinlang.kernels.jit import helper, hot
from kinlang.kernels.lanes import WIDTH, largest, load, maximum, spread, store, true_lanes
from kinlang.kernels.parsim.lineage import HIDDEN, Lineage
from kinlang.kernels.rows import IMPOSSIBLE, aligned_floats, highest, select_best

ROUNDS = 8  # A message takes in the mutations of at most this many words ...
SLACK = 2.0  # ... and only of those that it underrates by more than this.


class Candidates(NamedTuple):
    """Node v may have the words word[start[v] : start[v + 1]], which ascend."""

    word: Ints
    start: Ints


@hot
def _best_sum(first: Floats, second: Floats) -> float:
    best = spread(IMPOSSIBLE)
    for x in range(0, len(first), WIDTH):
        best = maximum(best, load(first, x) + load(second, x))
    return largest(best)


@hot
def _add(out: Floats, first: Floats, second: Floats, sign: float) -> None:
    for x in range(0, len(out), WIDTH):
        store(out, x, load(first, x) + load(second, x) * sign)


@hot
def _shift(out: Floats, values: Floats, shift: float, floor: float) -> None:
    for x in range(0, len(out), WIDTH):
        store(out, x, maximum(load(values, x) + shift, floor))


@hot
def _mutate(message: Floats, source: Floats, scores: Floats, copies: Floats, stay: float) -> None:
    """Raise message[x] to about max over y of source[y] + stay + scores[y, x].

    Most words are near copies of a better one and add nothing, so only the word that the message
    underrates most is taken in, round by round. `copies` is the diagonal of `scores`.
    """
    for _ in range(ROUNDS):
        best = spread(IMPOSSIBLE)
        for x in range(0, len(message), WIDTH):
            best = maximum(best, load(source, x) + load(copies, x) - load(message, x))
        gain = largest(best)
        if gain + stay <= SLACK:
            break
        y = lanes = 0
        while not lanes:
            lanes = true_lanes(load(source, y) + load(copies, y) - load(message, y) == gain)
            y += 0 if lanes else WIDTH
        while not lanes & 1:
            y, lanes = y + 1, lanes >> 1
        row, shift = scores[y], source[y] + stay
        for x in range(0, len(message), WIDTH):
            store(message, x, maximum(load(message, x), load(row, x) + shift))
    for x in range(0, len(message), WIDTH):
        store(message, x, maximum(load(message, x), load(source, x) + load(copies, x) + stay))


@hot
def _transpose(scores: Floats, out: Floats) -> None:
    count = len(scores)
    for first in range(0, count, WIDTH):
        for x in range(count):
            for y in range(first, min(first + WIDTH, count)):
                out[x, y] = scores[y, x]
    for x in range(count):
        for y in range(count, out.shape[1]):
            out[x, y] = IMPOSSIBLE


@helper
def screen(
    lineage: Lineage, scores: Floats, log_new: Doubles, innovation: Doubles, beam: float, most: int
) -> Candidates:
    """Keep, at each hidden node, up to `most` words whose best history is within `beam` of the best.

    scores[y, x] is log P(y | x), log_new[y] is log P(y) for a new word, and innovation[c] is the
    rate of branch c.
    """
    count, width = scores.shape
    nodes, hidden = len(lineage.word), 0
    while lineage.word[hidden] == HIDDEN:
        hidden += 1
    rows = aligned_floats((2 * hidden + count + 4) * width).reshape((-1, width))
    beliefs, messages, by_parent = rows[:hidden], rows[hidden : 2 * hidden], rows[2 * hidden : -4]
    fresh, copies, context, passed = rows[-4], rows[-3], rows[-2], rows[-1]
    _transpose(scores, by_parent)
    for x in range(width):
        fresh[x] = log_new[x] if x < count else IMPOSSIBLE
        copies[x] = scores[x, x] if x < count else 0
        for node in range(hidden):
            beliefs[node, x] = 0 if x < count else IMPOSSIBLE

    for node in range(nodes - 1, 0, -1):
        rate, word = innovation[lineage.branch[node]], lineage.word[node]
        if word == HIDDEN:
            message = messages[node]
            _shift(message, fresh, IMPOSSIBLE, np.log(rate) + _best_sum(beliefs[node], fresh))
            _mutate(message, beliefs[node], scores, copies, np.log(1 - rate))
        else:
            message = passed
            _shift(message, scores[word], np.log(1 - rate), np.log(rate) + fresh[word])
        above = beliefs[lineage.parent[node]]
        _add(above, above, message, 1.0)

    _add(beliefs[0], beliefs[0], fresh, 1.0)
    for node in range(1, hidden):
        rate = innovation[lineage.branch[node]]
        _add(context, beliefs[lineage.parent[node]], messages[node], -1.0)
        _shift(passed, fresh, np.log(rate) + highest(context), IMPOSSIBLE)
        _mutate(passed, context, by_parent, copies, np.log(1 - rate))
        _add(beliefs[node], beliefs[node], passed, 1.0)

    words = np.empty(hidden * min(most, count) + count + nodes, np.int32)
    start = np.zeros(nodes + 1, np.int32)
    for node in range(nodes):
        if node < hidden:
            floor = max(highest(beliefs[node]) - beam, IMPOSSIBLE / 2)
            size = select_best(beliefs[node], floor, count, most, words[start[node] :])
        else:
            words[start[node]], size = lineage.word[node], 1
        start[node + 1] = start[node] + size
    return Candidates(words, start)
