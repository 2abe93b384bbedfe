"""The tasks that find sets by the paper's three methods, from PARSIM's fitted model."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kinlang.jobs.cognates.lexicon import Batch
from kinlang.jobs.cognates.sets import ConceptSets
from kinlang.kernels.merges import first_members, from_steps
from kinlang.kernels.parsim.decoding import confidences, to_marks
from kinlang.kernels.parsim.inference import Model, find_sets
from kinlang.kernels.sparse import UNITS
from kinlang.kernels.survival import agglomerate, lone_word_cost

# Merging stops at a gain in log likelihood under a + b * the cost of a set that survives in one
# doculect alone. Any merge saves such a cost, be the words alike or not, and it grows with the tree.
LEAST_GAIN = {"hk10": (3.0, 0.25), "combined": (5.0, 0.75)}


def least_gain(model: Model, method: str) -> float:
    if method not in LEAST_GAIN:
        return np.inf
    return float(np.dot(LEAST_GAIN[method], [1, lone_word_cost(model)]))


class Decoded(NamedTuple):
    sets: ConceptSets
    draws: NDArray[np.uint8] | None  # for `auto`, which goes on from here
    log_likelihood: float


def decode_concepts(batch: Batch, task: tuple[Model, str]) -> list[Decoded]:
    """A list, so that the results of batches add."""
    (model, method), results, cut = task, [], least_gain(*task)
    for first, concept in zip(batch.entry_number[batch.first_entry[:-1]].tolist(), batch, strict=True):
        origins, drawn, likelihood = find_sets(concept, model)
        seeds = np.arange(len(origins)) if method == "hk10" else first_members(origins)
        merges = from_steps(seeds, *(agglomerate(concept, model, seeds) if method in LEAST_GAIN else ()))
        head = merges.heads(len(seeds), cut)
        confidence = np.zeros(0) if method == "auto" else confidences(drawn, head.astype(np.int32))
        draws = to_marks(drawn) if method == "auto" else None
        results.append(Decoded(ConceptSets(first, merges, head, confidence), draws, likelihood / UNITS))
    return results
