"""From a chart to cognate sets: a history is cut at its innovations.

A history is given as origins: origin[v] is the node at which the word of node v was new.
"""

import numpy as np
from numpy.typing import NDArray

from kinlang.kernels.arrays import Doubles, Ints, Longs
from kinlang.kernels.grouping import group_by
from kinlang.kernels.hashing import next_random
from kinlang.kernels.jit import helper, hot, kernel
from kinlang.kernels.parsim.messages import Chart, fill_message, send_messages, span, step_weight

SAMPLES = 48


@helper
def best_history(chart: Chart) -> Ints:
    """The origins in the single most likely history, by max-product messages."""
    lineage, candidates, new, rate, edge_start, edges, inside, _ = chart
    chart = Chart(
        lineage, candidates, new, rate, edge_start, edges, np.zeros(len(inside)), np.empty(len(rate))
    )
    send_messages(chart, True, np.empty(len(new)))
    origin, choice = np.zeros(len(rate), np.int32), np.zeros(len(rate), np.int32)
    _trace_best(chart, choice, origin)
    return origin


@hot
def _trace_best(chart: Chart, choice: Ints, origin: Ints) -> None:
    for node in range(len(chart.rate)):
        parent, heaviest = chart.lineage.parent[node], -1.0
        for y in range(len(chart.inside[span(chart, node)])):
            for inherited in range(2 if node else 1):
                weight = step_weight(chart, node, inherited > 0, choice[parent], y)
                if weight > heaviest:
                    heaviest, choice[node] = weight, y
                    origin[node] = origin[parent] if inherited else node


@hot
def _draw_histories(chart: Chart, message: Doubles, choices: Ints, origins: Ints) -> None:
    """Fill each column of `origins` (nodes, SAMPLES) with a history drawn from the posterior."""
    state = np.uint64(1)
    for node in range(len(chart.rate)):
        parent, innovated = max(chart.lineage.parent[node], 0), chart.innovated[node]
        last = len(chart.inside[span(chart, node)]) - 1
        message[0] = innovated
        if node:
            fill_message(chart, node, False, message[: len(chart.inside[span(chart, parent)])])
        for sample in range(SAMPLES):
            state = next_random(state)
            x = choices[parent, sample]
            left = np.int64(state >> np.uint64(11)) * 2.0**-53 * message[x]
            inherited = left >= innovated
            left -= innovated * inherited
            y = 0
            while y < last and (left := left - step_weight(chart, node, inherited, x, y)) >= 0:
                y += 1
            choices[node, sample] = y
            origins[node, sample] = origins[parent, sample] if inherited else node


@hot
def _add_overlaps(drawn: Ints, order: Longs, start: Longs, tallies: Longs, overlap: Doubles) -> None:
    size, shared = tallies[0], tallies[1]
    for origin in drawn:
        size[origin] += 1
    for found in range(len(size)):
        members = order[start[found] : start[found + 1]]
        for entry in members:
            shared[drawn[entry]] += 1
        for entry in members:
            overlap[entry] += 2 * shared[drawn[entry]] / (len(members) + size[drawn[entry]])
        for entry in members:
            shared[drawn[entry]] = 0
    for origin in drawn:
        size[origin] = 0


@helper
def draw_histories(chart: Chart) -> Ints:
    """(nodes, SAMPLES) the origins in histories drawn from the posterior."""
    nodes = len(chart.rate)
    choices, origins = np.zeros((nodes, SAMPLES), np.int32), np.zeros((nodes, SAMPLES), np.int32)
    _draw_histories(chart, np.empty(len(chart.new)), choices, origins)
    return origins


@kernel
def confidences(drawn: Ints, head: Ints) -> Doubles:
    """For each entry, the expected Dice overlap of its found set with its set in the posterior."""
    sets = len(head)
    for origin in drawn.ravel():
        sets = max(sets, int(origin) + 1)
    order, start = group_by(head, sets)
    tallies, overlap = np.zeros((2, sets), np.int64), np.zeros(len(head))
    for sample in range(SAMPLES):
        _add_overlaps(drawn[:, sample], order, start, tallies, overlap)
    return overlap / SAMPLES


def to_marks(drawn: Ints) -> NDArray[np.uint8]:
    """A byte for each origin, scrambled anew in each history, so that two seldom share one twice."""
    multipliers = np.arange(1, 2 * SAMPLES, 2, dtype=np.uint32) * np.uint32(0x9E3779B1)
    return (drawn.astype(np.uint32) * multipliers >> 24).astype(np.uint8)
