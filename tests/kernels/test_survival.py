import itertools
import math

import numpy as np
import pytest
from hypothesis import given

from kinlang.kernels.survival import agglomerate
from tests.kernels.oracles import histories
from tests.kernels.test_parsim import LEAF, TREE, cases


def path(node):
    return [node, *path(TREE[node])] if node >= 0 else []


def likelihood(case, entries):
    """Of the entries as one set: the sum over all the deaths, times the sum over all the ancestors' words."""
    rates, leaves = case.model.innovation, LEAF[case.concept.entry_doculect]
    own, survival = leaves[entries], 0.0
    for lives in itertools.product([True], *[[True, False]] * (len(TREE) - 1)):
        if all(all(lives[node] for node in path(leaf)) == (leaf in own) for leaf in leaves):
            survival += math.prod(
                1 - rates[node] if lives[node] else rates[node] for node in range(1, len(TREE))
            )
    survival *= np.prod(rates[own]) / np.prod(rates[np.unique(own)])  # A synonym is an innovation.

    above = [set(path(TREE[leaf])) for leaf in own]
    top = max(set.intersection(*above))
    hidden = sorted(node for node in set.union(*above) if node >= top) if len(own) > 1 else []
    words = [case.words[word] for word in case.concept.entry_word[entries]]
    distinct = sorted(set(words))
    nodes = [(0, node, None) for node in hidden]
    nodes += [
        (hidden.index(TREE[leaf]) if hidden else 0, leaf, distinct.index(w))
        for leaf, w in zip(own, words, strict=True)
    ]
    found = histories(nodes, distinct, case.transducer, np.zeros(len(TREE)), case.model.bigrams)
    return math.log(survival * sum(probability for probability, _, _ in found))


@given(cases)
def test_each_merge_is_the_one_that_gains_most(case):
    groups = {entry: [entry] for entry in range(len(case.concept.entry_word))}
    for word, into, gain in zip(*agglomerate(case.concept, case.model, np.array(list(groups))), strict=True):
        gains = {
            (one, other): likelihood(case, groups[one] + groups[other])
            - likelihood(case, groups[one])
            - likelihood(case, groups[other])
            for one, other in itertools.combinations(groups, 2)
        }
        assert gain == pytest.approx(gains[into, word], abs=1e-3)
        assert gain == pytest.approx(max(gains.values()), abs=1e-3)
        groups[into] += groups.pop(word)
    assert len(groups) == 1
