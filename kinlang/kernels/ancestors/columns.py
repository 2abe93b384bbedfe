"""Infer what every ancestor had in each column of a set's alignment.

Given the contexts, a column is a tree of single sounds, and sum-product is exact. The contexts come
from the ancestors' words, so the two are found in turn.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kinlang.kernels.ancestors.changes import CHANGED, CONTEXTS, EDGE, KEPT, LOST, RIGHTS, VOWEL, Changes
from kinlang.kernels.ancestors.profiles import Sets
from kinlang.kernels.arrays import Doubles, Floats, Ints, Longs
from kinlang.kernels.grouping import with_room
from kinlang.kernels.jit import helper, hot, kernel
from kinlang.kernels.parsim.lineage import Lineage, below_common_node, trace_lineage
from kinlang.kernels.sparse import to_units

MOST_STATES = 10  # An ancestor has a gap, or one of the column's commonest sounds.
ROUNDS = 2
LEAST_COUNT = 0.02

Cells = NDArray[np.int16]


class Aligned(NamedTuple):
    sets: Sets
    column: Ints  # of each sound
    width: Ints  # of each set
    affix: Floats  # for each sound of each entry, the odds that its doculect added it
    affix_start: Longs  # (entries + 1,)


class Phonology(NamedTuple):
    tree_parent: Ints
    neighbour: Ints  # (A + 1,) what each sound is as a context
    changes: Changes


class Tally(NamedTuple):
    plain: Ints  # (B, CONTEXTS, A + 1, KEPT or LOST) units
    changed: Longs  # rows of (key, units)
    size: Longs  # (1,) the rows in use


class Column(NamedTuple):
    """Working space. A leaf's only state is its own sound."""

    states: Ints  # (MOST_STATES + 1,) the last is for a leaf
    uses: Ints  # (A + 1,) zeros
    steps: Doubles  # (nodes, parent's state, state)
    inside: Doubles  # (nodes, state), and after the downward pass the posterior
    message: Doubles  # (nodes, parent's state)


@hot
def fill_contexts(word: Cells, neighbour: Ints, out: Cells) -> None:
    left = right = EDGE
    for at in range(len(word)):
        out[at] = min(left, VOWEL) * RIGHTS
        left = neighbour[word[at]] or left
    for at in range(len(word) - 1, -1, -1):
        out[at] += right
        right = neighbour[word[at]] or right


@hot
def fill_step(changes: Changes, branch: int, context: int, source: int, targets: Ints, out: Doubles) -> None:
    """out[k] = P(targets[k] | source)"""
    gap, shared = changes.outcome.shape[1], changes.outcome[source]
    fate, row = changes.fate[branch, context, source], branch * (gap + 1) + source
    for k, target in enumerate(targets):
        if target == gap or target == source:
            out[k] = fate[LOST if target == gap else KEPT]
            continue
        share = changes.prior_share[branch, source] * shared[target]
        for own in range(changes.own_start[row], changes.own_start[row + 1]):
            share += changes.own_share[own] * (changes.own_outcome[own] == target)
        out[k] = fate[CHANGED] * share


@hot
def _choose_states(sounds: Cells, column: Column) -> int:
    """The gap comes first."""
    uses, size = column.uses, 1
    column.states[0] = len(uses) - 1
    for sound in sounds:
        uses[sound] += 1
    uses[-1] = 0
    while size < MOST_STATES:
        best = len(uses) - 1
        for sound in sounds:
            best = sound if uses[sound] > uses[best] else best
        if not uses[best]:
            break
        column.states[size], uses[best] = best, 0
        size += 1
    for sound in sounds:
        uses[sound] = 0
    return size


@hot
def _add(tally: Tally, branch: int, context: int, source: int, target: int, count: float) -> None:
    gap = tally.plain.shape[2] - 1
    if target == gap or target == source:
        tally.plain[branch, context, source, LOST if target == gap else KEPT] += to_units(count)
    else:
        row = tally.changed[tally.size[0]]
        row[0], row[1] = ((branch * CONTEXTS + context) * (gap + 1) + source) * gap + target, to_units(count)
        tally.size[0] += 1


@hot
def infer_column(
    lineage: Lineage,
    changes: Changes,
    cells: Cells,
    affix: Floats,
    contexts: Cells,
    column: Column,
    tally: Tally,
    counting: bool,
) -> float:
    """Replace the ancestors' `cells` (nodes,) by their likeliest sounds; return the log likelihood."""
    nodes, hidden, steps, inside = len(cells), len(contexts), column.steps, column.inside
    size, log_likelihood, scale = _choose_states(cells[hidden:], column), 0.0, 1.0
    states, leaf = column.states[:size], column.states[MOST_STATES:]
    for node in range(nodes):
        for b in range(size):
            inside[node, b] = 1
    for node in range(nodes - 1, -1, -1):
        parent, peak, leaf[0] = max(lineage.parent[node], 0), 0.0, cells[node]
        targets, branch = states if node < hidden else leaf, lineage.branch[node] if node else 0
        for a in range(size if node else 1):
            fill_step(changes, branch, contexts[parent], states[a], targets, steps[node, a])
            steps[node, a, 0] += affix[node] if a == 0 else 0
            total = 0.0
            for b in range(len(targets)):
                total += steps[node, a, b] * inside[node, b]
            column.message[node, a] = total
            if node:
                inside[parent, a] *= total
                peak = max(peak, inside[parent, a])
        for a in range(size if node else 0):
            inside[parent, a] /= peak
        scale *= peak if node else total
        if scale < 1e-100 or not node:
            log_likelihood, scale = log_likelihood + np.log(scale), 1.0

    for node in range(nodes if counting else hidden):
        parent, best, most, leaf[0] = max(lineage.parent[node], 0), 0, 0.0, cells[node]
        targets, branch, ratio = (
            states if node < hidden else leaf,
            lineage.branch[node] if node else 0,
            column.message[node],
        )
        for a in range(size if node else 1):
            ratio[a] = (inside[parent, a] if node else 1.0) / ratio[a]
        for b, target in enumerate(targets):
            belief = 0.0
            for a in range(size if node else 1):
                joint = ratio[a] * steps[node, a, b] * inside[node, b]
                belief += joint
                if counting and node and joint > LEAST_COUNT:
                    _add(tally, branch, contexts[parent], states[a], target, joint)
            inside[node, b], best, most = belief, b if belief > most else best, max(most, belief)
        cells[node] = targets[best]
    return log_likelihood


@helper
def _lay_out(
    aligned: Aligned, number: int, tree_parent: Ints, gap: int
) -> tuple[Lineage, Cells, Floats, int]:
    """The set's lineage, its (columns, nodes) cells, and how many nodes are hidden.

    Every ancestor starts with the sounds of the columns that most of the words fill.
    """
    sets = aligned.sets
    own = slice(sets.first_entry[number], sets.first_entry[number + 1])
    lineage = below_common_node(trace_lineage(tree_parent, sets.entry_leaf[own], sets.entry_word[own]))
    cells = np.full((aligned.width[number], len(lineage.word)), gap, np.int16)
    filled, hidden = np.zeros(len(cells), np.int32), len(lineage.word) - len(sets.entry_word[own])
    affix = np.zeros(cells.shape, np.float32)
    for node in range(hidden, len(lineage.word)):
        word = sets.first_word[number] + lineage.word[node]
        shift = aligned.affix_start[own.start + node - hidden] - sets.words.start[word]
        for sound in range(sets.words.start[word], sets.words.start[word + 1]):
            cells[aligned.column[sound], node] = cells[aligned.column[sound], 0] = sets.words.sounds[sound]
            affix[aligned.column[sound], node] = aligned.affix[sound + shift]
            filled[aligned.column[sound]] += 1
    for at in range(len(cells)):
        lacking = 1 - filled[at] / (len(lineage.word) - hidden)
        for node in range(hidden):
            cells[at, node] = cells[at, 0] if lacking <= 0.5 else gap
        # An affix that the whole set has is inherited.
        for node in range(hidden, len(lineage.word)):
            affix[at, node] *= lacking**2
    return lineage, cells, affix, hidden


@hot
def _fill_empty_words(lineage: Lineage, cells: Cells, gap: int) -> None:
    """An ancestor whose descendants share no sound still had a word, and a child's is as good as any."""
    for node in range(len(lineage.parent) - 1, 0, -1):
        parent, is_empty = cells[:, lineage.parent[node]], True
        for sound in parent:
            is_empty &= sound == gap
        for at in range(len(cells) * is_empty):
            parent[at] = cells[at, node]


@kernel
def infer_sets(aligned: Aligned, phonology: Phonology, plain: Ints) -> tuple[Longs, Longs, Cells, int]:
    """Add to `plain` the expected sounds that are kept or lost. Returns:

    - rows of (key, units) for the expected changes;
    - rows of (set, tree node, the parent's row or -1, word or HIDDEN) for each set's nodes;
    - those nodes' aligned words, end to end;
    - the log likelihood in units.
    """
    tally, gap = Tally(plain, np.empty((0, 2), np.int64), np.zeros(1, np.int64)), len(phonology.neighbour) - 1
    rows, words, row_count, cell_count, likelihood = (
        np.empty((0, 4), np.int64),
        np.empty(0, np.int16),
        0,
        0,
        0,
    )
    for number in range(len(aligned.width)):
        lineage, cells, affix, hidden = _lay_out(aligned, number, phonology.tree_parent, gap)
        nodes, contexts = len(lineage.word), np.empty((len(cells), hidden), np.int16)
        column = Column(
            np.empty(MOST_STATES + 1, np.int32),
            np.zeros(gap + 1, np.int32),
            np.empty((nodes, MOST_STATES, MOST_STATES)),
            np.empty((nodes, MOST_STATES)),
            np.empty((nodes, MOST_STATES)),
        )
        # A lone word is its own ancestor, and teaches nothing.
        for turn in range(ROUNDS if nodes - hidden > 1 else 0):
            for node in range(hidden):
                fill_contexts(cells[:, node], phonology.neighbour, contexts[:, node])
            for at in range(len(cells)):
                room = tally.size[0] + int(nodes / LEAST_COUNT)
                tally, is_last = Tally(plain, with_room(tally.changed, room), tally.size), turn == ROUNDS - 1
                score = infer_column(
                    lineage, phonology.changes, cells[at], affix[at], contexts[at], column, tally, is_last
                )
                likelihood += to_units(score) * is_last
        _fill_empty_words(lineage, cells, gap)
        rows, words = with_room(rows, row_count + nodes), with_room(words, cell_count + cells.size)
        for node in range(nodes):
            row = rows[row_count + node]
            row[0], row[1], row[3] = number, lineage.branch[node], lineage.word[node]
            row[2] = row_count + lineage.parent[node] if node else -1
            for at in range(len(cells)):
                words[cell_count], cell_count = cells[at, node], cell_count + 1
        row_count += nodes
    return tally.changed[: tally.size[0]], rows[:row_count], words[:cell_count], likelihood
