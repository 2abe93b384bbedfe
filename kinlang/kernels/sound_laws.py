"""The log-linear model of sound change (section 7.1): its weights, and the M-step that fits them.

On branch c, a parent sound a (or the gap, for an insertion) gives the child sound b with

    P(b | a) ∝ exp(prior[b, a] + likeness[kind of (a, b)] + pair[b, a] + outcome[c, b] + own[c, b, a])

The choices to open or extend an insertion or a deletion are logistic, on features of the place in
the word and of the deleted sound, each both shared and for the branch.
"""

from typing import NamedTuple

import numpy as np

from kinlang.kernels.arrays import Doubles, Longs
from kinlang.kernels.edit_counts import CHOICES, NO, YES, EditCounts
from kinlang.kernels.loglinear import Group, fit_logistic, scaling_step
from kinlang.kernels.pair_hmm import EditTables
from kinlang.kernels.sparse import UNITS, SparseCounts

INSERTION, DELETION = 0, 1

# The variance of each group of weights. A branch that is free to prefer its own sounds and word
# lengths explains even new words better than the shared word model does, and the sets run together.
VARIANCE = {
    "likeness": 1.0,
    "pair": 1.0,
    "outcome": 0.005,
    "own": 0.33,
    "gap": 1.0,
    "own_gap": 0.01,
    "weakness": 1.0,
    "own_weakness": 0.3,
}
LEAST_OWN_COUNT = 0.5  # A branch has its own feature only for the pairs that it is seen to use.


class LawPrior(NamedTuple):
    kind: Longs  # (A, A + 1) how alike the child and parent sounds are
    emission: Doubles  # (A, A + 1)
    gap: Doubles  # (INSERTION or DELETION, OPEN or EXTEND, place) log odds


class LawWeights(NamedTuple):
    likeness: Doubles  # (kinds,)
    pair: Doubles  # (A, A + 1)
    outcome: Doubles  # (B, A)
    own_key: Longs  # ascending flat indices into (B, A, A + 1)
    own: Doubles
    gap: Doubles  # as in the prior
    own_gap: Doubles  # (INSERTION or DELETION, B, OPEN or EXTEND, place)
    weakness: Doubles  # (A + 1,) how readily a sound is deleted
    own_weakness: Doubles  # (B, A + 1)


def starting_weights(prior: LawPrior, branches: int) -> LawWeights:
    alphabet = len(prior.emission)
    return LawWeights(
        likeness=np.zeros(prior.kind.max() + 1),
        pair=np.zeros(prior.emission.shape),
        outcome=np.zeros((branches, alphabet)),
        own_key=np.zeros(0, np.int64),
        own=np.zeros(0),
        gap=np.zeros(prior.gap.shape),
        own_gap=np.zeros((len(prior.gap), branches, *prior.gap.shape[1:])),
        weakness=np.zeros(alphabet + 1),
        own_weakness=np.zeros((branches, alphabet + 1)),
    )


class _Edits(NamedTuple):
    """Edits (c, b, a) as flat indices into the arrays that they touch."""

    pair: Longs  # into (A, A + 1)
    child: Longs  # into (B, A)
    parent: Longs  # into (B, A + 1)

    @classmethod
    def from_keys(cls, keys: Longs, alphabet: int) -> "_Edits":
        child = keys // (alphabet + 1)
        branch, parent = child // alphabet, keys - child * (alphabet + 1)
        return cls(keys - branch * (alphabet * (alphabet + 1)), child, branch * (alphabet + 1) + parent)


def _sum_into(like: Doubles, flat_index: Longs, values: Doubles) -> Doubles:
    return np.bincount(flat_index, values, like.size).astype(float, copy=False).reshape(like.shape)


class _Emissions:
    """The factors of P(b | a), kept apart so that no (B, A, A) array is ever built."""

    def __init__(self, prior: LawPrior, weights: LawWeights) -> None:
        self.prior, self.weights = prior, weights
        self.edits = _Edits.from_keys(weights.own_key, len(prior.emission))
        self.refresh()

    def refresh(self) -> None:
        weights, edits = self.weights, self.edits
        self.shared = np.exp(self.prior.emission + weights.likeness[self.prior.kind] + weights.pair)
        self.shared /= self.shared.sum(axis=0)
        self.outcome = np.exp(weights.outcome)
        plain = self.outcome.take(edits.child) * self.shared.take(edits.pair)
        self.own = plain * np.exp(weights.own)
        self.own_extra = self.own - plain
        self.total = self.outcome @ self.shared
        self.total += _sum_into(self.total, edits.parent, self.own_extra)

    def expected_pairs(self, parents: Doubles) -> Doubles:
        """(A, A + 1) the edits expected of `parents` (B, A + 1), the times each sound is rewritten."""
        scale = parents / self.total
        extra = _sum_into(self.shared, self.edits.pair, self.own_extra * scale.take(self.edits.parent))
        return self.shared * (self.outcome.T @ scale) + extra

    def expected_outcomes(self, parents: Doubles) -> Doubles:
        scale = parents / self.total
        extra = _sum_into(self.outcome, self.edits.child, self.own_extra * scale.take(self.edits.parent))
        return self.outcome * (scale @ self.shared.T) + extra

    def expected_own(self, parents: Doubles) -> Doubles:
        return self.own * (parents / self.total).take(self.edits.parent)


def gap_log_odds(prior: LawPrior, weights: LawWeights) -> Doubles:
    return (prior.gap + weights.gap)[:, None] + weights.own_gap


def edit_tables(prior: LawPrior, weights: LawWeights) -> EditTables:
    """The laws in the form that the pair HMM reads."""
    emissions = _Emissions(prior, weights)
    odds = np.exp(gap_log_odds(prior, weights)).astype(np.float32)
    own_counts = np.bincount(emissions.edits.child + 1, minlength=weights.outcome.size + 1)
    return EditTables(
        shared=emissions.shared.astype(np.float32),
        outcome=emissions.outcome.astype(np.float32),
        normaliser=(1 / emissions.total).astype(np.float32),
        own_start=own_counts.cumsum().astype(np.int32),
        own_parent=(weights.own_key % prior.emission.shape[1]).astype(np.int32),
        own_factor=np.exp(weights.own).astype(np.float32),
        insertion_odds=odds[INSERTION],
        deletion_odds=odds[DELETION],
        weakness=np.exp(weights.weakness + weights.own_weakness).astype(np.float32),
    )


def own_probabilities(prior: LawPrior, weights: LawWeights) -> Doubles:
    """P(b | a) for each of `weights.own_key`."""
    emissions = _Emissions(prior, weights)
    return emissions.expected_own(np.ones_like(emissions.total))


def fit_laws(prior: LawPrior, weights: LawWeights, counts: EditCounts, sweeps: int) -> LawWeights:
    """Move the weights towards their posterior mode, given the expected edits."""
    used = counts.emissions.units >= LEAST_OWN_COUNT * UNITS
    own_key = counts.emissions.keys[used]
    at = np.searchsorted(weights.own_key, own_key)
    own = np.where(np.append(weights.own_key, -1)[at] == own_key, np.append(weights.own, 0)[at], 0)
    weights = LawWeights._make(map(np.copy, weights))._replace(own_key=own_key, own=own)
    _fit_emissions(prior, weights, counts.emissions, counts.emissions.units[used] / UNITS, sweeps)
    _fit_gaps(prior, weights, counts.gaps, sweeps)
    return weights


def _fit_emissions(
    prior: LawPrior, weights: LawWeights, counts: SparseCounts, own: Doubles, sweeps: int
) -> None:
    emissions, edits = _Emissions(prior, weights), _Edits.from_keys(counts.keys, len(prior.emission))
    count = counts.units / UNITS
    parents = _sum_into(emissions.total, edits.parent, count)
    pairs, outcomes = (
        _sum_into(weights.pair, edits.pair, count),
        _sum_into(weights.outcome, edits.child, count),
    )

    def by_kind(by_pair: Doubles) -> Doubles:
        return _sum_into(weights.likeness, prior.kind.ravel(), by_pair.ravel())

    def move(name: str, observed: Doubles, expected: Doubles) -> None:
        group = getattr(weights, name)
        group += scaling_step(group, observed, expected, VARIANCE[name])
        emissions.refresh()

    for _ in range(sweeps):
        move("likeness", by_kind(pairs), by_kind(emissions.expected_pairs(parents)))
        move("pair", pairs, emissions.expected_pairs(parents))
        move("outcome", outcomes, emissions.expected_outcomes(parents))
        move("own", own, emissions.expected_own(parents))


def _fit_gaps(prior: LawPrior, weights: LawWeights, counts: SparseCounts, sweeps: int) -> None:
    gap, steps = len(prior.emission), CHOICES[0] * CHOICES[1]
    context = counts.keys >> 1
    starts = np.diff(context, prepend=-1) != 0
    choices = np.zeros((2, np.count_nonzero(starts)))
    choices[counts.keys & 1, starts.cumsum() - 1] = counts.units / UNITS
    own_sound = context[starts] // steps
    branch = own_sound // (gap + 1)
    sound = own_sound - branch * (gap + 1)
    step = context[starts] - own_sound * steps
    for edit, events in (INSERTION, sound == gap), (DELETION, sound != gap):
        own_step = branch[events] * steps + step[events]
        groups = [
            Group(weights.gap[edit], step[events], VARIANCE["gap"]),
            Group(weights.own_gap[edit], own_step, VARIANCE["own_gap"]),
        ]
        if edit == DELETION:
            groups.insert(1, Group(weights.weakness, sound[events], VARIANCE["weakness"]))
            groups.append(Group(weights.own_weakness, own_sound[events], VARIANCE["own_weakness"]))
        offset = prior.gap[edit].take(step[events])
        fit_logistic(groups, offset, choices[NO][events], choices[YES][events], sweeps)
