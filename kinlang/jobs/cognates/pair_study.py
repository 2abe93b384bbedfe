"""What the default method learns from a whole list before it judges any pair."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from dask.delayed import Delayed

from kinlang.jobs.cognates.lexicon import Lexicon
from kinlang.jobs.cognates.paper_methods import Decoded
from kinlang.jobs.cognates.priors import match_odds
from kinlang.jobs.engine.driver import Driver
from kinlang.kernels.arrays import Flags, Floats, Ints, Longs
from kinlang.kernels.loglinear import sigmoid
from kinlang.kernels.network import Network
from kinlang.kernels.pairs.chance import BINS, CENTRES, calibrate, to_bins
from kinlang.kernels.pairs.correspondences import (
    MOST_GROUPS,
    SLOTS,
    Correspondences,
    Inventory,
    fit_correspondences,
    survey_concept,
    take_inventory,
)
from kinlang.kernels.pairs.forms import Forms, Pairs, all_pairs
from kinlang.kernels.pairs.judging import Comparer, Context
from kinlang.kernels.parsim.decoding import SAMPLES
from kinlang.kernels.sparse import SparseCounts, add_sparse, from_dense
from kinlang.linguistics.tree import Tree

CHANCE_WORDS, CHANCE_PAIRS = 6000, 40_000
LEAST_BATCH_PAIRS = 500_000


class Study(NamedTuple):
    forms: Forms
    concept: Longs  # of each entry
    parts: list[Delayed]  # each a list of concepts' Forms
    table: Correspondences
    closeness: Floats


def study_list(
    lexicon: Lexicon, tree: Tree, decoded: Sequence[Decoded], known: Longs, driver: Driver
) -> Study:
    """`known` numbers each entry's given set, or is -1."""
    first, doculects = lexicon.concepts.first_entry, len(lexicon.doculects)
    concept = np.repeat(np.arange(len(first) - 1), np.diff(first))
    # Neighbours in the tree form a group.
    group = lexicon.leaves_in(tree).argsort().argsort() * min(doculects, MOST_GROUPS) // doculects
    forms, inventory = _describe(lexicon, concept, group.astype(np.int32), decoded, known)
    plan = driver.plan((np.diff(first) ** 2 + 1000).tolist(), LEAST_BATCH_PAIRS)
    parts = driver.hold([[forms.take(np.arange(first[k], first[k + 1])) for k in chosen] for chosen in plan])

    slots = len(inventory.slot) * SLOTS
    survey = driver.map_reduce(survey_concepts, parts, (inventory.likeness, doculects, slots))
    words = np.zeros((doculects, len(first)), np.float32)
    np.add.at(words, (forms.doculect, concept), 1)
    cognates = np.divide(survey.cognates.to_dense((doculects, doculects)), SAMPLES, dtype=np.float32)
    closeness = _shares(cognates, words @ words.T / 2)
    members = np.eye(len(inventory.slot), dtype=np.float32)[group]
    members /= members.sum(axis=0)
    remoteness = 1.05 - members.T @ closeness @ members
    table = fit_correspondences(inventory, survey.matches.to_dense((slots, slots)), remoteness)
    return Study(forms, concept, parts, table, closeness)


def _describe(
    lexicon: Lexicon, concept: Longs, group: Ints, decoded: Sequence[Decoded], known: Longs
) -> tuple[Forms, Inventory]:
    batch, words, doculect = lexicon.concepts, lexicon.entry_words, lexicon.concepts.entry_doculect
    speakers = np.repeat(group[doculect], np.diff(words.start))
    inventory = take_inventory(*match_odds(lexicon.alphabet), int(group.max()) + 1, speakers, words.sounds)
    decoded = sorted(decoded, key=lambda one: one.sets.first_entry)
    forms = Forms(
        words=words,
        traits=lexicon.traits,
        slot=inventory.slot[speakers, words.sounds],
        entry=batch.entry_number,
        doculect=doculect,
        group=group[doculect],
        in_panel=_choose_panel(concept, group[doculect], doculect),
        parsim_set=np.concatenate([one.sets.head for one in decoded]),
        draws=np.concatenate([one.draws for one in decoded if one.draws is not None]),
        known_set=known,
    )
    return forms, inventory


def _choose_panel(concept: Longs, group: Ints, doculect: Ints) -> Flags:
    """The doculects of a group take turns to speak for it."""
    turn, place = (doculect + 1) * (concept + 1) * 2654435761 % 1000003, concept * MOST_GROUPS + group
    earliest = np.full(place.max() + 1, turn.max())
    np.minimum.at(earliest, place, turn)
    return turn == earliest[place]


def _shares(cognates: Floats, pairs: Floats) -> Floats:
    """Each pair is counted on one side of the diagonal. On it goes the best that the row has."""
    shares = (cognates + cognates.T + 0.5) / (pairs + pairs.T + 3)
    np.fill_diagonal(shares, 0.01)
    np.fill_diagonal(shares, shares.max(axis=1))
    return shares.astype(np.float32)


@dataclass(frozen=True)
class Survey:
    cognates: SparseCounts
    matches: SparseCounts

    def __add__(self, other: "Survey") -> "Survey":
        return Survey(add_sparse(self.cognates, other.cognates), add_sparse(self.matches, other.matches))


def survey_concepts(concepts: Sequence[Forms], task: tuple[Floats, int, int]) -> Survey:
    likeness, doculects, slots = task
    cognates, matches = np.zeros((doculects, doculects), np.int32), np.zeros((slots, slots), np.int32)
    for forms in concepts:
        survey_concept(forms, likeness, cognates, matches)
    return Survey(from_dense(cognates), from_dense(matches))


def score_panels(concepts: Sequence[Forms], comparer: Comparer) -> Ints:
    """(groups, groups, BINS) how the pairs of each concept's panel score."""
    shape, keys = (*comparer.table.all_matches.shape, BINS), []
    for forms in concepts:
        panel = forms.take(np.flatnonzero(forms.in_panel))
        pieces = list(all_pairs(len(panel.entry)))
        for (left, right), scores in zip(pieces, comparer.scores(panel, pieces), strict=True):
            keys.append(np.ravel_multi_index((panel.group[left], panel.group[right], to_bins(scores)), shape))
    return np.bincount(np.concatenate(keys), minlength=np.prod(shape)).reshape(shape).astype(np.int32)


def _score_by_chance(study: Study, comparer: Comparer) -> Longs:
    """(BINS,) how words of different concepts and groups score."""
    dice = np.random.RandomState(0)
    chosen = np.unique(dice.randint(len(study.concept), size=CHANCE_WORDS))
    forms, concept = study.forms.take(chosen), study.concept[chosen]
    # Marks that no two words share, so that no pair is taken for one whose matches were counted.
    forms.known_set[:] = np.arange(len(chosen))
    left, right = dice.randint(len(chosen), size=(2, min(CHANCE_PAIRS, len(chosen) ** 2 // 2)))
    apart = (concept[left] != concept[right]) & (forms.group[left] != forms.group[right])
    (scores,) = comparer.scores(forms, [Pairs(left[apart], right[apart])])
    return np.bincount(to_bins(scores), minlength=BINS)


def find_context(study: Study, channels: Floats, network: Network, driver: Driver) -> Context:
    comparer = Comparer(study.table, channels, network)
    by_chance = cache(partial(_score_by_chance, study, comparer))
    scores = driver.map_reduce(score_panels, study.parts, comparer, meanwhile=by_chance)
    within = scores.sum(axis=(0, 1)) - np.trace(scores)
    calibration = calibrate(within, by_chance())
    resemblance = _shares(scores @ sigmoid(calibration.log_odds(CENTRES)), scores.sum(axis=2))
    return Context(comparer, calibration, study.closeness, resemblance)
