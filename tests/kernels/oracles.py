"""Slow, obvious versions of the kernels. They read the weights, never the kernels' tables."""

import itertools
import math
from collections import Counter

import numpy as np

from kinlang.kernels.arrays import Words
from kinlang.kernels.edit_counts import NO, YES
from kinlang.kernels.pair_hmm import EXTEND, FINAL, INITIAL, MEDIAL, OPEN
from kinlang.kernels.sound_laws import DELETION, INSERTION, LawPrior, LawWeights, starting_weights


def random_laws(rng, alphabet, branches, copy_bonus=2.0):
    kind = np.eye(alphabet, alphabet + 1, dtype=np.int64)
    prior = LawPrior(kind, copy_bonus * kind + rng.normal(0, 0.3, kind.shape), rng.normal(-2, 0.5, (2, 2, 3)))
    weights = LawWeights._make(rng.normal(0, 0.4, array.shape) for array in starting_weights(prior, branches))
    own_key = np.flatnonzero(rng.random(branches * kind.size) < 0.3)
    return prior, weights._replace(own_key=own_key, own=rng.normal(0, 1, len(own_key)))


def pack(words):
    start = np.cumsum([0, *map(len, words)], dtype=np.int32)
    return Words(np.array([sound for word in words for sound in word], np.int32), start)


def emission_table(prior, weights):
    """(B, child sound, parent sound or gap)"""
    own = np.zeros((len(weights.outcome), *prior.emission.shape))
    own.flat[weights.own_key] = weights.own
    scores = np.exp(
        prior.emission + weights.likeness[prior.kind] + weights.pair + weights.outcome[..., None] + own
    )
    return scores / scores.sum(axis=1, keepdims=True)


def gap_table(prior, weights):
    """(B, sound to delete or the gap to insert, state, place, NO or YES)"""
    steps = prior.gap + weights.gap + weights.own_gap.swapaxes(0, 1)
    scores = steps[:, None, DELETION] + (weights.weakness + weights.own_weakness)[..., None, None]
    scores[:, -1] = steps[:, INSERTION]
    yes = 1 / (1 + np.exp(-scores))
    return np.stack([1 - yes, yes], axis=-1)


def derivations(parent, child, gap, state="M", i=0):
    """Every way to write `child` from `parent`, as a list of ("emit", b, a) and ("gap", ...) choices."""

    def place(final):
        return FINAL if final else MEDIAL if i else INITIAL

    def then(choices, *rest):
        return [choices + more for more in derivations(parent, *rest)]

    found, so_far = [], []
    if state != "D":
        insertion = ("gap", gap, OPEN if state == "M" else EXTEND, place(i == len(parent)))
        if child:
            found += then([(*insertion, YES), ("emit", child[0], gap)], child[1:], gap, "I", i)
        so_far = [(*insertion, NO)]
    if i == len(parent):
        return found + ([] if child else [so_far])
    if state != "I":
        deletion = ("gap", parent[i], OPEN if state == "M" else EXTEND, place(i == len(parent) - 1))
        found += then([*so_far, (*deletion, YES)], child, gap, "D", i + 1)
        so_far = [*so_far, (*deletion, NO)]
    if child:
        found += then([*so_far, ("emit", child[0], parent[i])], child[1:], gap, "M", i + 1)
    return found


class Transducer:
    def __init__(self, prior, weights):
        self.tables = {"emit": emission_table(prior, weights), "gap": gap_table(prior, weights)}
        self.gap = len(prior.emission)

    def _paths(self, branch, parent, child):
        for path in derivations(parent, child, self.gap):
            yield path, math.prod(self.tables[table][(branch, *index)] for table, *index in path)

    def probability(self, branch, parent, child):
        return sum(weight for _, weight in self._paths(branch, parent, child))

    def expected_choices(self, branch, parent, child):
        counts, total = Counter(), self.probability(branch, parent, child)
        for path, weight in self._paths(branch, parent, child):
            for choice in path:
                counts[choice] += weight / total
        return counts


def word_probability(word, bigrams):
    edge = len(bigrams) - 1
    return math.prod(bigrams[pair] for pair in itertools.pairwise([edge, *word, edge]))


def histories(nodes, words, transducer, rates, bigrams):
    """Every (probability, words, innovations) for nodes (parent, branch, attested word or None)."""
    new = [word_probability(word, bigrams) for word in words]
    mutate = {
        branch: [[transducer.probability(branch, x, y) for y in words] for x in words]
        for _, branch, _ in nodes
    }
    choices = [range(len(words)) if word is None else [word] for _, _, word in nodes]
    for chosen in itertools.product(*choices):
        for innovated in itertools.product([True], *[[False, True]] * (len(nodes) - 1)):
            probability = new[chosen[0]]
            for node, (parent, branch, _) in enumerate(nodes[1:], 1):
                if innovated[node]:
                    probability *= rates[branch] * new[chosen[node]]
                else:
                    probability *= (1 - rates[branch]) * mutate[branch][chosen[parent]][chosen[node]]
            yield probability, chosen, innovated
