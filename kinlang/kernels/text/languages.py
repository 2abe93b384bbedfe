"""Tell one language from all others, given only a sample of it.

A paragraph whose n-grams the sample hardly has is foreign at once. Relatives in the same script need a model
of their own, which is learned from the crawl: naive Bayes, seeded with the paragraphs least like the sample.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from kinlang.kernels.arrays import Doubles, Flags, Floats, Longs
from kinlang.kernels.jit import hot, kernel
from kinlang.kernels.text.strings import as_words
from kinlang.kernels.transfer.candidates import list_grams

BUCKETS = 1 << 21
LEAST_COVERAGE = 0.5  # of what the sample covers of itself
SEED_SHARE, ITERATIONS, SMOOTHING, LOUDEST = 0.1, 6, 1.0, 55.0
# Text on another subject still has the language's commonest words. Another language has under this share.
COMMON_WORDS, LEAST_OVERLAP = 100, 0.6
LEAST_OVERLAP_OF_ALL = 0.2  # as a share of those words in the sample itself
GROUP_DEPTH, FEWEST_TO_DIVIDE = 4, 30


class Language(NamedTuple):
    familiar: Flags  # (BUCKETS,) whether the sample has the n-gram
    least_familiar: float
    foreign_odds: Floats  # (BUCKETS,) logs

    def has(self, paragraphs: Sequence[str]) -> Flags:
        words, grams = _count(paragraphs)
        is_familiar = words @ (grams @ self.familiar) > self.least_familiar * (words @ grams.sum(axis=1))
        return np.asarray(is_familiar & (words @ (grams @ self.foreign_odds) <= 0))


def _count(paragraphs: Sequence[str]) -> tuple[sparse.csr_array, sparse.csr_array]:
    """The counts of (paragraphs, words) and of (words, BUCKETS)."""
    number: dict[str, int] = {}
    rows = [[number.setdefault(word, len(number)) for word in text.split()] for text in paragraphs]
    tokens = np.array([word for row in rows for word in row], np.int64)
    words = (np.ones(len(tokens)), tokens, np.cumsum([0, *map(len, rows)]))
    bucket, word = list_grams(as_words(["0" if word[0].isdigit() else word for word in number]), BUCKETS)
    grams = (np.ones(len(word)), bucket, np.searchsorted(word, np.arange(len(number) + 1)))
    return sparse.csr_array(words, (len(rows), len(number))), sparse.csr_array(grams, (len(number), BUCKETS))


@hot
def _ratio(foreign: float, own: float, share: float) -> float:
    return min(max((foreign / share + SMOOTHING) / (own / (1 - share) + SMOOTHING), 1 / LOUDEST), LOUDEST)


@kernel
def _log_odds(foreign: Doubles, own: Doubles) -> Floats:
    share, odds = foreign.sum() / (foreign.sum() + own.sum()), np.empty(len(own), np.float32)
    for gram in range(len(odds)):
        odds[gram] = np.log(_ratio(foreign[gram], own[gram], share))
    return odds


@kernel
def _grow(start: Longs, gram: Longs, count: Doubles, own: Doubles, wanted: Flags) -> Flags:
    """All begin in `own`. Those `wanted` move, and then each paragraph is judged without its own counts."""
    foreign, is_foreign, total, moved = np.zeros_like(own), np.zeros_like(wanted), own.sum(), 0.0
    for _ in range(ITERATIONS):
        changed = np.flatnonzero(wanted != is_foreign)
        for mover in changed:
            is_foreign[mover], sign = wanted[mover], 1 if wanted[mover] else -1
            for at in range(start[mover], start[mover + 1]):
                foreign[gram[at]] += sign * count[at]
                own[gram[at]] -= sign * count[at]
                moved += sign * count[at]
        if not len(changed) or not 0 < moved < total:
            break
        for paragraph, was_foreign in enumerate(is_foreign):
            odds = 0.0
            for at in range(start[paragraph], start[paragraph + 1]):
                held = count[at] * was_foreign
                ratio = _ratio(foreign[gram[at]] - held, own[gram[at]] - count[at] + held, moved / total)
                odds += count[at] * np.log(np.float32(ratio))
            wanted[paragraph] = odds > 0
    return wanted


def _divide(counts: sparse.csr_array, is_foreign: Flags, known: Doubles | None = None) -> Flags:
    """Grow the seeds among (paragraphs, n-grams) counts."""
    own = counts.sum(axis=0) if known is None else counts.sum(axis=0) + known
    return _grow(
        counts.indptr.astype(np.int64), counts.indices.astype(np.int64), counts.data, own, is_foreign.copy()
    )


def _groups(counts: sparse.csr_array, likeness: Doubles, members: Longs, depth: int) -> list[Longs]:
    if not depth or len(members) < FEWEST_TO_DIVIDE:
        return [members] if len(members) else []
    own = likeness[members]
    is_lower = _divide(counts[members], own <= np.median(own))
    halves = members[is_lower], members[~is_lower]
    return [group for half in halves for group in _groups(counts, likeness, half, depth - 1)]


def fit_language(sample: Sequence[str], crawl: Sequence[str]) -> Language:
    """Both are paragraphs of words and spaces alone. Those of the crawl are distinct, and in random order."""
    words, grams = _count([*sample, *crawl])
    usual, words = words[: len(sample)].sum(axis=0), words[len(sample) :]
    known = usual @ grams
    least_familiar = LEAST_COVERAGE * known[known > 1].sum() / known.sum()
    language = Language(known > 0, least_familiar, np.zeros(BUCKETS, np.float32))
    words = words[np.flatnonzero(language.has(crawl))]
    if words.shape[0] < 2:
        return language
    # The seeds are full of words that the crawl has often and the sample seldom.
    surplus = np.log((usual + 1) / ((words > 0).sum(axis=0) * usual.sum() / words.sum() + 1))
    used = np.flatnonzero(grams.sum(axis=0))
    likeness, counts = words @ surplus / np.sqrt(words.sum(axis=1) + 1), words @ grams[:, used]
    known = known[used]
    is_foreign = _divide(counts, likeness <= np.quantile(likeness, SEED_SHARE), known)

    # What is unlike the sample may be its language on another subject, so each group of it is checked.
    common = np.argsort(-usual, kind="stable")[:COMMON_WORDS]
    shares, own = usual[common] / usual.sum(), np.flatnonzero(~is_foreign)

    def overlap(members: Longs) -> float:
        found = words[members].sum(axis=0)
        return float(np.minimum(found[common] / max(found.sum(), 1), shares).sum())

    floor = LEAST_OVERLAP_OF_ALL * shares.sum()
    for group in _groups(counts, likeness, np.flatnonzero(is_foreign), GROUP_DEPTH):
        is_foreign[group] = overlap(group) <= max(LEAST_OVERLAP * overlap(own[: len(group)]), floor)
    # And in a crawl that is nearly all foreign, so is much of the rest.
    for group in _groups(counts, likeness, own, GROUP_DEPTH):
        is_foreign[group] = len(group) >= FEWEST_TO_DIVIDE and overlap(group) <= floor
    if is_foreign.any():
        language.foreign_odds[used] = _log_odds(is_foreign @ counts, known + ~is_foreign @ counts)
    return language
