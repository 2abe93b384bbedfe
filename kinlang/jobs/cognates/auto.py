"""The default method: judge every pair of a concept's words, and join them by average linkage."""

import json
from collections.abc import Callable, Sequence
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np

from kinlang.jobs.cognates.pair_study import Study, find_context
from kinlang.jobs.cognates.sets import ConceptSets
from kinlang.jobs.engine.driver import Driver
from kinlang.kernels.arrays import Floats, Longs
from kinlang.kernels.loglinear import sigmoid
from kinlang.kernels.merges import Merges, first_members, from_steps
from kinlang.kernels.network import Network, fit_network
from kinlang.kernels.pairs.fit import confidence_features, find_doubts
from kinlang.kernels.pairs.forms import UNJUDGED, Forms
from kinlang.kernels.pairs.judging import Context, context_features
from kinlang.kernels.pairs.linkage import link

WEIGHTS_FILE = "pair_weights.json"
# By the number of doculects, the score at which merging stops. Two words score about their probability.
CUTS = {20: 0.48, 80: 0.36}
MOST_LESSONS = 200_000
LESSON_STEPS, LESSON_PULL = 600, 20.0  # The pull to the shipped weights is worth this many judged words.


class Weights(NamedTuple):
    """Fitted on the dev lists by tools/fit_pair_weights.py."""

    channels: Floats
    sounds: Network
    context: Network
    confidence: Network

    @classmethod
    def shipped(cls) -> "Weights":
        channels, *networks = json.loads((files("kinlang") / "data" / WEIGHTS_FILE).read_text()).values()
        parts = (Network._make(np.array(part, np.float32) for part in network) for network in networks)
        return cls(np.array(channels, np.float32), *parts)

    def to_json(self) -> str:
        def rounded(part: Any) -> Any:
            return (
                list(map(rounded, part)) if isinstance(part, tuple) else part.astype(float).round(4).tolist()
            )

        lines = (f'"{name}": {json.dumps(rounded(part))}' for name, part in self._asdict().items())
        return "{\n" + ",\n".join(lines) + "\n}\n"


def find_auto_sets(
    study: Study, weights: Weights, driver: Driver, meanwhile: Callable[[], object] = lambda: None
) -> list[ConceptSets]:
    context = find_context(study, weights.channels, weights.sounds, driver)
    if judged := np.count_nonzero(study.forms.known_set != UNJUDGED):
        inputs, labels = gather_lessons(study, context, driver)
        if len(labels):
            taught = fit_network(weights.context, inputs, labels, LESSON_STEPS, LESSON_PULL / judged)
            weights = weights._replace(context=taught)
    return driver.map_reduce(link_concepts, study.parts, (context, weights), meanwhile)


def gather_lessons(study: Study, context: Context, driver: Driver) -> tuple[Floats, Floats]:
    """The features of a sample of the judged pairs, and whether each is cognate."""
    judged = np.bincount(study.concept, study.forms.known_set != UNJUDGED)
    step = int((judged**2).sum() / 2 / MOST_LESSONS) + 1
    lessons = sorted(driver.map_reduce(sample_lessons, study.parts, (context, step)), key=lambda one: one[0])
    return np.vstack([inputs for _, inputs, _ in lessons]), np.concatenate([labels for *_, labels in lessons])


def sample_lessons(concepts: Sequence[Forms], task: tuple[Context, int]) -> list[tuple[int, Floats, Floats]]:
    (context, step), lessons = task, []
    for forms in concepts:
        known, first = forms.known_set, int(forms.entry[0])
        for (left, right), features in context_features(forms, context):
            chosen = np.flatnonzero(np.minimum(known[left], known[right]) != UNJUDGED)[first % step :: step]
            lessons.append(
                (first, features[chosen], (known[left] == known[right])[chosen].astype(np.float32))
            )
    return lessons


def link_concepts(concepts: Sequence[Forms], task: tuple[Context, Weights]) -> list[ConceptSets]:
    (context, weights), found = task, []
    for forms in concepts:
        probability, merges, head = link_concept(forms, context, weights.context)
        confidence = sigmoid(weights.confidence.log_odds(confidence_features(probability, head)))
        if len(head) == 1:
            confidence[0] = 1
        doubts = find_doubts(probability, forms.known_set)
        found.append(ConceptSets(int(forms.entry[0]), merges, head, confidence, doubts))
    return found


def link_concept(forms: Forms, context: Context, network: Network) -> tuple[Floats, Merges, Longs]:
    """The probability of each pair, the merges, and the entry that heads each entry's set."""
    pieces = context_features(forms, context)
    probability = np.concatenate([sigmoid(network.log_odds(inputs)) for _, inputs in pieces])
    seeds = first_members(forms.known_set)
    joined, scores = link(forms, probability, context.closeness, seeds)
    order = np.argsort(-scores[:, 1], kind="stable")
    merges = from_steps(seeds, joined[order, 0], joined[order, 1], scores[order, 0])
    cut = np.interp(np.log(len(context.closeness)), np.log(list(CUTS)), list(CUTS.values()))
    return probability, merges, merges.heads(len(seeds), cut)
