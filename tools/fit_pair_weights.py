"""Fit the weights that the default cognate method ships with.

usage: python -m tools.fit_pair_weights [OUTPUT.json] [LIST TO LEAVE OUT ...]

The data are the Formosan part of the ABVD (Greenhill, Blust and Gray 2008) and the training lists of
List, Greenhill and Gray (2017), under KINLANG_DATA. Their Chinese list is left out: its sets ask that
every morpheme of a compound be shared, where the others ask for one root.
"""

import logging
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

import kinlang
from benchmarks.wordlists import LISTS, tree_of
from kinlang.io.stores.store import Job, Store
from kinlang.io.wordlists.reading import read_wordlist
from kinlang.io.wordlists.trees import read_family
from kinlang.io.wordlists.wordlist import number_sets
from kinlang.jobs.cognates import auto
from kinlang.jobs.cognates.lexicon import encode
from kinlang.jobs.cognates.options import Options
from kinlang.jobs.cognates.pair_study import Study, find_context, study_list
from kinlang.jobs.cognates.priors import MATCH
from kinlang.jobs.cognates.run import run_parsim
from kinlang.jobs.engine.driver import Driver
from kinlang.jobs.engine.progress import Progress
from kinlang.kernels.lanes import WIDTH
from kinlang.kernels.network import Adam, Network, fit_network
from kinlang.kernels.pairs import channels as rows
from kinlang.kernels.pairs.channels import FEATURES, alignment_features, weigh_words
from kinlang.kernels.pairs.fit import confidence_features
from kinlang.kernels.pairs.forms import Pairs
from kinlang.kernels.pairs.judging import context_features
from kinlang.kernels.pairs.traits import TRAITS

DEV = ("austronesian-210-20", "bai-110-09", "indoeuropean-207-20", "japanese-200-10", "obugrian-110-21")
TRAINING = {"formosan": "abvd/formosan.tsv"} | {name: f"dev/{name}.tsv" for name in DEV}
# Each list is also seen in part: (share of its doculects, share of its concepts, whether with its tree).
VIEWS = (1, 1, True), (1, 1, False), (0.4, 1, False), (0.6, 1, True), (0.8, 0.7, False), (1, 0.5, True)
STEPS, LISTS_A_STEP, PAIRS_A_LIST, UNITS = 800, 4, 64, 16
NUDGE = 0.01
DRIVER = Driver(None)


class Example(NamedTuple):
    study: Study  # made without the expert's sets
    expert: np.ndarray  # by entry

    def concepts(self):
        return np.split(self.study.forms.entry, np.flatnonzero(np.diff(self.study.concept)) + 1)

    def judged_pairs(self):
        among = (entries[self.expert[entries] >= 0] for entries in self.concepts())
        return np.hstack([entries[np.array(np.tril_indices(len(entries), -1))] for entries in among])


@cache
def example(path, view=VIEWS[0]):
    wordlist, dice = read_wordlist(LISTS / path), np.random.RandomState(VIEWS.index(view))
    kept = np.ones(len(wordlist.lines), bool)
    for names, share in zip((wordlist.doculects, wordlist.concepts), view, strict=False):
        distinct = sorted(set(names))
        kept &= np.isin(names, dice.choice(distinct, int(len(distinct) * share), replace=False))
    wordlist = wordlist.keeping(kept.tolist())
    lexicon, tree = encode(wordlist), view[2] and tree_of(path)
    given = read_family(tree, wordlist.identities)[0] if tree else None
    with Store.claim(None, Job("cognates", {}, "")) as store:
        tree, decoded, _ = run_parsim(lexicon, given, Options(), DRIVER, store, Progress(0, False))
    expert = number_sets(wordlist.concepts, wordlist.expert_sets)
    expert = expert[lexicon.speaking_rows(expert)]
    return Example(study_list(lexicon, tree, decoded, np.full(len(expert), -1), DRIVER), expert)


def random_network(features, units, dice):
    hidden, output = dice.normal(0, features**-0.5, (features, units)), dice.normal(0, 0.1, units)
    return Network(np.zeros(features, np.float32), hidden.astype(np.float32), output.astype(np.float32))


def random_channels(dice):
    """Each starts with its own gap costs, and its own mix of the three kinds of evidence for a match."""
    weights = dice.normal(0, 0.05, (rows.KIND + len(MATCH), WIDTH))
    gaps = weights[: rows.BOTH_FIRST].reshape(3, len(TRAITS), WIDTH)
    cost, (classes, whole_list, own) = dice.uniform(0.3, 1.2, WIDTH), dice.dirichlet([0.7] * 3, WIDTH).T
    gaps[:, TRAITS.index("any")] += cost * np.vstack([-np.ones(WIDTH), dice.uniform(size=(2, WIDTH))])
    gaps[rows.GAP, TRAITS.index("reduplicated") :] += [cost / 2, *np.full((2, WIDTH), 0.2)]
    weights[rows.LIST_ODDS], weights[rows.OWN_ODDS] = whole_list, own
    weights[rows.KIND :] += 0.7 * np.outer(list(MATCH.values()), classes)
    return weights.astype(np.float32)


def sound_gradients(one, entries, channels, network):
    """A channel's score depends on its own weights alone, so one nudge of a row serves all sixteen."""
    forms, pairs = one.study.forms.take(entries.ravel()), Pairs(*np.arange(entries.size).reshape(2, -1))

    def features(weights):
        return alignment_features(forms, one.study.table, weights, weigh_words(forms, weights), pairs)

    inputs = features(channels)
    for_network, for_inputs = network.gradients(inputs, np.equal(*one.expert[entries]).astype(np.float32))
    nudges = NUDGE * np.eye(len(channels), dtype=np.float32)[:, :, None]
    slopes = np.array([((features(channels + nudge) - inputs) * for_inputs).sum(axis=0) for nudge in nudges])
    return [(slopes[:, :WIDTH] + slopes[:, WIDTH : 2 * WIDTH]) / NUDGE, *for_network]


def fit_sounds(examples, dice):
    channels, network = random_channels(dice), random_network(FEATURES, UNITS, dice)
    optimiser, pairs = (
        Adam([channels, *network], STEPS, 0.015, 0.002),
        [one.judged_pairs() for one in examples],
    )
    shares = np.array([some.size**0.7 for some in pairs])
    for _ in range(STEPS):
        gradients = [
            sound_gradients(
                examples[k],
                pairs[k][:, dice.randint(pairs[k].shape[1], size=PAIRS_A_LIST)],
                channels,
                network,
            )
            for k in dice.choice(len(examples), LISTS_A_STEP, p=shares / shares.sum())
        ]
        optimiser.step([np.mean(parts, axis=0) for parts in zip(*gradients, strict=True)])
    return channels, network


def fit_context(examples, contexts, dice):
    inputs, labels = [], []
    for one, context in zip(examples, contexts, strict=True):
        rows, answers = [], []
        for entries in one.concepts():
            for pairs, features in context_features(one.study.forms.take(entries), context):
                left, right = one.expert[entries[np.array(pairs)]]
                rows.append(features[np.minimum(left, right) >= 0])
                answers.append((left == right)[np.minimum(left, right) >= 0])
        rows, answers = np.vstack(rows), np.concatenate(answers)
        chosen = dice.randint(len(rows), size=int(20 * len(rows) ** 0.7))  # Large lists count for less.
        inputs.append(rows[chosen])
        labels.append(answers[chosen])
    start = random_network(inputs[0].shape[1], UNITS, dice)
    return fit_network(start, np.vstack(inputs), np.concatenate(labels).astype(np.float32), 3000, 0.01)


def fit_confidence(examples, contexts, network, dice):
    inputs, overlaps = [], []
    for one, context in zip(examples, contexts, strict=True):
        for entries in one.concepts():
            probability, _, head = auto.link_concept(one.study.forms.take(entries), context, network)
            expert = one.expert[entries]
            found, true = (sets[expert >= 0, None] == sets[expert >= 0] for sets in (head, expert))
            inputs.append(confidence_features(probability, head)[expert >= 0])
            overlaps.append(2 * (found & true).sum(axis=1) / (found.sum(axis=1) + true.sum(axis=1)))
    start = random_network(inputs[0].shape[1], 4, dice)
    return fit_network(start, np.vstack(inputs), np.concatenate(overlaps).astype(np.float32), 3000, 0.0005)


def fit_weights(without=()):
    dice = np.random.RandomState(0)
    examples = [
        example(path, view) for name, path in TRAINING.items() if name not in without for view in VIEWS
    ]
    channels, sounds = fit_sounds(examples, dice)
    contexts = [find_context(one.study, channels, sounds, DRIVER) for one in examples]
    context = fit_context(examples, contexts, dice)
    return auto.Weights(channels, sounds, context, fit_confidence(examples, contexts, context, dice))


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    output, *without = sys.argv[1:] or [Path(kinlang.__file__).parent / "data" / auto.WEIGHTS_FILE]
    if not set(without) <= set(TRAINING):
        sys.exit(f"{__doc__}\nLists: {', '.join(TRAINING)}")
    Path(output).write_text(fit_weights(without).to_json())
