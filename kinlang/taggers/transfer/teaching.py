"""What the fast tagger learns from: the sentences worth labelling, and the words that a lexicon adds."""

from collections.abc import Sequence

import numpy as np

from kinlang.kernels.arrays import ranges
from kinlang.kernels.transfer.sampling import choose_sentences
from kinlang.taggers.labels import Entry, Sample, numbered
from kinlang.taggers.transfer.text import Text

DECAY = 0.5  # Each further example of a word, stem or ending teaches this much of the one before.
MOST_PLANTED = 200_000


def most_instructive(text: Text, budget: int) -> np.ndarray:
    """The sentences that show the most common words, stems and endings for their length, in order."""
    if len(text.tokens) <= budget:
        return np.arange(len(text.sentence_start) - 1)
    groups = [text.grouped(part_of) for part_of in (str, lambda word: word[:5], lambda word: word[-5:])]
    features = np.column_stack([group + at * len(text.forms) for at, group in enumerate(groups)])
    # What occurs once in the text is unlikely to come again.
    worth = np.sqrt(np.maximum(np.bincount(features.ravel(), text.counts.repeat(len(groups))) - 0.9, 0))
    cost = np.diff(text.sentence_start) + 2.0
    chosen = choose_sentences(text.tokens, text.sentence_start, features, worth, cost, DECAY, budget)
    return np.sort(chosen)


def plant(sample: Sample, entries: Sequence[Entry]) -> Sample:
    """Add each entry whose word the sample lacks, in the place of a rare word of its main tag.

    That word's sentence is copied for it, so the tagger meets it in use.
    """
    seen = {entry.form for entry in sample.entries}
    missing = [entry for entry in entries if entry.form not in seen]
    missing = missing[:: len(missing) // MOST_PLANTED + 1]
    mains = numbered(entry.tag.main for entry in [*sample.entries, *missing])
    rarity = np.bincount(sample.tokens)[sample.tokens]
    planted, hosts = [], []
    for main in np.unique(mains[len(sample.entries) :]):
        guests = len(sample.entries) + np.flatnonzero(mains[len(sample.entries) :] == main)
        places = np.flatnonzero(mains[sample.tokens] == main)
        places = places if len(places) else np.arange(len(sample.tokens))
        planted.append(guests)
        hosts.append(np.resize(places[np.argsort(rarity[places], kind="stable")], len(guests)))
    if not planted:
        return sample
    host = np.concatenate(hosts)
    sentence = np.searchsorted(sample.sentence_start, host, "right") - 1
    chosen, start = ranges(sample.sentence_start, sentence)
    tokens = sample.tokens[chosen]
    tokens[start[:-1] + host - sample.sentence_start[sentence]] = np.concatenate(planted)
    return Sample.joined([sample, Sample([*sample.entries, *missing], tokens, start.astype(np.int32))])
