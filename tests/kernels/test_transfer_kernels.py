import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinlang.kernels.lanes import WIDTH
from kinlang.kernels.loglinear import fit_softmax, softmax
from kinlang.kernels.sound_laws import edit_tables
from kinlang.kernels.transfer.candidates import find_candidates, index_grams
from kinlang.kernels.transfer.descent import Pairing, correspondences
from kinlang.kernels.transfer.posteriors import forward_backward, learn_from_peers
from kinlang.kernels.transfer.sampling import choose_sentences
from kinlang.taggers.labels import Tag
from kinlang.taggers.transfer.counts import tally
from kinlang.taggers.transfer.discriminant import Moments, fit_discriminant
from kinlang.taggers.transfer.lookalikes import Lookalikes
from tests.kernels.oracles import Transducer, pack, random_laws, word_probability

seeds = st.integers(0, 2**32).map(np.random.default_rng)
lengths = st.lists(st.integers(1, 4), min_size=1, max_size=3)


def starts(sizes):
    return np.cumsum([0, *sizes], dtype=np.int32)


@given(seeds, lengths)
def test_forward_backward_sums_over_all_paths(rng, sizes):
    states = edge = 3
    belief, affinity = (rng.uniform(0.1, 2, shape).astype("f4") for shape in ((4, states), (4, 4)))
    tokens, start = rng.integers(4, size=sum(sizes), dtype=np.int32), starts(sizes)
    marginals, pairs, log_likelihood = np.zeros((len(tokens), states)), np.zeros((4, 4)), 0
    for first, last in itertools.pairwise(start):
        steps = {
            path: list(itertools.pairwise((edge, *path, edge)))
            for path in itertools.product(range(states), repeat=last - first)
        }
        weights = {
            path: belief[tokens[first:last], path].prod() * np.prod([affinity[step] for step in steps[path]])
            for path in steps
        }
        total = sum(weights.values())
        log_likelihood += np.log(total)
        for path, weight in weights.items():
            marginals[np.arange(first, last), path] += weight / total
            for step in steps[path]:
                pairs[step] += weight / total
    found = forward_backward(belief, affinity, tokens, start)
    assert found.states == pytest.approx(marginals, abs=1e-4)
    assert found.fit * belief[tokens] == pytest.approx(marginals, abs=1e-4)
    assert found.pairs == pytest.approx(pairs, abs=1e-4)
    assert found.log_likelihood == pytest.approx(log_likelihood, abs=1e-3)


@given(seeds)
def test_a_word_learns_from_its_peers_but_not_from_itself(rng):
    own, before = rng.dirichlet(np.ones(3), (2, 8)).astype("f4")
    group, after = rng.integers(4, size=8, dtype=np.int32), before.copy()
    learn_from_peers(own, group, 2.0, after)
    for word in range(8):
        peers = own[(group == group[word]) & (np.arange(8) != word)]
        assert after[word] == pytest.approx(
            (peers.sum(axis=0) + 2 * before[word]) / (len(peers) + 2), abs=1e-5
        )


@given(seeds)
def test_correspondences_are_posteriors_under_the_pair_hmm(rng):
    words = [rng.integers(3, size=rng.integers(1, 4)).tolist() for _ in range(6)]
    laws, bigrams = random_laws(rng, 3, 1), rng.dirichlet(np.ones(4), 4)
    candidates = rng.integers(2, 6, size=(2, 2 * WIDTH), dtype=np.int32)
    log_odds = rng.normal(-3, 1, candidates.shape).astype("f4")
    found = correspondences(Pairing(pack(words), candidates, log_odds), edit_tables(*laws), bigrams)
    for word in range(2):
        given_parent = np.array([Transducer(*laws).probability(0, parent, words[word]) for parent in words])
        odds = (
            given_parent[candidates[word]] * np.exp(log_odds[word]) / word_probability(words[word], bigrams)
        )
        assert found[word] == pytest.approx(odds / (1 + odds.sum()), rel=0.08)  # The logarithm is rough.


@given(seeds)
def test_a_word_with_one_change_is_among_the_candidates(rng):
    source = [tuple(rng.integers(12, size=rng.integers(6, 12))) for _ in range(500)]
    changed = [(*word[:3], 12, *word[4:]) for word in source[:40]]
    index = index_grams(pack(source))
    assert find_candidates(index, pack(source[:40]), 8)[:, 0].tolist() == list(range(40))
    assert (find_candidates(index, pack(changed), 8) == np.arange(40)[:, None]).any(axis=1).all()


def test_the_nearest_word_gives_its_tags_and_ties_share():
    source = Lookalikes.of(["kamal", "kamil", "pustaka", ""], tally(range(4), range(4), [1, 9, 1, 1], (4, 4)))
    found = source.nearest_tags(["kamal", "kamul", "pustakam"]).toarray()
    assert found == pytest.approx(np.array([[1, 0, 0, 0], [0.5, 0.5, 0, 0], [0, 0, 1, 0]]))


@given(seeds, st.integers(1, 30))
def test_lazy_choice_is_the_greedy_choice(rng, budget):
    start = starts(rng.integers(1, 5, size=10))
    tokens, features = (
        rng.integers(6, size=start[-1], dtype=np.int32),
        rng.integers(9, size=(6, 2), dtype="i4"),
    )
    worth, cost = rng.random(9), rng.random(10) + 1
    found = choose_sentences(tokens, start, features, worth, cost, 0.5, budget).tolist()
    left = dict(enumerate(features[words].ravel() for words in np.split(tokens, start[1:-1])))
    expected = []
    while left and np.diff(start)[expected].sum() < budget:
        expected.append(max(left, key=lambda sentence: worth[left[sentence]].sum() / cost[sentence]))
        np.multiply.at(worth, left.pop(expected[-1]), 0.5)
    assert found == expected


def test_the_softmax_fit_ends_where_the_gradient_is_zero():
    rng = np.random.default_rng(0)
    features, counts = rng.integers(3, size=(50, 2)) + np.array([0, 3]), rng.random((50, 4))
    weights = fit_softmax(features, counts, 6, 0.5, 500)
    errors = counts - softmax(weights[features].sum(axis=1)) * counts.sum(axis=1, keepdims=True)
    slopes = np.array([errors[(features == feature).any(axis=1)].sum(axis=0) for feature in range(6)])
    assert slopes == pytest.approx(weights / 0.5, abs=1e-3)


def test_the_discriminant_is_fitted_in_parts_and_follows_the_targets_shift():
    rng, tags = np.random.default_rng(0), [Tag("N", feats="A=1"), Tag("N", feats="A=2"), Tag("V"), Tag("X")]
    tag = rng.integers(3, size=400, dtype=np.int32)
    source, target = (8 * np.eye(5)[tag] + rng.normal(size=(2, 400, 5)) + [[[0]], [[50]]]).astype("f4")
    target[:, 0] += 30
    moments = Moments.of(source[:150], tag[:150], 4) + Moments.of(source[150:], tag[150:], 4)
    discriminant, allowed = fit_discriminant(moments, tags, target.mean(axis=0)), np.ones((400, 4), bool)
    assert (discriminant.label(target, allowed) == tag).mean() > 0.99
    allowed[:, :3] = False
    assert (discriminant.label(target, allowed) == 3).all()
