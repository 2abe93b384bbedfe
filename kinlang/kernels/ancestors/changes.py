"""Sound change in context, on each of B branches. Sound number A is the gap.

A parent's sound is kept, lost or changed, and if it changes it picks an outcome. Its fate depends on the
branch, the sound, and the kinds of sound to its left and right. A gap that changes is an insertion, and
the root's word is inserted into gaps by branch 0.

Only what is peculiar to a branch is learned. With weights that all branches share, EM learns to give
the root every sound that any word has, and to lose them on the way down.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kinlang.kernels.arrays import Doubles, Floats, Ints, Longs
from kinlang.kernels.loglinear import Group, fit_logistic, sigmoid
from kinlang.kernels.sparse import UNITS, SparseCounts, add_sparse

EDGE, CONSONANT, VOWEL, FRONT_VOWEL = range(4)
LEFTS, RIGHTS = 3, 4  # To the left, a front vowel is just a vowel.
CONTEXTS = LEFTS * RIGHTS
KEPT, LOST, CHANGED = range(3)

# The prior variance of a branch's weights, by what their features join.
VARIANCE = {("kind",): 1.0, ("kind", "context"): 1.0, ("sound",): 2.0, ("sound", "context"): 0.2}
# A word's sounds do not change independently, least of all those of an affix, so each counts for less.
SOUND_WEIGHT, GAP_WEIGHT = 0.37, 0.08
PRIOR_OUTCOMES = 5.5
SWEEPS = 4


class ChangePrior(NamedTuple):
    neighbour: Ints  # (A + 1,) what each sound is as a context; EDGE for the gap
    loss: Doubles  # (CONTEXTS, A + 1) log odds; for the gap, against an insertion
    change: Doubles  # (A + 1,) log odds, given that the sound is not lost
    outcome: Floats  # (A + 1, A) P(outcome | the sound changes)
    branches: int


class Changes(NamedTuple):
    fate: Floats  # (B, CONTEXTS, A + 1, KEPT or LOST or CHANGED)
    outcome: Floats  # the prior's
    prior_share: Floats  # (B, A + 1) of a branch's outcomes; the rest is in its own list:
    own_start: Ints  # (B * (A + 1) + 1,)
    own_outcome: Ints
    own_share: Floats


@dataclass(frozen=True)
class ChangeCounts:
    plain: SparseCounts  # into (B, CONTEXTS, A + 1, KEPT or LOST)
    changed: SparseCounts  # into (B, CONTEXTS, A + 1, A)
    log_likelihood: int

    def __add__(self, other: "ChangeCounts") -> "ChangeCounts":
        plain, changed = add_sparse(self.plain, other.plain), add_sparse(self.changed, other.changed)
        return ChangeCounts(plain, changed, self.log_likelihood + other.log_likelihood)


def fit_changes(prior: ChangePrior, counts: ChangeCounts) -> Changes:
    gap = len(prior.outcome) - 1
    source, outcome = np.divmod(counts.changed.keys, gap)
    events, of_count = np.unique(np.append(counts.plain.keys >> 1, source), return_inverse=True)
    choice = np.append(counts.plain.keys & 1, np.full(len(source), CHANGED))
    units = np.append(counts.plain.units, counts.changed.units)
    tallies = np.bincount(choice * len(events) + of_count, units, 3 * len(events)).reshape(3, -1) / UNITS
    kept, lost, changed = tallies * np.where(events % (gap + 1) == gap, GAP_WEIGHT, SOUND_WEIGHT)

    loss = _fit_choice(prior, prior.loss, events, kept + changed, lost)
    change = _fit_choice(prior, prior.change, events, kept, changed)
    fate = np.stack([(1 - loss) * (1 - change), loss, (1 - loss) * change], axis=-1)
    # A gap is no place in the word, and there may be any number of them: to stay one is free.
    fate[:, :, gap, CHANGED], fate[:, :, gap, LOST] = 1 / loss[:, :, gap] - 1, 1
    fate[0, :, gap, CHANGED] = 1
    return Changes(fate, prior.outcome, *_fit_outcomes(prior, source, outcome, counts.changed.units / UNITS))


def _fit_choice(prior: ChangePrior, start: Doubles, events: Longs, no: Doubles, yes: Doubles) -> Floats:
    """P(yes) for every branch, context and sound, from the counts at the flat indices `events`."""
    kind, shape = np.minimum(prior.neighbour, VOWEL), prior.loss.shape
    axes = {"context": np.arange(CONTEXTS)[:, None], "sound": np.arange(len(kind)), "kind": kind}
    branch, within = np.divmod(events, prior.loss.size)
    groups, features = [], []
    for names, variance in VARIANCE.items():
        sizes = [axes[name].max() + 1 for name in names]
        features.append(np.broadcast_to(np.ravel_multi_index([axes[name] for name in names], sizes), shape))
        weights = np.zeros((prior.branches, np.prod(sizes)))
        groups.append(Group(weights, branch * weights.shape[1] + features[-1].take(within), variance))
    fit_logistic(groups, np.broadcast_to(start, shape).take(within), no, yes, SWEEPS)
    own = (
        group.weights.astype(np.float32).take(at, axis=1) for group, at in zip(groups, features, strict=True)
    )
    return sigmoid(np.clip(sum(own, start.astype(np.float32)), -12, 12))


def _fit_outcomes(
    prior: ChangePrior, source: Longs, outcome: Longs, count: Doubles
) -> tuple[Floats, Ints, Ints, Floats]:
    sounds, alphabet = prior.outcome.shape
    branch, _, sound = np.unravel_index(source, (prior.branches, CONTEXTS, sounds))
    keys, of_count = np.unique((branch * sounds + sound) * alphabet + outcome, return_inverse=True)
    row, own = keys // alphabet, np.bincount(of_count, count)
    totals = np.bincount(row, own, prior.branches * sounds) + PRIOR_OUTCOMES
    return (
        (PRIOR_OUTCOMES / totals).reshape(-1, sounds).astype(np.float32),
        np.searchsorted(row, np.arange(len(totals) + 1)).astype(np.int32),
        (keys % alphabet).astype(np.int32),
        (own / totals[row]).astype(np.float32),
    )
