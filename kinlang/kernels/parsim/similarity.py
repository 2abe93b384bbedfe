"""How alike doculects are, from their words alone."""

import numpy as np

from kinlang.kernels.arrays import Doubles, Ints
from kinlang.kernels.jit import kernel
from kinlang.kernels.pair_hmm import SHARED, EditTables, score_all_pairs
from kinlang.kernels.parsim.inference import Concept
from kinlang.kernels.sparse import to_units
from kinlang.kernels.word_model import word_probabilities


@kernel
def add_similarities(
    concept: Concept, laws: EditTables, bigrams: Doubles, row_of: Ints, totals: Ints
) -> None:
    """Add (similarity in units, 1) to totals[row_of[d], e] for the concept's doculects d and e.

    Two words' similarity is the log odds that one is a mutation of the other, as a share of their
    log odds as copies. Synonyms count with their best pair. A row of -1 is not wanted.
    """
    scores = score_all_pairs(concept.words, laws, SHARED)
    log_new = np.log(word_probabilities(concept.words, bigrams))
    doculect, word = concept.entry_doculect, concept.entry_word
    copies = np.empty(len(log_new))
    for x in range(len(copies)):
        copies[x] = max(scores[x, x] - log_new[x], 1.0)
    best = np.zeros(totals.shape[1])
    for one in range(len(word)):
        row, x = row_of[doculect[one]], word[one]
        if row < 0:
            continue
        for other, y in enumerate(word):
            odds = scores[x, y] - log_new[x] + scores[y, x] - log_new[y]
            best[doculect[other]] = max(best[doculect[other]], odds / (copies[x] + copies[y]))
        if one + 1 < len(word) and doculect[one + 1] == doculect[one]:
            continue
        for other in range(len(word)):
            if other == 0 or doculect[other] != doculect[other - 1]:
                totals[row, doculect[other], 0] += to_units(min(best[doculect[other]], 1.0))
                totals[row, doculect[other], 1] += 1
                best[doculect[other]] = 0
