"""Sum-product messages over the candidates, under each branch's own sound laws (equation 1).

message_v(x) = sum over y of inside_v(y) ((1 - rate) P(y | x) + rate P(y))
inside_v(y)  = product over v's children c of message_c(y)
"""

from typing import NamedTuple

import numpy as np

from kinlang.kernels.arrays import Doubles, Floats, Ints, Longs, Words
from kinlang.kernels.edit_counts import Mutations
from kinlang.kernels.grouping import group_by
from kinlang.kernels.jit import helper, hot, inline
from kinlang.kernels.lanes import WIDTH, store
from kinlang.kernels.pair_hmm import (
    SCALE,
    Block,
    EditTables,
    forward,
    new_block,
    set_branch,
    set_parents,
    sounds_of,
)
from kinlang.kernels.parsim.lineage import Lineage
from kinlang.kernels.parsim.screening import Candidates
from kinlang.kernels.rows import aligned_floats, padded

LEAST_MUTATION = 0.02  # Less likely mutations are not worth aligning for their edits.


class Chart(NamedTuple):
    """All that the upward pass over one concept knows. K is the number of candidates of all nodes."""

    lineage: Lineage
    candidates: Candidates
    new: Doubles  # (words,) P(y) for a new word
    rate: Doubles  # (nodes,) of innovation; 1 at the root
    edge_start: Longs  # (nodes + 1,) into `edges`
    edges: Floats  # SCALE * P(y | x) for each node's candidates y and its parent's x
    inside: Doubles  # (K,) scaled so that each node's best is 1
    innovated: Doubles  # (nodes,) the part of each message that is due to an innovation


@hot
def span(chart: Chart, node: int) -> slice:
    """Where a node's candidates stand in the arrays of length K."""
    return slice(chart.candidates.start[node], chart.candidates.start[node + 1])


@inline
def edge_row(chart: Chart, node: int, y: int) -> Floats:
    """SCALE * P(the node's candidate y | each candidate of its parent)."""
    parents = len(chart.inside[span(chart, chart.lineage.parent[node])])
    first = chart.edge_start[node] + y * padded(parents)
    return chart.edges[first : first + parents]


@hot
def step_weight(chart: Chart, node: int, inherited: bool, x: int, y: int) -> float:
    """The term of the node's message, at its parent's candidate x, that is due to its candidate y."""
    at = chart.candidates.start[node] + y
    if inherited:
        return chart.inside[at] * (1 - chart.rate[node]) / SCALE * edge_row(chart, node, y)[x]
    return chart.inside[at] * chart.rate[node] * chart.new[chart.candidates.word[at]]


@hot
def _score_edges(
    chart: Chart, node: int, children: Longs, words: Words, laws: EditTables, block: Block
) -> None:
    parents = chart.candidates.word[span(chart, node)]
    for first in range(0, len(parents), WIDTH):
        longest = set_parents(block, words, parents[first : first + WIDTH])
        for child in children:
            branch = chart.lineage.branch[child]
            set_branch(block, longest, laws, branch)
            for y, word in enumerate(chart.candidates.word[span(chart, child)]):
                scaled = forward(block, longest, laws, branch, sounds_of(words, word))
                store(edge_row(chart, child, y), first, scaled)


@hot
def fill_message(chart: Chart, node: int, best: bool, out: Doubles) -> None:
    for x in range(len(out)):
        out[x] = chart.innovated[node]
    for y, inside in enumerate(chart.inside[span(chart, node)]):
        row, weight = edge_row(chart, node, y), inside * (1 - chart.rate[node]) / SCALE
        for x in range(len(out)):
            out[x] = max(out[x], weight * row[x]) if best else out[x] + weight * row[x]


@hot
def send_messages(chart: Chart, best: bool, message: Doubles) -> float:
    """Fill `inside`, from zeros, and `innovated`. With `best`, maxima take the place of sums."""
    # A node's `inside` gathers logarithms, since a polytomy's product would leave the float range.
    log_likelihood = 0.0
    for node in range(len(chart.rate) - 1, -1, -1):
        inside, peak, innovated = chart.inside[span(chart, node)], -np.inf, 0.0
        for value in inside:
            peak = max(peak, value)
        for y, word in enumerate(chart.candidates.word[span(chart, node)]):
            inside[y] = np.exp(inside[y] - peak)
            weight = inside[y] * chart.new[word]
            innovated = max(innovated, weight) if best else innovated + weight
        chart.innovated[node] = innovated * chart.rate[node]
        log_likelihood += peak
        if node:
            above = chart.inside[span(chart, chart.lineage.parent[node])]
            fill_message(chart, node, best, message[: len(above)])
            for x in range(len(above)):
                above[x] += np.log(message[x])
    return log_likelihood + np.log(chart.innovated[0])


@helper
def pass_up(
    lineage: Lineage,
    candidates: Candidates,
    words: Words,
    laws: EditTables,
    new: Doubles,
    innovation: Doubles,
) -> tuple[Chart, float]:
    """The chart and the log likelihood of one concept."""
    nodes, start = len(lineage.word), candidates.start
    rate, edge_start = np.ones(nodes), np.zeros(nodes + 1, np.int64)
    for node in range(1, nodes):
        parent, rate[node] = lineage.parent[node], innovation[lineage.branch[node]]
        size = (start[node + 1] - start[node]) * padded(start[parent + 1] - start[parent])
        edge_start[node + 1] = edge_start[node] + size
    edges, inside = aligned_floats(edge_start[nodes]), np.zeros(start[nodes])
    chart = Chart(lineage, candidates, new, rate, edge_start, edges, inside, np.empty(nodes))
    block = new_block(words, len(laws.shared))
    children, first_child = group_by(lineage.parent[1:], nodes)
    children += 1
    for node in range(nodes):
        if first_child[node] < first_child[node + 1]:
            _score_edges(chart, node, children[first_child[node] : first_child[node + 1]], words, laws, block)
    return chart, send_messages(chart, False, np.empty(len(new)))


class Posterior(NamedTuple):
    mutations: Mutations
    innovation: Doubles  # (nodes,) the probability that the node's word is new
    coined: Doubles  # (words,) how often each word is expected to be new


@hot
def _pass_down(chart: Chart, belief: Doubles, ratios: Doubles, posterior: Posterior) -> int:
    mutations, found = posterior.mutations, 0
    for node in range(len(chart.rate)):
        parent = chart.lineage.parent[node]
        parents = chart.candidates.word[span(chart, parent)] if node else chart.candidates.word[:0]
        # ratio[x] is the parent's belief in x with this node's own message taken out.
        ratio, total = ratios[: len(parents)], 1 / chart.innovated[0]
        if node:
            fill_message(chart, node, False, ratio)
            total = 0.0
            for x, above in enumerate(belief[span(chart, parent)]):
                ratio[x] = above / ratio[x]
                total += ratio[x]
        posterior.innovation[node] = total * chart.innovated[node]
        inside, here = chart.inside[span(chart, node)], belief[span(chart, node)]
        for y, word in enumerate(chart.candidates.word[span(chart, node)]):
            mass = total * chart.rate[node] * chart.new[word] * inside[y]
            posterior.coined[word] += mass
            if node:
                row, stay = edge_row(chart, node, y), inside[y] * (1 - chart.rate[node]) / SCALE
                for x in range(len(parents)):
                    weight = stay * row[x] * ratio[x]
                    mass += weight
                    if weight >= LEAST_MUTATION:
                        mutations.branch[found] = chart.lineage.branch[node]
                        mutations.parent[found], mutations.child[found] = parents[x], word
                        mutations.weight[found] = weight
                        found += 1
            here[y] = mass
    return found


@helper
def pass_down(chart: Chart) -> Posterior:
    """The posterior of each mutation and innovation."""
    nodes, count = len(chart.rate), len(chart.new)
    room = int(nodes / LEAST_MUTATION) + 1
    numbers: Ints = np.empty((3, room), np.int32)
    spare = Mutations(numbers[0], numbers[1], numbers[2], np.empty(room, np.float32))
    posterior = Posterior(spare, np.empty(nodes), np.zeros(count))
    found = _pass_down(chart, np.empty(len(chart.inside)), np.empty(count), posterior)
    mutations = Mutations(
        spare.branch[:found].copy(),
        spare.parent[:found].copy(),
        spare.child[:found].copy(),
        spare.weight[:found].copy(),
    )
    return Posterior(mutations, posterior.innovation, posterior.coined)
