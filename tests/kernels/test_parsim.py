from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinlang.kernels.edit_counts import YES
from kinlang.kernels.parsim.decoding import confidences
from kinlang.kernels.parsim.inference import Concept, Model, expect, find_sets
from kinlang.kernels.parsim.messages import LEAST_MUTATION
from kinlang.kernels.sound_laws import edit_tables, starting_weights
from kinlang.kernels.sparse import UNITS
from tests.helpers import partition
from tests.kernels.oracles import Transducer, histories, pack, random_laws

# ((A,B),C,(D,E)): a polytomy, and with gaps also unary and empty ancestors.
TREE = np.array([-1, 0, 1, 1, 0, 0, 5, 5], np.int32)
LEAF = np.array([2, 3, 4, 6, 7], np.int32)
ALPHABET = 3


class Case:
    """A small random concept, with every one of its histories."""

    def __init__(self, seed):
        rng = np.random.default_rng(seed)
        self.words = sorted(
            {tuple(rng.integers(ALPHABET, size=rng.integers(1, 4))) for _ in range(3)}, key=len
        )
        doculects = np.sort(rng.integers(len(LEAF), size=rng.integers(1, 5), dtype=np.int32))
        entries = rng.integers(len(self.words), size=len(doculects), dtype=np.int32)
        self.concept = Concept(pack(self.words), doculects, entries)
        laws, rates = random_laws(rng, ALPHABET, len(TREE)), rng.uniform(0.05, 0.6, len(TREE))
        bigrams = rng.dirichlet(np.full(ALPHABET + 1, 5), ALPHABET + 1)
        self.transducer = Transducer(*laws)
        self.model = Model(TREE, LEAF, edit_tables(*laws), rates, bigrams, 1e6, 100)

        hidden = sorted({0, *TREE[LEAF[doculects]]})
        self.nodes = [(0, node, None) for node in hidden]
        self.nodes += [
            (hidden.index(TREE[leaf]), leaf, w) for leaf, w in zip(LEAF[doculects], entries, strict=True)
        ]
        found = list(histories(self.nodes, self.words, self.transducer, rates, bigrams))
        self.likelihood = sum(probability for probability, _, _ in found)
        self.posterior = [(probability / self.likelihood, *rest) for probability, *rest in found]

    def origins(self, innovated):
        origins = []
        for node, (parent, _, _) in enumerate(self.nodes):
            origins.append(node if innovated[node] else origins[parent])
        return origins[-len(self.concept.entry_word) :]


cases = st.integers(0, 2**32).map(Case)


def e_step(concept, model):
    innovations, bigrams = (
        np.zeros((len(model.tree_parent), 2), np.int64),
        np.zeros(model.bigrams.shape, np.int64),
    )
    mutations, likelihood = expect(concept, model, innovations, bigrams)
    return mutations, likelihood / UNITS, innovations / UNITS, bigrams / UNITS


@given(cases)
def test_the_e_step_sums_over_all_histories(case):
    innovations, bigrams, mutations = np.zeros((len(TREE), 2)), np.zeros(case.model.bigrams.shape), Counter()
    for probability, chosen, innovated in case.posterior:
        for node, (parent, branch, _) in enumerate(case.nodes):
            innovations[branch, int(innovated[node])] += probability * (node > 0)
            if innovated[node]:
                word = case.words[chosen[node]]
                np.add.at(bigrams, ([ALPHABET, *word], [*word, ALPHABET]), probability)
            else:
                mutations[node, branch, chosen[parent], chosen[node]] += probability

    found, likelihood, found_innovations, found_bigrams = e_step(case.concept, case.model)
    assert likelihood == pytest.approx(np.log(case.likelihood), abs=1e-3)
    np.testing.assert_allclose(found_innovations, innovations, atol=3e-3)
    np.testing.assert_allclose(found_bigrams, bigrams, atol=5e-3)
    likely = sorted((*key[1:], weight) for key, weight in mutations.items() if weight >= LEAST_MUTATION)
    np.testing.assert_allclose(sorted(zip(*found, strict=True)), likely, atol=1e-4)


@given(cases)
def test_sets_are_cut_at_the_innovations_of_the_best_history(case):
    best = max(probability for probability, _, _ in case.posterior)
    ties = [case.origins(innovated) for p, _, innovated in case.posterior if p > best * (1 - 1e-4)]
    assert partition(find_sets(case.concept, case.model)[0]) in map(partition, ties)


def test_confidence_is_the_expected_overlap_with_the_true_set():
    errors = []
    for case in map(Case, range(40)):
        sets, drawn, _ = find_sets(case.concept, case.model)
        confidence = confidences(drawn, sets)
        found, expected = sets[:, None] == sets, np.zeros(len(sets))
        for probability, _, innovated in case.posterior:
            true = np.equal.outer(*[case.origins(innovated)] * 2)
            expected += probability * 2 * (found & true).sum(1) / (found.sum(1) + true.sum(1))
        errors += list(confidence - expected)
    assert abs(np.mean(errors)) < 0.02
    assert np.max(np.abs(errors)) < 0.12


def star(words, entries, beam=10.0, most=16, alphabet=8):
    """A model and a concept whose doculects all hang from the root."""
    prior, _ = random_laws(np.random.default_rng(0), alphabet, 1, copy_bonus=5)
    laws = edit_tables(prior, starting_weights(prior, len(entries) + 1))
    parent, numbers = np.array([-1] + [0] * len(entries), np.int32), np.arange(len(entries), dtype=np.int32)
    bigrams = np.full((alphabet + 1, alphabet + 1), 1 / (alphabet + 1))
    model = Model(parent, numbers + 1, laws, np.full(len(parent), 0.2), bigrams, beam, most)
    return Concept(pack(words), numbers, np.array(entries, np.int32)), model


def test_a_wide_polytomy_stays_in_range():
    concept, model = star([[0, 1, 2, 3], [4, 5, 6, 7]], [0] * 400 + [1] * 600)
    _, likelihood, innovations, _ = e_step(concept, model)
    assert np.isfinite(likelihood)
    assert innovations[:, YES].sum() == pytest.approx(400, abs=40)
    assert len(set(find_sets(concept, model)[0][400:])) == 1


@pytest.mark.parametrize("most", [1, 5, 16, 17, 40])
def test_the_best_ancestor_survives_any_limit_on_candidates(most):
    rng = np.random.default_rng(1)
    words = sorted({tuple(rng.integers(8, size=rng.integers(2, 6))) for _ in range(60)}, key=len)
    entries = [*range(len(words)), *[37] * 10]
    pruned, whole = (e_step(*star(words, entries, 1e6, limit))[1] for limit in (most, 1000))
    assert pruned == pytest.approx(whole, abs=0.01)
