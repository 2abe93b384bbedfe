"""The probability that two words of a concept are cognate: from their sounds, then in their context."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from kinlang.kernels.arrays import Floats, Ints
from kinlang.kernels.loglinear import sigmoid
from kinlang.kernels.network import Network
from kinlang.kernels.pairs.chance import Calibration
from kinlang.kernels.pairs.channels import LONG, alignment_features, weigh_words
from kinlang.kernels.pairs.correspondences import Correspondences
from kinlang.kernels.pairs.forms import Forms, Pairs, all_pairs, posteriors


class Comparer(NamedTuple):
    """Scores two words by their sounds alone."""

    table: Correspondences
    channels: Floats
    network: Network

    def scores(self, forms: Forms, pieces: Iterable[Pairs]) -> list[Floats]:
        weighed = weigh_words(forms, self.channels)
        return [
            self.network.log_odds(alignment_features(forms, self.table, self.channels, weighed, pairs))
            for pairs in pieces
        ]


class Context(NamedTuple):
    comparer: Comparer
    calibration: Calibration
    closeness: Floats  # (doculects, doculects) the share of pairs that are cognate, by PARSIM
    resemblance: Floats  # (groups, groups) the same, by the calibrated scores


def context_features(forms: Forms, context: Context) -> Iterator[tuple[Pairs, Floats]]:
    """All the pairs of a concept with their features, piece by piece."""
    pieces = partial(all_pairs, len(forms.entry))  # Kept, they would be most of the memory.
    log_odds = list(map(context.calibration.log_odds, context.comparer.scores(forms, pieces())))
    alike, by_parsim = list(map(sigmoid, log_odds)), [posteriors(forms, pairs) for pairs in pieces()]
    # A concept is stable if it has more cognates than its doculects lead one to expect.
    stabilities = [
        np.log((sum(map(np.sum, found)) + 1) / (_sum_over_pairs(shares, members) + 1))
        for found, shares, members in (
            (by_parsim, context.closeness, forms.doculect),
            (alike, context.resemblance, forms.group),
        )
    ]
    length = np.log(np.minimum(np.diff(forms.words.start), LONG) / 5, dtype=np.float32)
    for (left, right), odds, chance, posterior in zip(pieces(), log_odds, alike, by_parsim, strict=True):
        closeness = context.closeness[forms.doculect[left], forms.doculect[right]]
        resemblance = context.resemblance[forms.group[left], forms.group[right]]
        rows = [
            odds / 3,
            2 * chance - 1,
            2 * posterior - 1,
            np.log((posterior + 0.02) / (1.02 - posterior)) / 3,
            forms.parsim_set[left] == forms.parsim_set[right],
            2 * (forms.doculect[left] == forms.doculect[right]),
            3 * closeness - 1,
            np.log(closeness) + 1.5,
            3 * resemblance - 1,
            np.log(resemblance / (1 - resemblance)),
            2 * np.minimum(length[left], length[right]),
            2 * np.maximum(length[left], length[right]),
            *stabilities,
            context.calibration.log_unrelated + 0.5,
            1,
        ]
        features = np.empty((len(rows), len(left)), np.float32)
        for at, row in enumerate(rows):
            features[at] = row
        yield Pairs(left, right), features.T


def _sum_over_pairs(shares: Floats, members: Ints) -> float:
    present, count = np.unique(members, return_counts=True)
    among = shares[present][:, present]
    return float(count @ among @ count - count @ among.diagonal()) / 2
