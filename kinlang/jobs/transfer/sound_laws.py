"""Learn the sound laws between two vocabularies, and match words, stems and endings through them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from dask.delayed import Delayed
from scipy import sparse

from kinlang.jobs.cognates.priors import law_prior
from kinlang.jobs.engine.driver import Driver
from kinlang.kernels.arrays import Doubles, Floats, Ints, Longs, Words
from kinlang.kernels.edit_counts import EditCounts, Mutations, count_edits
from kinlang.kernels.hashing import ABSENT
from kinlang.kernels.lanes import WIDTH
from kinlang.kernels.pair_hmm import SHARED, EditTables
from kinlang.kernels.sound_laws import edit_tables, fit_laws, starting_weights
from kinlang.kernels.text.strings import as_words
from kinlang.kernels.transfer.descent import Pairing, correspondences
from kinlang.kernels.word_model import bigram_model
from kinlang.linguistics.sounds import Likeness, likeness_table, sound_kinds, sounds_in
from kinlang.taggers.labels import numbered
from kinlang.taggers.transfer.anchors import Matches
from kinlang.taggers.transfer.counts import shares, tally
from kinlang.taggers.transfer.lookalikes import Lookalikes
from kinlang.taggers.transfer.text import Text, ranks, spell

CANDIDATES = 2 * WIDTH
WORDS_PER_TASK = 5_000
LEARNING_TASKS = 4  # The laws are learned from the commonest words.
ITERATIONS, SWEEPS = 5, 3
LEAST_WEIGHT = 0.02
STEM, ENDING = 5, 4
# A word's cognate is likelier among words of like frequency, and a common word is likelier to have one.
COGNATE_ODDS, RANK_DISTANCE, RANK_BONUS = -3.0, 1.5, 0.5
LEARNING_BONUS = 1.0  # The laws are not known at first, so doubtful pairs must count for more.


class Vocabularies(NamedTuple):
    source: Lookalikes
    alphabet: Ints  # code points, ascending
    by_rank: bool


class Batch(NamedTuple):
    pairing: Pairing
    source_word: Ints  # (N, K)


class Laws(NamedTuple):
    tables: EditTables
    bigrams: Doubles


def _encoded(spellings: Sequence[str], alphabet: Ints) -> Words:
    words = as_words(spellings)
    return words._replace(sounds=np.searchsorted(alphabet, words.sounds).astype(np.int32))


def _log_ranks(counts: Doubles | Longs) -> Doubles:
    return np.log(ranks(counts) + 10)


def _log_odds(source: Doubles, candidates: Ints, target_rank: Doubles) -> Doubles:
    rank = _log_ranks(source)
    own = np.minimum(target_rank, rank.max())[:, None]
    (levels, sizes), (own_levels, level) = (
        np.unique(rank, return_counts=True),
        np.unique(own, return_inverse=True),
    )
    total = np.exp(-RANK_DISTANCE * abs(own_levels[:, None] - levels)) @ sizes
    choice = -RANK_DISTANCE * abs(own - rank[candidates]) - np.log(total)[level]
    return np.asarray(COGNATE_ODDS + RANK_BONUS * (rank.max() - own) + choice)


def find_pairs(targets: tuple[list[str], Doubles], shared: Vocabularies) -> Batch:
    (spellings, target_rank), source = targets, shared.source
    found = source.candidates(spellings, CANDIDATES)
    if shared.by_rank:
        log_odds = _log_odds(source.counts, found, target_rank)
    else:
        log_odds = np.log(source.counts[found] / source.counts.sum())
    log_odds[found == ABSENT] = -np.inf
    used, candidates = np.unique(found := np.maximum(found, 0), return_inverse=True)
    words = _encoded([*spellings, *(source.spellings[word] for word in used.tolist())], shared.alphabet)
    return Batch(Pairing(words, (candidates + len(found)).astype(np.int32), log_odds.astype("f4")), found)


def _likely(pairing: Pairing, laws: Laws) -> tuple[Ints, Ints, Floats]:
    weights = correspondences(pairing, *laws)
    word, place = np.nonzero(weights > LEAST_WEIGHT)
    return word.astype(np.int32), place.astype(np.int32), weights[word, place]


def count_changes(batch: Batch, laws: Laws) -> EditCounts:
    pairing = batch.pairing
    word, place, weight = _likely(pairing._replace(log_odds=pairing.log_odds + LEARNING_BONUS), laws)
    mutations = Mutations(np.full_like(word, SHARED), pairing.candidates[word, place], word, weight)
    return count_edits(pairing.words, mutations, laws.tables)


def weigh_pairs(batch: Batch, shared: tuple[Laws, int]) -> list[sparse.csr_array]:
    word, place, weight = _likely(batch.pairing, shared[0])
    return [tally(word, batch.source_word[word, place], weight, (len(batch.source_word), shared[1]))]


class _Comparison:
    """The distinct target strings, the commonest first, each with its candidates held on the workers."""

    def __init__(self, strings: Sequence[str], counts: Doubles, shared: Vocabularies, driver: Driver) -> None:
        distinct, number = list(dict.fromkeys(strings)), numbered(strings)
        totals = np.bincount(number, counts)
        order = [at for at in np.argsort(-totals, kind="stable").tolist() if distinct[at]]
        ordered, rank = [distinct[at] for at in order], _log_ranks(totals[order])
        parts = [slice(at, at + WORDS_PER_TASK) for at in range(0, len(order), WORDS_PER_TASK)]
        self.batches: list[Delayed] = []
        if order and shared.source.spellings:
            self.batches = driver.map(find_pairs, driver.hold([(ordered[p], rank[p]) for p in parts]), shared)
        self.bigrams = bigram_model(_encoded(ordered, shared.alphabet), len(shared.alphabet))
        self._rows = tally(order, np.arange(len(order)), 1, (len(distinct), len(order)))[number]
        self._source, self._driver = shared.source, driver

    def tags(self, tables: EditTables) -> sparse.csr_array:
        """(strings, tags) the probability that a string corresponds to one of each tag."""
        if not self.batches:
            return sparse.csr_array((self._rows.shape[0], self._source.tags.shape[1]))
        shared = Laws(tables, self.bigrams), len(self._source.counts)
        weights = sparse.vstack(self._driver.map_reduce(weigh_pairs, self.batches, shared), "csr")
        return self._rows @ (weights @ self._source.tags)


def _likeness(alphabet: Ints) -> Longs:
    """Letters that differ only in a diacritic are of one class."""
    letters = [sounds_in(letter)[:1] or letter for letter in map(chr, alphabet.tolist())]
    kind = likeness_table(letters)
    near = np.where(sound_kinds(letters)[:, :1], Likeness.SAME_VOWEL_CLASS, Likeness.SAME_CONSONANT_CLASS)
    return np.where((kind == Likeness.SAME) & (np.eye(len(kind), len(kind) + 1) == 0), near, kind)


def match(forms: Sequence[str], counts: sparse.csr_array, text: Text, driver: Driver) -> Matches:
    """Match the text's words with the source's `forms`, which have these (forms, tags) counts."""
    spellings = spell(forms)
    everything = as_words([*spellings, *text.spellings])
    alphabet = np.unique(everything.sounds)

    def compare_parts(part_of: Callable[[str], str]) -> _Comparison:
        """Here each word has one vote, however common it is."""
        shared = Vocabularies(Lookalikes.of(list(map(part_of, spellings)), shares(counts)), alphabet, False)
        return _Comparison(list(map(part_of, text.spellings)), np.ones(len(text.forms)), shared, driver)

    shared = Vocabularies(Lookalikes.of(spellings, counts), alphabet, True)
    words = _Comparison(text.spellings, text.counts.astype(float), shared, driver)
    stems = compare_parts(lambda word: word[:STEM] * (len(word) >= STEM))
    endings = compare_parts(lambda word: word[-ENDING:] * (len(word) > ENDING))

    sounds = np.searchsorted(alphabet, everything.sounds).astype(np.int32)
    prior = law_prior(everything._replace(sounds=sounds), _likeness(alphabet))
    weights = starting_weights(prior, 1)
    for _ in range(ITERATIONS if words.batches else 0):
        laws = Laws(edit_tables(prior, weights), words.bigrams)
        changes = driver.map_reduce(count_changes, words.batches[:LEARNING_TASKS], laws)
        weights = fit_laws(prior, weights, changes, SWEEPS)
    tables = edit_tables(prior, weights)
    return Matches(*(comparison.tags(tables) for comparison in (words, stems, endings)))
