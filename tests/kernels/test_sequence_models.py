"""Viterbi and the CRF's gradient against exhaustive search, and TnT against Brants's formulas."""

import itertools
import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax

import kinlang
from kinlang.kernels.hashing import build_table
from kinlang.kernels.rows import IMPOSSIBLE
from kinlang.kernels.tagging.crf import CrfTables, decode_crf
from kinlang.kernels.tagging.crf_training import Learning, Schedule, TrainingSet, train_epoch
from kinlang.kernels.tagging.features import NO_FEATURE, all_features
from kinlang.kernels.tagging.tnt import decode_tnt, tnt_lattice
from kinlang.kernels.text.vocabulary import make_vocabulary
from kinlang.taggers.tnt import build_tables

TAGS, PARTS = 3, 16
seeds = st.integers(0, 2**32).map(np.random.default_rng)
words = st.text("abA", min_size=1, max_size=4)


def encode(sentences):
    forms = sorted({word for sentence in sentences for word in sentence})
    tokens = np.array([forms.index(word) for sentence in sentences for word in sentence], np.int32)
    start = np.cumsum([0, *map(len, sentences)], dtype=np.int32)
    return make_vocabulary("".join(f"{form}\n" for form in forms)), tokens, start


def random_parts(rng):
    parts = np.zeros((2, 16), np.int32)
    parts[0, :TAGS], parts[1, :TAGS] = rng.integers(1, TAGS + 1, TAGS), rng.choice([0, 5, 6], TAGS)
    return parts, np.where(np.arange(16) < TAGS, rng.normal(size=16), IMPOSSIBLE).astype(np.float32)


def path_score(emissions, transition, tags):
    steps = sum(transition[tag, previous] for previous, tag in itertools.pairwise([TAGS, *tags, TAGS]))
    return steps + sum(emissions[at, tag] for at, tag in enumerate(tags))


@given(
    seeds,
    st.lists(st.lists(words, min_size=1, max_size=5), min_size=1, max_size=3),
    st.sampled_from([2.0, 1e4]),
)
def test_crf_viterbi_agrees_with_exhaustive_search(rng, sentences, beam):
    vocabulary, tokens, start = encode(sentences)
    own, context = all_features(vocabulary, tokens, start)
    keys = np.setdiff1d(np.append(own, context), [NO_FEATURE])
    keys = keys[rng.random(len(keys)) < 0.8]
    weights = rng.integers(-127, 128, (len(keys), PARTS), np.int8)
    weights[:, 0] = 0
    (parts, bias), transition = random_parts(rng), rng.normal(0, 2, (TAGS + 1, TAGS + 1)).astype(np.float32)
    by_key = dict(zip(keys.tolist(), weights[:, parts[:, :TAGS]].sum(axis=1) * 0.005, strict=True))

    def scores(features):
        return np.array(
            [sum((by_key.get(key, 0) for key in row), np.zeros(TAGS)) for row in features.tolist()]
        )

    alone = scores(own[tokens]) + bias[:TAGS]
    is_kept = alone > alone.max(axis=1, keepdims=True) - beam
    variants = np.exp(alone)[:, None] * is_kept[:, None] * np.equal.outer(*[parts[0, :TAGS]] * 2) + 1e-300
    pooled = alone + np.log(variants.sum(axis=2) / variants.max(axis=2))
    emissions = np.where(is_kept, pooled + scores(context), -np.inf)
    found = decode_crf(
        CrfTables(build_table(keys), weights, 0.005, parts, bias, transition, beam, 8),
        vocabulary,
        tokens,
        start,
    )
    for first, last in itertools.pairwise(start):
        paths = itertools.product(range(TAGS), repeat=last - first)
        best = max(path_score(emissions[first:last], transition, tags) for tags in paths)
        assert path_score(emissions[first:last], transition, found[first:last]) == pytest.approx(
            best, abs=1e-3
        )


@given(seeds, st.integers(1, 4))
def test_a_training_step_follows_the_gradient_of_both_likelihoods(rng, length):
    (parts, bias), gold = random_parts(rng), rng.integers(TAGS, size=length, dtype=np.int32)
    # Each token has one feature of its own and one of its context. Large sums of squares fix AdaGrad's step.
    weights, pairs = (
        rng.normal(size=(2 * length, PARTS)).astype(np.float32),
        rng.normal(size=16).astype(np.float32),
    )
    weights[:, 0] = 0
    squares = [np.full(len(array), 1e8, np.float32) for array in (weights, bias, pairs)]
    tags = np.arange(TAGS + 1, dtype=np.int32)[:, None]
    learned = weights.copy(), squares[0], bias.copy(), squares[1], pairs.copy(), squares[2]
    pace = np.r_[0, rng.uniform(0.3, 1, PARTS - 1)].astype(np.float32)
    model = Learning(*learned, parts, tags * 4, tags, pace)
    rows = np.arange(2 * length, dtype=np.int32).reshape(2, length, 1)
    data = TrainingSet(rows[0], rows[1], rows[0, :, 0], gold, np.array([0, length], np.int32))
    train_epoch(model, Schedule(10.0, 10.0, 0.0, 0.5, 1e4, 8), data, np.zeros(1, np.int64), 0)

    by_tag, membership = weights[:, parts[:, :TAGS]].sum(axis=1), np.eye(PARTS)[parts[:, :TAGS]].sum(axis=0)
    paths = list(itertools.product(range(TAGS), repeat=length))
    alone = by_tag[:length] + bias[:TAGS]
    posterior = softmax([path_score(alone + by_tag[length:], pairs.reshape(4, 4), path) for path in paths])
    errors, pair_errors = np.zeros((length, TAGS)), np.zeros((4, 4))
    for path, share in zip([gold, *paths], [1, *-posterior], strict=True):
        errors[range(length), path] += share
        np.add.at(pair_errors, ([*path, TAGS], [TAGS, *path]), share)
    own_errors = errors + 0.5 * (np.eye(TAGS)[gold] - softmax(alone, axis=1))
    expected = np.vstack([own_errors, errors]) @ membership
    np.testing.assert_allclose((model.weights - weights) * 1000, expected * pace, atol=0.01)
    np.testing.assert_allclose((model.pairs - pairs) * 1000, pair_errors.ravel(), atol=0.01)


class Brants:
    """TnT by the paper's formulas, with dictionaries. A state is (tag, capital), or None at an edge."""

    def __init__(self, corpus):
        self.words = Counter(pair for sentence in corpus for pair in sentence)
        self.tags, self.counts, self.contexts = (
            Counter(tag for _, tag in self.words.elements()),
            Counter(),
            Counter(),
        )
        for sentence in corpus:
            states = [None, None, *((tag, word[0].isupper()) for word, tag in sentence), None]
            for end, size in itertools.product(range(3, len(states) + 1), (1, 2, 3)):
                self.counts[*states[end - size : end]] += 1
                self.contexts[*states[end - size : end - 1]] += 1
        votes = np.ones(3)
        for trigram, count in self.counts.items():
            if len(trigram) == 3:
                held_out = [
                    (self.counts[trigram[-n:]] - 1) / max(self.contexts[trigram[-n:-1]] - 1, 1)
                    for n in (1, 2, 3)
                ]
                votes[np.argmax(held_out)] += count
        self.weights = votes / votes.sum()

    def tag_shares(self, word):
        frequency = Counter(form for form, _ in self.words.elements())
        if word in frequency:
            return {tag: self.words[word, tag] / frequency[word] for tag in self.tags}
        rare = [
            (form, tag)
            for form, tag in self.words.elements()
            if frequency[form] <= max(10, min(frequency.values()))
        ]
        rare = [pair for pair in rare if pair[0][0].isupper() == word[0].isupper()] or rare
        theta, shares = np.std([n / self.tags.total() for n in self.tags.values()], ddof=1), None
        for length in range(len(word) + 1):
            if alike := Counter(
                tag for form, tag in rare if form.lower().endswith(word.lower()[len(word) - length :])
            ):
                seen = {tag: alike[tag] / alike.total() for tag in self.tags}
                shares = (
                    {tag: (seen[tag] + theta * shares[tag]) / (1 + theta) for tag in seen} if shares else seen
                )
        return {tag: share * (share > max(shares.values()) / 1000) for tag, share in shares.items()}

    def probability(self, sentence, tags):
        states, total = [None, None], 1.0
        for word, tag in zip(sentence, tags, strict=True):
            state = (tag, word[0].isupper())
            states.append(state if self.counts[state,] else (tag, not state[1]))
            total *= self.tag_shares(word)[tag] / self.counts[states[-1],]
        states.append(None)
        for trigram in zip(states, states[1:], states[2:], strict=False):
            total *= self.weights @ [
                self.counts[trigram[-n:]] / max(self.contexts[trigram[-n:-1]], 1) for n in (1, 2, 3)
            ]
        return total


@given(
    st.lists(
        st.lists(st.tuples(words, st.sampled_from("XYZ")), min_size=1, max_size=6), min_size=1, max_size=8
    ),
    st.lists(words, min_size=1, max_size=4),
)
def test_tnt_viterbi_agrees_with_exhaustive_search_under_brants_formulas(corpus, sentence):
    corpus = [*corpus, [("a", "X"), ("b", "Y")]]
    tagger, oracle = kinlang.train(corpus, method="tnt"), Brants(corpus)
    tables, (vocabulary, tokens, start) = build_tables(tagger.sequence, tagger.lexicon), encode([sentence])
    lattice = tnt_lattice(tables.emissions, vocabulary, tables.known_as(tagger.lexicon, vocabulary))
    found = tables.tag_of_state[decode_tnt(tables.transitions, lattice, tokens, start, math.inf)]
    best = max(
        oracle.probability(sentence, tags) for tags in itertools.product(oracle.tags, repeat=len(sentence))
    )
    assert oracle.probability(sentence, [tagger.tagset.tags[tag].xpos for tag in found]) == pytest.approx(
        best, rel=1e-4
    )
