import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinlang.kernels.edit_counts import Mutations, count_edits
from kinlang.kernels.jit import kernel
from kinlang.kernels.lanes import WIDTH, store
from kinlang.kernels.pair_hmm import SCALE, forward, new_block, score_all_pairs, set_branch, set_parents
from kinlang.kernels.sound_laws import edit_tables
from kinlang.kernels.sparse import UNITS, SparseCounts, add_sparse
from tests.kernels.oracles import Transducer, derivations, pack, random_laws

ALPHABET = 3
seeds = st.integers(0, 2**32).map(np.random.default_rng)
words = st.lists(st.integers(0, ALPHABET - 1), min_size=1, max_size=4)


@kernel
def exact_forward(parents, child, laws, branch):
    block, out = new_block(parents, len(laws.shared)), np.empty(WIDTH, np.float32)
    longest = set_parents(block, parents, np.arange(len(parents.start) - 2).astype(np.int32))
    set_branch(block, longest, laws, branch)
    store(out, 0, forward(block, longest, laws, branch, child))
    return out


def probabilities(parents, child, laws, branch):
    scaled = exact_forward(pack([*parents, child]), np.array(child, np.int32), laws, branch)
    return scaled[: len(parents)].astype(float) / SCALE


@given(seeds, st.lists(words, min_size=1, max_size=WIDTH), words)
def test_every_lane_sums_over_all_alignments(rng, parents, child):
    laws = random_laws(rng, ALPHABET, 2)
    expected = [Transducer(*laws).probability(1, parent, child) for parent in parents]
    assert probabilities(parents, child, edit_tables(*laws), 1) == pytest.approx(expected, rel=1e-4)


def test_a_parent_has_a_proper_distribution_over_children():
    laws = edit_tables(*random_laws(np.random.default_rng(0), 2, 1))
    children = [word for length in range(13) for word in itertools.product(range(2), repeat=length)]
    totals = sum(probabilities([[0], [1, 0], [0, 1, 1]], child, laws, 0) for child in children)
    assert totals == pytest.approx(1, abs=1e-4)


def test_the_oracle_never_puts_an_insertion_beside_a_deletion():
    # MM, DMI and IMD, but neither DIM nor any other order with D beside I.
    assert len(derivations([0, 1], [0, 1], gap=2)) == 3


def test_words_of_the_greatest_length_stay_in_range():
    laws = edit_tables(*random_laws(np.random.default_rng(0), ALPHABET, 1, copy_bonus=4))
    word = [0, 1, 2, 1] * 25
    assert 1e-60 < probabilities([word], word, laws, 0)[0] < 1


@given(
    seeds, st.lists(st.lists(st.integers(0, ALPHABET - 1), min_size=1, max_size=7), min_size=1, max_size=40)
)
def test_all_pairs_agree_with_single_pairs(rng, some_words):
    laws = edit_tables(*random_laws(rng, ALPHABET, 1))
    expected = [[probabilities([x], y, laws, 0)[0] for x in some_words] for y in some_words]
    scores = score_all_pairs(pack(some_words), laws, 0)[:, : len(some_words)]
    np.testing.assert_allclose(scores, np.log(expected), atol=0.035)


@given(seeds, st.lists(words, min_size=2, max_size=4))
def test_expected_edits_average_over_all_alignments(rng, some_words):
    laws = random_laws(rng, ALPHABET, 3)
    oracle = Transducer(*laws)
    branch, parent, child = (
        rng.integers(size, size=5, dtype=np.int32) for size in (3, *[len(some_words)] * 2)
    )
    weight = rng.uniform(20, 100, 5).astype(np.float32)
    expected = {name: np.zeros(table.shape) for name, table in oracle.tables.items()}
    for c, x, y, times in zip(branch, parent, child, weight, strict=True):
        for (table, *index), count in oracle.expected_choices(c, some_words[x], some_words[y]).items():
            expected[table][(c, *index)] += times * count

    counts = count_edits(pack(some_words), Mutations(branch, parent, child, weight), edit_tables(*laws))
    for sparse, dense in zip(counts, expected.values(), strict=True):
        assert (np.diff(sparse.keys) > 0).all()
        np.testing.assert_allclose(
            np.bincount(sparse.keys, sparse.units / UNITS, dense.size), dense.ravel(), atol=0.01
        )


@given(*[st.dictionaries(st.integers(0, 30), st.integers(1, 1000))] * 2)
def test_sparse_counts_add(left, right):
    def sparse(counts):
        keys = sorted(counts)
        return SparseCounts(np.array(keys, np.int64), np.array([counts[key] for key in keys], np.int64))

    total = {key: left.get(key, 0) + right.get(key, 0) for key in left | right}
    np.testing.assert_array_equal(add_sparse(sparse(left), sparse(right)), sparse(total))
