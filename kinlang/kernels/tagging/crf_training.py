"""Train the CRF by stochastic gradient ascent, with AdaGrad and feature dropout.

Two likelihoods share the weights: that of the sentence's tags on a pruned lattice, and that of each
tag from its word's own features alone. The second keeps the pruning sound.
"""

from typing import NamedTuple

import numpy as np

from kinlang.kernels.arrays import Doubles, Floats, Ints, Longs
from kinlang.kernels.hashing import ABSENT, next_random
from kinlang.kernels.jit import hot, kernel
from kinlang.kernels.lanes import WIDTH, load, store
from kinlang.kernels.rows import aligned_floats, highest, select_best
from kinlang.kernels.tagging.crf import Scratch, new_scratch, score_tag, score_tags, sum_rows
from kinlang.kernels.tagging.lattice import longest_run

NEGLIGIBLE = 1e-3  # Smaller gradients are not worth applying.


class TrainingSet(NamedTuple):
    word_rows: Ints  # (words, most features) rows of the weights, or ABSENT
    context_rows: Ints  # (tokens, templates)
    word: Ints  # (tokens,)
    tag: Ints  # (tokens,)
    sentence_start: Ints


class Learning(NamedTuple):
    """The weights, each with its sum of squared gradients. A feature's row has one such sum."""

    weights: Floats  # (features, parts)
    weight_squares: Floats
    bias: Floats
    bias_squares: Floats
    pairs: Floats  # transition[t, u] is the sum over views v of pairs[after[t, v] + before[u, v]]
    pair_squares: Floats
    parts: Ints
    after: Ints  # (T + 1, views)
    before: Ints
    pace: Floats  # (parts,) how fast each part learns


class Schedule(NamedTuple):
    rate: float
    pair_rate: float
    dropout: float
    word_share: float  # the weight of the word-only likelihood
    beam: float
    most_tags: int


class _Trellis(NamedTuple):
    """Position 0 and the one after the last token are the sentence's edges."""

    size: Ints  # (positions,)
    tag: Ints  # (positions, most tags + 1)
    emission: Doubles  # like `tag`
    forward: Doubles
    backward: Doubles
    step: Doubles  # (positions, tag, previous tag) exp(transition + emission), scaled
    rows: Ints  # (positions, features) that escaped dropout, the word's own first
    row_count: Ints  # (positions,)


@hot
def _drop_out(rows: Ints, dropout: float, state: np.uint64, out: Ints) -> tuple[int, np.uint64]:
    kept, threshold = 0, np.uint64(dropout * 2.0**32)
    for row in rows:
        state = next_random(state)
        out[kept] = row
        kept += (row != ABSENT) & (state >> np.uint64(32) >= threshold)
    return kept, state


@hot
def _ascend(values: Floats, squares: Floats, at: int, gradient: float, rate: float) -> None:
    squares[at] += gradient * gradient
    values[at] += rate * gradient / np.sqrt(squares[at])


@hot
def _credit_tag(model: Learning, tag: int, gradient: float, rate: float, by_part: Floats) -> None:
    _ascend(model.bias, model.bias_squares, tag, gradient, rate)
    for slot in range(len(model.parts)):
        by_part[model.parts[slot, tag]] += gradient


@hot
def _apply(model: Learning, rows: Ints, by_part: Floats, rate: float) -> None:
    """Move the features' rows along the gradient in `by_part`, and clear it."""
    square = np.float32(0)
    for part in range(len(by_part)):
        square += by_part[part] * by_part[part] * model.pace[part]
        by_part[part] *= model.pace[part]
    for row in rows if square > NEGLIGIBLE**2 else rows[:0]:
        model.weight_squares[row] += square
        weights, step = model.weights[row], np.float32(rate) / np.sqrt(model.weight_squares[row])
        for first in range(0, len(by_part), WIDTH):
            store(weights, first, load(weights, first) + load(by_part, first) * step)
    for part in range(len(by_part)):
        by_part[part] = 0


@hot
def _learn_word(
    model: Learning, plan: Schedule, rows: Ints, gold: int, by_tag: Floats, chosen: Ints, gradient: Floats
) -> None:
    """One step on log P(gold | the word's own features)."""
    best, tags = highest(by_tag), len(model.after) - 1
    likely, total = chosen[: select_best(by_tag, best + np.log(NEGLIGIBLE), tags, tags, chosen)], 0.0
    if len(likely) == 1 and likely[0] == gold:
        return
    for tag in likely:
        by_tag[tag] = np.exp(by_tag[tag] - best)
        total += by_tag[tag]
    missing = 1.0
    for tag in likely:
        _credit_tag(
            model, tag, plan.word_share * ((tag == gold) - by_tag[tag] / total), plan.pair_rate, gradient
        )
        missing -= tag == gold
    _credit_tag(model, gold, plan.word_share * missing, plan.pair_rate, gradient)
    _apply(model, rows, gradient, plan.rate)


@hot
def _fill_position(
    model: Learning, plan: Schedule, data: TrainingSet, token: int, trellis: _Trellis, at: int,
    scratch: Scratch, chosen: Ints, gradient: Floats, state: np.uint64,
) -> np.uint64:  # fmt: skip
    rows, gold, boost = trellis.rows[at], data.tag[token], 1 / (1 - plan.dropout)
    own, state = _drop_out(data.word_rows[data.word[token]], plan.dropout, state, rows)
    context, state = _drop_out(data.context_rows[token], plan.dropout, state, rows[own:])
    trellis.row_count[at] = own + context

    sum_rows(model.weights, rows[:own], boost, scratch.by_part)
    score_tags(model.parts, model.bias, scratch.by_part, scratch.by_tag)
    floor = highest(scratch.by_tag) - plan.beam
    kept = select_best(scratch.by_tag, floor, len(model.after) - 1, plan.most_tags, chosen)
    tags, size = trellis.tag[at], 1
    tags[0] = gold
    for tag in chosen[:kept]:
        if tag != gold:
            tags[size] = tag
            size += 1
    trellis.size[at] = size
    sum_rows(model.weights, rows[own : own + context * (size > 1)], boost, scratch.by_part)
    for k in range(size):
        trellis.emission[at, k] = scratch.by_tag[tags[k]] + score_tag(model.parts, scratch.by_part, tags[k])
    _learn_word(model, plan, rows[:own], gold, scratch.by_tag, chosen, gradient)
    return state


@hot
def forward_backward(model: Learning, trellis: _Trellis, end: int) -> None:
    """Afterwards P(j at i - 1, k at i) = forward[i - 1, j] * step[i, k, j] * backward[i, k]."""
    trellis.forward[0, 0] = 1
    for at in range(1, end + 1):
        step, previous, peak = trellis.step[at], trellis.size[at - 1], -np.inf
        for k in range(trellis.size[at]):
            after = model.after[trellis.tag[at, k]]
            for j in range(previous):
                score, before = trellis.emission[at, k], model.before[trellis.tag[at - 1, j]]
                for view in range(len(after)):
                    score += model.pairs[np.uint32(after[view] + before[view])]
                step[k, j], peak = score, max(peak, score)
        total = 0.0
        for k in range(trellis.size[at]):
            mass = 0.0
            for j in range(previous):
                step[k, j] = np.exp(np.float32(max(step[k, j] - peak, -80)))
                mass += trellis.forward[at - 1, j] * step[k, j]
            trellis.forward[at, k], total = mass, total + mass
        for k in range(trellis.size[at]):
            trellis.forward[at, k] /= total
            for j in range(previous):
                step[k, j] *= 1 / total
    trellis.backward[end, 0] = 1
    for at in range(end, 0, -1):
        for j in range(trellis.size[at - 1]):
            mass = 0.0
            for k in range(trellis.size[at]):
                mass += trellis.step[at, k, j] * trellis.backward[at, k]
            trellis.backward[at - 1, j] = mass


@hot
def _learn_sentence(model: Learning, plan: Schedule, trellis: _Trellis, end: int, gradient: Floats) -> None:
    """The gold tag is candidate 0 everywhere."""
    for at in range(1, end + 1):
        for k in range(trellis.size[at]):
            tag, marginal = trellis.tag[at, k], trellis.forward[at, k] * trellis.backward[at, k]
            if at < end and abs((k == 0) - marginal) > NEGLIGIBLE:
                _credit_tag(model, tag, (k == 0) - marginal, plan.pair_rate, gradient)
            for j in range(trellis.size[at - 1]):
                joint = trellis.forward[at - 1, j] * trellis.step[at, k, j] * trellis.backward[at, k]
                error, before = (j == k == 0) - joint, model.before[trellis.tag[at - 1, j]]
                for view in range(len(before) if abs(error) > NEGLIGIBLE else 0):
                    _ascend(
                        model.pairs,
                        model.pair_squares,
                        model.after[tag, view] + before[view],
                        error,
                        plan.pair_rate,
                    )
        if at < end and trellis.size[at] > 1:
            _apply(model, trellis.rows[at, : trellis.row_count[at]], gradient, plan.rate)


@kernel
def train_epoch(model: Learning, plan: Schedule, data: TrainingSet, order: Longs, seed: int) -> None:
    """Take one step for each sentence in `order`."""
    positions, width, edge = longest_run(data.sentence_start) + 2, plan.most_tags + 1, len(model.after) - 1
    trellis = _Trellis(
        np.empty(positions, np.int32),
        np.empty((positions, width), np.int32),
        np.empty((positions, width)),
        np.empty((positions, width)),
        np.empty((positions, width)),
        np.empty((positions, width, width)),
        np.empty((positions, data.word_rows.shape[1] + data.context_rows.shape[1]), np.int32),
        np.empty(positions, np.int32),
    )
    scratch, chosen = (
        new_scratch(model.weights.shape[1], len(model.bias)),
        np.empty(len(model.bias) + 1, np.int32),
    )
    gradient, state = aligned_floats(model.weights.shape[1]), np.uint64(seed)
    gradient[:] = 0
    for sentence in order:
        first = data.sentence_start[sentence]
        end = data.sentence_start[sentence + 1] - first + 1
        for at in range(1, end):
            state = _fill_position(
                model, plan, data, first + at - 1, trellis, at, scratch, chosen, gradient, state
            )
        for at in range(0, end + 1, end):
            trellis.size[at], trellis.tag[at, 0], trellis.emission[at, 0] = 1, edge, 0
        forward_backward(model, trellis, end)
        _learn_sentence(model, plan, trellis, end, gradient)
