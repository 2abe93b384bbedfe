"""From the probabilities of pairs to sets, by average linkage.

Probabilities come in the order of `all_pairs`. A pair weighs as much as its doculects are close, so a
word is judged mostly by its nearest relatives.
"""

from typing import NamedTuple

import numpy as np

from kinlang.kernels.arrays import Floats, Longs
from kinlang.kernels.jit import hot, kernel
from kinlang.kernels.pairs.forms import UNJUDGED, Forms

ALONE = -1
# A mean over many pairs is surer than one pair's, so a merge scores mean * (1 + words / this) ** 0.25.
SIZE_SCALE = 16


class _Groups(NamedTuple):
    """A group has the row and column of the word that heads it."""

    mean: Floats
    weight: Floats
    alive: Longs  # the heads, ascending
    known: Longs
    size: Longs
    level: Floats  # the lowest score of the merges that made the group


@hot
def _join(groups: _Groups, count: int, word: int, into: int) -> None:
    mean, weight, kept = groups.mean, groups.weight, 0
    groups.known[into] = max(groups.known[into], groups.known[word])
    groups.size[into] += groups.size[word]
    for other in groups.alive[:count]:
        groups.alive[kept] = other
        kept += other != word
        total = weight[into, other] + weight[word, other]
        joined = (mean[into, other] * weight[into, other] + mean[word, other] * weight[word, other]) / total
        # Rounding must not lift the mean above both its parts, or the chain could run in a circle.
        mean[into, other] = mean[other, into] = min(joined, max(mean[into, other], mean[word, other]))
        weight[into, other] = weight[other, into] = total


@hot
def _nearest(groups: _Groups, count: int, word: int, favourite: int) -> int:
    """The best group to join, if any may be. A tie goes to the favourite."""
    nearest, best = favourite, groups.mean[word, favourite] if favourite != ALONE else np.float32(-1)
    is_free = groups.known[word] == UNJUDGED
    for other in groups.alive[:count]:
        if groups.mean[word, other] > best and other != word and (is_free or groups.known[other] == UNJUDGED):
            nearest, best = other, groups.mean[word, other]
    return nearest


@kernel
def link(forms: Forms, probability: Floats, closeness: Floats, seeds: Longs) -> tuple[Longs, Floats]:
    """Rows of (word, into) and of (score, level), from the seeds on. No two known sets are joined.

    A step comes after those that made its two groups, and its level is at most theirs.
    """
    count, pair = len(seeds), 0
    mean, weight = np.empty((count, count), np.float32), np.empty((count, count), np.float32)
    alive, size, level = np.empty(count, np.int64), np.empty(count, np.int64), np.empty(count, np.float32)
    groups = _Groups(mean, weight, alive, forms.known_set.copy(), size, level)
    for one in range(count):
        alive[one], size[one], level[one], mean[one, one], weight[one, one] = one, 1, np.inf, 0, 1
        for other in range(one):
            mean[one, other] = mean[other, one] = probability[pair]
            weight[one, other] = weight[other, one] = closeness[forms.doculect[one], forms.doculect[other]]
            pair += 1
    for one, head in enumerate(seeds):
        if head != one:
            _join(groups, count, one, head)
            count -= 1

    # A chain of nearest neighbours ends in a mutual pair, which the greedy order would join too.
    joined, scores = np.empty((count, 2), np.int64), np.empty((count, 2), np.float32)
    chain, depth, steps = np.empty(count + 1, np.int64), 0, 0
    while count > 1:
        if not depth:
            chain[0], depth = alive[0], 1
        last, previous = chain[depth - 1], chain[depth - 2] if depth > 1 else ALONE
        nearest = _nearest(groups, count, last, previous)
        if nearest == ALONE:
            break
        if nearest != previous:
            chain[depth] = nearest
            depth += 1
            continue
        word, into = max(last, nearest), min(last, nearest)
        score = mean[word, into] * (1 + (size[word] + size[into]) / SIZE_SCALE) ** 0.25
        level[into] = min(level[into], level[word], score)
        joined[steps, 0], joined[steps, 1], scores[steps, 0], scores[steps, 1] = (
            word,
            into,
            score,
            level[into],
        )
        _join(groups, count, word, into)
        count, steps, depth = count - 1, steps + 1, depth - 2
    return joined[:steps], scores[:steps]
