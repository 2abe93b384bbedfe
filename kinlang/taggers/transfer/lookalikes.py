"""The source's vocabulary, arranged for finding the words that resemble a target word."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein
from scipy import sparse

from kinlang.kernels.arrays import Doubles, Ints
from kinlang.kernels.hashing import ABSENT
from kinlang.kernels.text.strings import as_words
from kinlang.kernels.transfer.candidates import GramIndex, find_candidates, index_grams
from kinlang.linguistics.sounds import sounds_in
from kinlang.taggers.labels import numbered
from kinlang.taggers.transfer.counts import shares, tally

NEIGHBOUR_CANDIDATES = 32
NEIGHBOUR_REACH = 0.15  # A word that is further off than the nearest by this share has 1/e of its weight.


def _plain(spellings: Sequence[str]) -> list[str]:
    """Without diacritics, which related languages seldom share."""
    text = "\n".join([*spellings, ""])
    bases = {ord(letter): sounds_in(letter) or letter for letter in set(text)}
    return text.translate(bases).split("\n")[:-1]


@dataclass(frozen=True)
class Lookalikes:
    spellings: list[str]  # distinct, the commonest first
    counts: Doubles
    tags: sparse.csr_array  # (spellings, tags) P(tag | spelling)
    index: GramIndex

    @classmethod
    def of(cls, spellings: Sequence[str], counts: sparse.csr_array) -> "Lookalikes":
        """Add up the rows of `counts` that have one spelling. An empty spelling is left out."""
        distinct = list(dict.fromkeys(spellings))
        merged = tally(numbered(spellings), np.arange(len(spellings)), 1, (len(distinct), len(spellings)))
        merged = merged @ counts
        totals = merged.sum(axis=1)
        order = [at for at in np.argsort(-totals, kind="stable").tolist() if distinct[at]]
        kept = [distinct[at] for at in order]
        return cls(kept, totals[order], shares(merged[order]), index_grams(as_words(_plain(kept))))

    @cached_property
    def _as_array(self) -> np.ndarray:
        return np.array([*self.spellings, ""], object)

    def candidates(self, spellings: Sequence[str], most: int) -> Ints:
        return find_candidates(self.index, as_words(_plain(spellings)), most)

    def nearest_tags(self, spellings: Sequence[str]) -> sparse.csr_array:
        """(spellings, tags) the tags of the words at the least normalised edit distance from each."""
        found = self.candidates(spellings, NEIGHBOUR_CANDIDATES)
        distance = process.cpdist(
            np.repeat(np.array(spellings, object), NEIGHBOUR_CANDIDATES).tolist(),
            self._as_array[found.ravel()].tolist(),
            scorer=Levenshtein.normalized_distance,
        ).reshape(found.shape)
        least = distance.min(axis=1, keepdims=True)
        weight = np.exp((least - distance) / (NEIGHBOUR_REACH * least + 1e-9))
        row, place = np.nonzero((weight > 0.05) & (found != ABSENT))
        return (
            shares(tally(row, found[row, place], weight[row, place], (len(found), len(self.counts))))
            @ self.tags
        )
