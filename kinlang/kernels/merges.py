"""The order in which groups of words were joined, and the sets at any point of it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from kinlang.kernels.arrays import Floats, Ints, Longs

_NONE = np.zeros(0, np.int64)


class Merges(NamedTuple):
    """Step k joins the group that word[k] heads to the one that into[k] heads, and goes on heading."""

    word: Longs
    into: Longs
    score: Floats  # infinite for the groups that the search began with
    level: Floats  # the lowest score so far in its concept: a cut above this stops before the step

    def heads(self, words: int, cut: float) -> Longs:
        """For each word, the one that heads its set."""
        head, made = np.arange(words), self.level >= cut
        head[self.word[made]] = self.into[made]
        while (head != (higher := head[head])).any():
            head = higher
        return head


def from_steps(seeds: Longs, word: Longs = _NONE, into: Longs = _NONE, score: ArrayLike = ()) -> Merges:
    """One concept's merges. seeds[w] heads the group that w began in."""
    seeded = np.flatnonzero(seeds != np.arange(len(seeds)))
    scores = np.append(np.full(len(seeded), np.inf), score).astype(np.float32)
    return Merges(
        np.append(seeded, word), np.append(seeds[seeded], into), scores, np.minimum.accumulate(scores)
    )


def first_members(sets: Longs | Ints) -> Longs:
    """For each word, the first one of its set. A negative set number means that the word is alone."""
    _, first, of_word = np.unique(sets, return_index=True, return_inverse=True)
    return np.where(sets < 0, np.arange(len(sets)), first[of_word])
