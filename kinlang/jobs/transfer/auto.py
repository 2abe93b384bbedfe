"""The default method: label raw text through cognates and EM."""

import numpy as np

from kinlang.io.stores.store import Arrays, Store
from kinlang.jobs.engine.driver import Driver
from kinlang.jobs.engine.em import run_em
from kinlang.jobs.engine.progress import Progress
from kinlang.jobs.transfer.resources import Resources
from kinlang.jobs.transfer.sound_laws import match
from kinlang.jobs.transfer.source import Source
from kinlang.kernels.arrays import Ints
from kinlang.kernels.loglinear import normalised
from kinlang.taggers.labels import Sample
from kinlang.taggers.transfer.anchors import States, anchor, choose_tags, profile
from kinlang.taggers.transfer.counts import count_by_tag, given_tags
from kinlang.taggers.transfer.reestimation import Beliefs, Passage, Reestimation, count_states
from kinlang.taggers.transfer.text import Text

ITERATIONS = 6
TOKENS_PER_TASK = 40_000
GIVEN_VOTE = 10  # outweighs a cognate's and an ending's together


class _Learner(Reestimation):
    expect = staticmethod(count_states)

    def broadcast(self, state: Beliefs) -> Beliefs:
        return state

    def to_arrays(self, state: Beliefs) -> Arrays:
        return state._asdict()

    def from_arrays(self, arrays: Arrays) -> Beliefs:
        return Beliefs(arrays["words"], arrays["affinity"])


def best_states(passage: Passage, beliefs: Beliefs) -> list[Ints]:
    return [passage.posteriors(beliefs).states.argmax(axis=1).astype(np.int32)]


def label_by_cognates(
    source: Source, target: Resources, text: Text, driver: Driver, store: Store, progress: Progress
) -> Sample:
    """The source's tags are already the target's."""
    entries, known = source.entries, target.entries
    states = States.of(source.sample.counts + known)
    vocabulary = text.with_forms([entry.form for entry in known])

    progress.show("Learning the sound laws", done=0)
    forms, counts = count_by_tag(entries, states.tags)
    matches = match(forms, counts, vocabulary, driver)
    given = given_tags(known, vocabulary.forms, states.tags)
    anchors = anchor(
        profile(source.sample, vocabulary, states), matches, states, normalised(given @ states.has_tag)
    )
    pairs = states.count_pairs(source.sample) + states.count_pairs(target.tagged)

    passages = driver.hold(
        [Passage(part.tokens, part.sentence_start, words) for part, words in text.divide(TOKENS_PER_TASK)]
    )
    beliefs, _ = run_em(_Learner(vocabulary, anchors, pairs), passages, ITERATIONS, driver, store, progress)
    state = np.concatenate(driver.map_reduce(best_states, passages, beliefs))
    votes = matches.word + matches.ending + GIVEN_VOTE * given
    return text.labelled(choose_tags(vocabulary, state, states, votes, counts.sum(axis=0)), states.tags)
