import itertools
import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinlang.kernels.ancestors.changes import (
    CHANGED,
    CONSONANT,
    CONTEXTS,
    EDGE,
    KEPT,
    LOST,
    RIGHTS,
    VOWEL,
    ChangeCounts,
    ChangePrior,
    fit_changes,
)
from kinlang.kernels.ancestors.columns import LEAST_COUNT, Aligned, Phonology, infer_sets
from kinlang.kernels.ancestors.profiles import Matching, Sets, align_sets
from kinlang.kernels.sparse import UNITS, from_dense
from tests.kernels.oracles import pack
from tests.kernels.test_parsim import LEAF, TREE

GAP = 3
NEIGHBOUR = np.array([CONSONANT, CONSONANT, VOWEL, EDGE], np.int32)
generators = st.integers(0, 2**32).map(np.random.default_rng)


def one_set(words, leaves):
    bounds = np.array([0, len(words)])
    return Sets(
        pack(words), bounds, bounds, np.array(leaves, np.int32), np.arange(len(words), dtype=np.int32)
    )


def fitted(plain, changed):
    outcome = (1 - np.eye(GAP + 1, GAP)) / (1 - np.eye(GAP + 1, GAP)).sum(1, keepdims=True)
    loss = np.tile([-2.0, -2, -2, 2], (CONTEXTS, 1))
    prior = ChangePrior(NEIGHBOUR, loss, np.full(GAP + 1, -2.0), outcome.astype(np.float32), len(TREE))
    return fit_changes(prior, ChangeCounts(from_dense(plain), from_dense(changed), 0))


def as_table(changes):
    """(branch, context, source, target)"""
    outcome = changes.prior_share[..., None] * changes.outcome
    rows = np.repeat(np.arange(changes.prior_share.size), np.diff(changes.own_start))
    outcome.reshape(-1, GAP)[rows, changes.own_outcome] += changes.own_share
    table = np.concatenate(
        [changes.fate[..., CHANGED, None] * outcome[:, None], changes.fate[..., LOST, None]], -1
    )
    table[:, :, range(GAP), range(GAP)] = changes.fate[:, :, :GAP, KEPT]
    return table


@given(generators)
def test_columns_agree_with_a_sum_over_all_ancestors(rng):
    shape = len(TREE), CONTEXTS, GAP + 1
    changes = fitted(
        rng.integers(3000, size=(*shape, 2)),
        rng.integers(300, size=(*shape, GAP)) * (1 - np.eye(GAP + 1, GAP, dtype=int)),
    )
    changes.fate[:] = changes.fate[:, :1]  # With no part for the context, columns are independent.
    table, leaves = as_table(changes)[:, 0], np.sort([LEAF[0], LEAF[-1], *rng.choice(LEAF, 2)])
    cells = np.column_stack([rng.integers(GAP, size=4), rng.integers(GAP + 1, size=4)])
    sets, affix = one_set([row[row != GAP] for row in cells], leaves), rng.random(cells.shape, np.float32)
    column, start = np.nonzero(cells != GAP)[1].astype(np.int32), sets.words.start.astype(np.int64)
    aligned, plain = (
        Aligned(sets, column, np.int32([2]), affix[cells != GAP], start),
        np.zeros((*shape, 2), np.int32),
    )
    changed, rows, words, likelihood = infer_sets(aligned, Phonology(TREE, NEIGHBOUR, changes), plain)

    hidden, expected, total = [0, 1, 5], np.zeros(table.shape), 0.0
    likeliest = np.zeros((len(hidden), 2))
    assert rows[:, 1].tolist() == [*hidden, *leaves]
    for at, seen in enumerate(cells.T):
        weights = {}
        for states in itertools.product({GAP, *seen}, repeat=len(hidden)):
            state = dict(zip(hidden, states, strict=True))
            edits = [
                (node, state[TREE[node]], b)
                for node, b in zip(rows[1:, 1], [*states[1:], *seen], strict=True)
            ]
            extra = [0, 0, *affix[:, at] * (seen != GAP) * np.mean(seen == GAP) ** 2]
            steps = (table[edit] + more * (edit[1] == GAP) for edit, more in zip(edits, extra, strict=True))
            weights[states, tuple(edits)] = table[0, GAP, states[0]] * math.prod(steps)
        total += math.log(everything := sum(weights.values()))
        beliefs, counts = np.zeros((len(hidden), GAP + 1)), Counter()
        for (states, edits), weight in weights.items():
            beliefs[range(len(hidden)), states] += weight
            counts.update(dict.fromkeys(enumerate(edits), weight / everything))
        likeliest[:, at] = beliefs.argmax(axis=1)
        for (_, edit), count in counts.items():
            expected[edit] += count * (count > LEAST_COUNT)
    has_sounds = (likeliest != GAP).any(axis=1)
    np.testing.assert_array_equal(words.reshape(-1, 2)[: len(hidden)][has_sounds], likeliest[has_sounds])
    assert likelihood / UNITS == pytest.approx(total, abs=0.003)
    found = np.zeros((*shape, GAP + 1))
    found[..., :GAP] = np.bincount(*changed.T, np.prod(shape) * GAP).reshape(*shape, GAP)
    found[..., GAP] = plain[..., LOST]
    found[:, :, range(GAP), range(GAP)] = plain[:, :, :GAP, KEPT]
    np.testing.assert_allclose(found.sum(axis=1) / UNITS, expected, atol=0.005)


def test_a_change_is_learned_for_its_own_branch_and_context():
    plain, changed = (np.zeros((len(TREE), CONTEXTS, GAP + 1, size), np.int32) for size in (2, GAP))
    between_vowels = VOWEL * RIGHTS + VOWEL
    plain[:, :, :GAP, KEPT] = 200 * UNITS
    plain[2, between_vowels, 0, KEPT], changed[2, between_vowels, 0, 1] = 0, 200 * UNITS
    table = as_table(fitted(plain, changed))
    assert np.argwhere(table[1:, :, :GAP].argmax(axis=3) != range(GAP)).tolist() == [[1, between_vowels, 0]]
    assert table[2, between_vowels, 0, 1] > 0.7
    np.testing.assert_allclose(table[:, :, :GAP].sum(axis=3), 1, atol=1e-5)


def aligned_rows(words):
    words = sorted(words, key=len)
    sets = one_set([word.encode() for word in words], [0] * len(words))
    vowels = np.isin(np.arange(128), list(b"aeiou"))
    odds = np.where(np.eye(128), 10, np.where(vowels[:, None] == vowels, 0.5, 0.01)).astype(np.float32)
    column, (width,) = align_sets(sets, Matching(odds, 0.1, 0.1))
    rows = np.full((len(words), width), "-")
    rows[np.repeat(range(len(words)), list(map(len, words))), column] = list("".join(words))
    return list(map("".join, rows))


@given(st.lists(st.text("aeptk", min_size=1, max_size=8), min_size=1, max_size=8))
def test_an_alignment_holds_its_words_and_no_empty_column(words):
    rows = aligned_rows(words)
    assert [row.replace("-", "") for row in rows] == sorted(words, key=len)
    assert all(set(column) != {"-"} for column in zip(*rows, strict=True))


def test_stems_line_up_among_affixes():
    rows = ["---ima--", "--lima--", "--rima--", "--nima--", "--limana", "kalima--"]
    assert aligned_rows([row.replace("-", "") for row in rows]) == rows
