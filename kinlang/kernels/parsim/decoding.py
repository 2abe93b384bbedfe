"""From a chart to cognate sets: a history is cut at its innovations.

A history is given as origins: origin[v] is the node at which the word of node v was new.
"""

import numpy as np

from kinlang.kernels.arrays import Doubles, Ints, Longs
from kinlang.kernels.edit_counts import group_by
from kinlang.kernels.jit import helper, hot
from kinlang.kernels.pair_hmm import SCALE
from kinlang.kernels.parsim.messages import Chart, edge_row, send_messages, span

SAMPLES = 50


@hot
def _trace_history(chart: Chart, best: bool, chances: Doubles, choice: Ints, origin: Ints) -> None:
    """Walk down the tree, taking the best step, or one drawn with a uniform number for each node."""
    for node in range(len(chart.rate)):
        parent, inside = chart.lineage.parent[node], chart.inside[span(chart, node)]
        stay, mutated = (1 - chart.rate[node]) / SCALE, 0.0
        for y in range(len(inside) if node else 0):
            weight = stay * inside[y] * edge_row(chart, node, y)[choice[parent]]
            mutated = max(mutated, weight) if best else mutated + weight
        left = chances[node] * (mutated + chart.innovated[node])
        inherited = mutated > (chart.innovated[node] if best else left)
        origin[node] = origin[parent] if inherited else node
        left -= 0.0 if inherited else mutated
        heaviest = -1.0
        for y, word in enumerate(chart.candidates.word[span(chart, node)]):
            if inherited:
                weight = stay * inside[y] * edge_row(chart, node, y)[choice[parent]]
            else:
                weight = chart.rate[node] * inside[y] * chart.new[word]
            if weight > heaviest if best else left >= 0:
                choice[node], heaviest = y, weight
            left -= weight


@helper
def best_history(chart: Chart) -> Ints:
    """The origins in the single most likely history, by max-product messages."""
    nodes = len(chart.rate)
    inside, innovated = np.zeros(len(chart.inside)), np.empty(nodes)
    chart = Chart(
        chart.lineage,
        chart.candidates,
        chart.new,
        chart.rate,
        chart.edge_start,
        chart.edges,
        inside,
        innovated,
    )
    send_messages(chart, np.bool_(True), np.empty(len(chart.new)))
    origin = np.empty(nodes, np.int32)
    _trace_history(chart, np.bool_(True), np.zeros(nodes), np.empty(nodes, np.int32), origin)
    return origin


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
def confidences(chart: Chart, found: Ints) -> Doubles:
    """For each entry, the expected Dice overlap of its found set with its set in the posterior."""
    nodes = len(chart.rate)
    order, start = group_by(found, nodes)
    chances, choice, origin = np.empty(nodes), np.empty(nodes, np.int32), np.empty(nodes, np.int32)
    tallies, overlap = np.zeros((2, nodes), np.int64), np.zeros(len(found))
    # A generator of its own (Knuth's MMIX) gives the same draws on every thread and machine.
    state = np.uint64(1)
    for _ in range(SAMPLES):
        for node in range(nodes):
            state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            chances[node] = (state >> np.uint64(11)) * 2.0**-53
        _trace_history(chart, np.bool_(False), chances, choice, origin)
        _add_overlaps(origin[nodes - len(found) :], order, start, tallies, overlap)
    return overlap / SAMPLES
