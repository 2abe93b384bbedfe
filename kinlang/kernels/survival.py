"""HK10, the survival model, and its agglomerative inference (Hall and Klein 2011, section 3.1).

A set's word is drawn at the root, and on each branch it mutates or dies out. The two sets whose union
gains most in likelihood are joined, again and again. A word survives where PARSIM would not innovate.
"""

from typing import NamedTuple

import numpy as np

from kinlang.kernels.arrays import Doubles, Floats, Ints, Longs
from kinlang.kernels.jit import helper, hot, kernel
from kinlang.kernels.pair_hmm import SHARED, score_all_pairs
from kinlang.kernels.parsim.inference import Concept, Model
from kinlang.kernels.parsim.lineage import below_common_node, trace_lineage
from kinlang.kernels.parsim.messages import pass_up
from kinlang.kernels.parsim.screening import screen
from kinlang.kernels.rows import IMPOSSIBLE, aligned_floats, padded
from kinlang.kernels.word_model import word_probabilities

NEVER = 1e-100  # The rate of innovation within a set. At 0, an underflow would make it impossible.
NEIGHBOURS = 6  # A set's gain is worked out only with this many others, whose words are most like its own.


class Evidence(NamedTuple):
    scores: Floats  # [y, x] log P(y | x) under the shared laws
    new: Doubles  # P(y) for a new word
    survival: Doubles  # (B,) what a node on the way to a set's words adds to its log likelihood
    never: Doubles  # (B,)


@helper
def _survival_terms(model: Model, attested: Ints) -> Doubles:
    """A doculect with no word for the concept says nothing about which sets died out in it."""
    nodes, rate = len(model.tree_parent), model.innovation
    survival, below = np.empty(nodes), np.zeros(nodes)  # log P(no word is seen below | the node has one)
    for leaf in attested:
        below[leaf] = -np.inf
    for node in range(nodes - 1, 0, -1):
        unseen = np.log(rate[node] + (1 - rate[node]) * np.exp(below[node]))
        survival[node] = np.log(1 - rate[node]) - unseen + (below[node] if below[node] > -np.inf else 0)
        below[model.tree_parent[node]] += unseen
    survival[0] = below[0]
    return survival


@kernel
def lone_word_cost(model: Model) -> float:
    """The mean over doculects of -log P(a set survives in that one alone)."""
    terms, total = _survival_terms(model, model.leaf), 0.0
    for node in range(1, len(terms)):
        terms[node] += terms[model.tree_parent[node]]
    for leaf in model.leaf:
        total -= terms[leaf]
    return total / len(model.leaf)


@helper
def gather_evidence(concept: Concept, model: Model) -> Evidence:
    scores, new = (
        score_all_pairs(concept.words, model.laws, SHARED),
        word_probabilities(concept.words, model.bigrams),
    )
    survival = _survival_terms(model, model.leaf[concept.entry_doculect])
    return Evidence(scores, new, survival, np.full(len(survival), NEVER))


@helper
def set_likelihood(
    concept: Concept, model: Model, evidence: Evidence, head: Longs, one: int, other: int
) -> float:
    """The log likelihood of the entries whose head is `one` or `other`, as a single set."""
    leaves, words = np.empty(len(head), np.int32), np.empty(len(head), np.int32)
    number, size = np.zeros(len(evidence.new), np.int32), 0
    for entry, word in enumerate(concept.entry_word):
        if head[entry] == one or head[entry] == other:
            leaves[size], words[size], number[word] = model.leaf[concept.entry_doculect[entry]], word, 1
            size += 1
    own, count = np.empty(size, np.int32), 0
    for word in range(len(number)):
        if number[word]:
            own[count], number[word] = word, count
            count += 1
    for entry in range(size):
        words[entry] = number[words[entry]]
    lineage, total = trace_lineage(model.tree_parent, leaves[:size], words[:size]), 0.0
    for node, branch in enumerate(lineage.branch):
        is_synonym = node > 0 and branch == lineage.branch[node - 1]
        total += np.log(model.innovation[branch]) if is_synonym else evidence.survival[branch]
    if size == 1:
        return total + np.log(evidence.new[own[0]])

    # Mutations above the set's lowest common node leave no trace: its word there is as good as new.
    lineage = below_common_node(lineage)
    scores, log_new = aligned_floats(count * padded(count)).reshape((count, padded(count))), np.empty(count)
    for y in range(count):
        log_new[y] = np.log(evidence.new[own[y]])
        for x in range(padded(count)):
            scores[y, x] = evidence.scores[own[y], own[x]] if x < count else IMPOSSIBLE
    candidates = screen(lineage, scores, log_new, evidence.never, model.beam, model.most_candidates)
    for at in range(candidates.start[-1]):
        candidates.word[at] = own[candidates.word[at]]
    return total + pass_up(lineage, candidates, concept.words, model.laws, evidence.new, evidence.never)[1]


@hot
def _likeness_to(
    concept: Concept, evidence: Evidence, log_new: Doubles, head: Longs, one: int, out: Doubles
) -> None:
    """For each other set, the best log odds that one of its words is a mutation of one of this set's."""
    for other in range(len(head)):
        out[other] = -np.inf
    for entry, x in enumerate(concept.entry_word):
        for other, y in enumerate(concept.entry_word[: len(head) * (head[entry] == one)]):
            odds = evidence.scores[x, y] - log_new[x] + evidence.scores[y, x] - log_new[y]
            out[head[other]] = max(out[head[other]], odds)
    out[one] = -np.inf


@kernel
def agglomerate(concept: Concept, model: Model, seeds: Longs) -> tuple[Longs, Longs, Floats]:
    """The steps (word, into, gain) that lead from the seeds to a single set."""
    evidence, head, size = gather_evidence(concept, model), seeds.copy(), len(seeds)
    own, likeness, log_new = np.empty(size), np.empty(size), np.log(evidence.new)
    # The sets whose neighbours are still to be tried, and the unions tried so far.
    waiting, ends, unions = np.empty(size, np.int64), np.empty((2 * size * NEIGHBOURS, 2), np.int64), 0
    joint, sets = np.empty(len(ends)), 0
    for entry in range(size):
        if head[entry] == entry:
            own[entry], waiting[sets] = set_likelihood(concept, model, evidence, head, entry, entry), entry
            sets += 1
    word, into, gain = (
        np.empty(sets - 1, np.int64),
        np.empty(sets - 1, np.int64),
        np.empty(sets - 1, np.float32),
    )
    for step in range(sets - 1):
        for one in waiting[: 1 if step else sets]:
            _likeness_to(concept, evidence, log_new, head, one, likeness)
            for _ in range(min(NEIGHBOURS, sets - step - 1)):
                other = int(likeness.argmax())
                likeness[other], is_new = -np.inf, True
                ends[unions, 0], ends[unions, 1] = max(one, other), min(one, other)
                for k in range(unions):
                    is_new &= ends[k, 0] != ends[unions, 0] or ends[k, 1] != ends[unions, 1]
                if is_new:
                    joint[unions] = set_likelihood(concept, model, evidence, head, one, other)
                    unions += 1
        best, most = 0, -np.inf
        for k in range(unions):
            if joint[k] - own[ends[k, 0]] - own[ends[k, 1]] > most:
                best, most = k, joint[k] - own[ends[k, 0]] - own[ends[k, 1]]
        word[step], into[step], gain[step] = ends[best, 0], ends[best, 1], most
        own[into[step]], waiting[0], kept = joint[best], into[step], 0
        for entry in range(size):
            head[entry] = into[step] if head[entry] == word[step] else head[entry]
        for k in range(unions):
            ends[kept, 0], ends[kept, 1], joint[kept] = ends[k, 0], ends[k, 1], joint[k]
            kept += head[ends[k, 0]] != into[step] and head[ends[k, 1]] != into[step]
        unions = kept
    return word, into, gain
