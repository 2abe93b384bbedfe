"""The default method's kernels, against slow and obvious versions."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

from kinlang.kernels.alignment import UNMATCHED, align
from kinlang.kernels.jit import kernel
from kinlang.kernels.lanes import WIDTH
from kinlang.kernels.merges import first_members, from_steps
from kinlang.kernels.network import Network, fit_network
from kinlang.kernels.pairs import channels
from kinlang.kernels.pairs.chance import CENTRES, Calibration, calibrate
from kinlang.kernels.pairs.correspondences import SLOTS, fit_correspondences, survey_concept, take_inventory
from kinlang.kernels.pairs.forms import Forms, all_pairs, posteriors
from kinlang.kernels.pairs.linkage import SIZE_SCALE, link
from kinlang.kernels.pairs.traits import ONE, TRAITS, find_reduplication, find_traits
from kinlang.kernels.parsim.decoding import SAMPLES
from tests.helpers import partition
from tests.kernels.oracles import pack

ALPHABET = 4
generators = st.integers(0, 2**32).map(np.random.default_rng)


def make_forms(words, doculect, known, rng):
    packed, doculect = pack(words), np.array(doculect, np.int32)
    speaker = np.repeat(doculect, np.diff(packed.start))
    likeness = np.where(np.eye(ALPHABET), 2, -1).astype(np.float32)
    inventory = take_inventory(
        np.eye(ALPHABET, dtype=np.int64), likeness, doculect.max() + 1, speaker, packed.sounds
    )
    traits = rng.integers(-20, 20, (len(speaker), len(TRAITS)), np.int8)
    numbers, draws = np.arange(len(words)), rng.integers(2, size=(len(words), SAMPLES), dtype=np.uint8)
    slot = inventory.slot[speaker, packed.sounds]
    forms = Forms(
        packed, traits, slot, numbers, doculect, doculect, numbers >= 0, numbers, draws, np.array(known)
    )
    return forms, inventory


def random_forms(rng, count):
    words = [rng.integers(ALPHABET, size=rng.integers(1, 5)) for _ in range(count)]
    return make_forms(words, rng.integers(3, size=count), rng.choice([-1, -1, -1, 0, 1, 2], count), rng)


def matchings(m, n):
    """Every way to match some of m items with some of n, in order."""
    for size in range(min(m, n) + 1):
        yield from itertools.product(
            itertools.combinations(range(m), size), itertools.combinations(range(n), size)
        )


@kernel
def run_align(table, length, partner):
    align(table, length, partner)


@given(generators)
def test_the_alignment_is_the_best_of_all(rng):
    m, n = rng.integers(0, 5, 2)
    gains, partner = rng.integers(-3, 4, (m + 1, n + 1)).astype(np.float32), np.empty(n, np.int32)
    run_align(gains.copy(), m, partner)
    found = tuple(partner[partner != UNMATCHED]), tuple(np.flatnonzero(partner != UNMATCHED))
    totals = {
        pairs: sum(gains[i + 1, j + 1] for i, j in zip(*pairs, strict=True)) for pairs in matchings(m, n)
    }
    assert totals[found] == max(totals.values())


def channel_scores(forms, table, weights, one, other):
    x, y = (np.arange(forms.words.start[word], forms.words.start[word + 1]) for word in (one, other))
    gap, before, after = forms.traits / ONE @ weights[: channels.BOTH_FIRST].reshape(3, len(TRAITS), WIDTH)
    known = forms.known_set[[one, other]]
    own = known[0] == known[1] if known.min() >= 0 else np.mean(forms.draws[one] == forms.draws[other])

    def match(i, j):
        sounds, slots = (tuple(values[[x[i], y[j]]]) for values in (forms.words.sounds, forms.slot))
        root, prior = table.root_share[list(slots)].prod(), channels.PRIOR_MATCHES
        seen = max(table.matches[slots] - own, 0) + prior * root * table.odds[sounds]
        expected = table.all_matches[forms.group[one], forms.group[other]] * root**2 + prior * root
        edges = [i == j == 0, (i, j) == (len(x) - 1, len(y) - 1)]
        features = [*edges, np.log(table.odds[sounds]), np.log(seen / expected)]
        return (
            features @ weights[channels.BOTH_FIRST : channels.KIND]
            + weights[channels.KIND + table.kind[sounds]]
        )

    def skipped(word, kept):
        return (
            gap[np.delete(word, kept)].sum(0)
            + before[word[: kept[0]]].sum(0)
            + after[word[kept[-1] + 1 :]].sum(0)
        )

    options = [pairs for pairs in matchings(len(x), len(y)) if pairs[0]]
    return np.max(
        [sum(map(match, *pairs)) + skipped(x, pairs[0]) + skipped(y, pairs[1]) for pairs in options], 0
    )


@given(generators)
def test_each_channel_scores_its_best_alignment(rng):
    forms, inventory = random_forms(rng, 4)
    slots = SLOTS * len(inventory.slot)
    table = fit_correspondences(
        inventory, rng.integers(90, size=(slots, slots)), np.ones((slots // SLOTS,) * 2)
    )
    weights = rng.normal(0, 1, (channels.KIND + 2, WIDTH)).astype(np.float32)
    weights[channels.OWN_ODDS] = 0.3  # The kernel's logarithm is rough.
    (pairs,) = all_pairs(4)
    features = channels.alignment_features(forms, table, weights, channels.weigh_words(forms, weights), pairs)
    expected = [channel_scores(forms, table, weights, *pair) for pair in zip(*pairs, strict=True)]
    np.testing.assert_allclose(features[:, :WIDTH] / channels.SCORE_SCALE, expected, atol=0.04)


@pytest.mark.parametrize("count", [1, 2, 300])
def test_every_pair_comes_once_with_its_posterior(count):
    forms, pieces = random_forms(np.random.default_rng(0), count)[0], list(all_pairs(count))
    left, right = np.hstack(pieces)
    np.testing.assert_array_equal([left, right], np.tril_indices(count, -1))
    found = np.concatenate([posteriors(forms, pairs) for pairs in pieces])
    np.testing.assert_allclose(found, (forms.draws[left] == forms.draws[right]).mean(axis=1), rtol=1e-6)


def test_correspondences_are_counted_from_cognates_alone():
    words = [[0, 1, 2], [3, 1, 2], [2, 2, 1]]
    forms, inventory = make_forms(words, [0, 1, 1], [5, 5, 6], np.random.default_rng(0))
    cognates, matches = np.zeros((2, 2), np.int32), np.zeros((2 * SLOTS, 2 * SLOTS), np.int32)
    survey_concept(forms, inventory.likeness, cognates, matches)
    assert cognates.tolist() == [[0, 0], [SAMPLES, 0]]
    assert matches[forms.slot[3:6], forms.slot[:3]].tolist() == [SAMPLES] * 3
    assert matches.sum() == 3 * SAMPLES


def greedy_sets(forms, probability, closeness, cut):
    """Join the closest two groups until one is left. A group that any weak merge made is not a set."""
    square = np.zeros((len(forms.entry),) * 2)
    square[np.tril_indices(len(square), -1)] = probability
    square, weights = square + square.T, closeness[np.ix_(forms.doculect, forms.doculect)]
    groups = {group: [group] for group in partition(first_members(forms.known_set))}

    def mean(pair):
        block = np.ix_(*map(list, pair))
        return np.average(square[block], weights=weights[block])

    def allowed(pair):
        return min(forms.known_set[list(group)].max() for group in pair) < 0

    while pair := max(filter(allowed, itertools.combinations(groups, 2)), key=mean, default=None):
        union, sets = pair[0] | pair[1], groups.pop(pair[0]) + groups.pop(pair[1])
        is_strong = len(sets) == 2 and mean(pair) * (1 + len(union) / SIZE_SCALE) ** 0.25 >= cut
        groups[union] = [union] if is_strong else sets
    return {one for sets in groups.values() for one in sets}


@given(generators, st.floats(0.2, 0.9))
def test_linkage_is_the_greedy_one(rng, cut):
    forms, count = random_forms(rng, count := rng.integers(1, 12))[0], count
    probability, closeness = rng.random(count * (count - 1) // 2, np.float32), rng.random((3, 3), np.float32)
    closeness, seeds = closeness + closeness.T, first_members(forms.known_set)
    joined, scores = link(forms, probability, closeness, seeds)
    order = np.argsort(-scores[:, 1], kind="stable")
    merges = from_steps(seeds, *joined[order].T, scores[order, 0])
    assert partition(merges.heads(count, cut)) == greedy_sets(forms, probability, closeness, cut)


@pytest.mark.parametrize("unrelated", [0.3, 0.6, 0.9])
def test_calibration_finds_the_true_odds_of_a_mixture(unrelated):
    chance, cognate = norm.pdf(CENTRES, -2, 1.5), norm.pdf(CENTRES, 1, 1.5)
    within = unrelated * chance + (1 - unrelated) * cognate
    found = calibrate(*((1e7 * density).astype(np.int64) for density in (within, chance)))
    np.testing.assert_allclose(
        1 / (1 + np.exp(-found.log_odds(CENTRES))), (1 - unrelated) * cognate / within, atol=0.03
    )
    assert np.exp(found.log_unrelated) == pytest.approx(unrelated, abs=0.02)
    assert calibrate(within.astype(int) * 0, chance.astype(int)) == Calibration()


def test_the_networks_gradients_are_its_slopes():
    rng = np.random.default_rng(0)
    network, inputs = (
        Network(rng.normal(size=3), rng.normal(size=(3, 4)), rng.normal(size=4)),
        rng.normal(size=(9, 3)),
    )
    labels = rng.random(9)

    def loss():
        return np.mean(np.logaddexp(0, network.log_odds(inputs)) - labels * network.log_odds(inputs))

    for_weights, for_inputs = network.gradients(inputs, labels)
    for array, gradient in zip([*network, inputs], [*for_weights, for_inputs], strict=True):
        for at in np.ndindex(array.shape):
            before = loss()
            array[at] += 1e-7
            assert (loss() - before) / 1e-7 == pytest.approx(gradient[at], abs=1e-5)


def test_the_network_learns_exclusive_or():
    inputs, labels = np.array([[0, 0, 1], [0, 1, 1], [1, 0, 1], [1, 1, 1.0]]), np.array([0, 1, 1, 0])
    start = Network(np.zeros(3), np.random.default_rng(0).normal(size=(3, 16)), np.zeros(16))
    assert ((fit_network(start, inputs, labels, 500, 0).log_odds(inputs) > 0) == labels).all()


@pytest.mark.parametrize("marked", ["FULUfulu", "LAlakau", "maTOtolu", "KANakan", "manuk", "aa", "tapata"])
def test_the_first_copy_is_marked_as_reduplicated(marked):
    assert find_reduplication(pack([marked.lower().encode()])).tolist() == list(map(str.isupper, marked))


def test_an_affix_is_what_its_doculect_uses_often():
    rng = np.random.default_rng(0)
    stems = rng.integers(20, size=(200, 5)).tolist()
    words = [[3, 4, *stem] for stem in stems[:100]] + [[*stem, 5, 6] for stem in stems[100:]]
    traits = find_traits(pack(words), np.repeat(np.int32([0, 1]), 100), np.zeros((20, 3), bool)) / ONE
    prefix, suffix = (
        traits[:, TRAITS.index(name)].reshape(2, 100, 7).mean(1) for name in ("in prefix", "in suffix")
    )
    assert np.argwhere(prefix > 1.5).tolist() == [[0, 0], [0, 1]]
    assert np.argwhere(suffix > 1.5).tolist() == [[1, 5], [1, 6]]
