"""Label raw text with a multilingual encoder that is fitted to the source's tags."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from kinlang.errors import log
from kinlang.io.encoder import EncoderChoice, load_encoder
from kinlang.io.stores.store import Store
from kinlang.jobs.engine.driver import Driver
from kinlang.jobs.engine.progress import Progress
from kinlang.jobs.transfer.resources import Resources
from kinlang.jobs.transfer.source import Source
from kinlang.kernels.arrays import Ints, ranges
from kinlang.taggers.labels import Sample, Tag
from kinlang.taggers.transfer.counts import count_tags, given_tags
from kinlang.taggers.transfer.discriminant import Discriminant, Moments, fit_discriminant
from kinlang.taggers.transfer.teaching import most_instructive
from kinlang.taggers.transfer.text import Text

POOL = 8  # times the budget is sampled from the raw text, to choose from
WORDS_PER_TASK = 2_000
MOST_SOURCE_WORDS, CENTRING_WORDS = 40_000, 4_000
FITTED, LABELLED = "checkpoints/discriminant", "checkpoints/labels"


def check_encoder(_: None, choice: EncoderChoice) -> str:
    return load_encoder(choice).device


def measure_vectors(part: tuple[Text, Ints], shared: tuple[EncoderChoice, int]) -> Moments:
    (text, tag), (choice, tags) = part, shared
    return Moments.of(load_encoder(choice).encode(text.sentences()), tag, tags)


class Lesson(NamedTuple):
    name: str
    text: Text
    possible: sparse.csr_array  # (words, tags) by the lexicon; an empty row allows all


def label_words(lesson: Lesson, shared: tuple[EncoderChoice, Discriminant]) -> tuple[str, Ints]:
    (choice, discriminant), possible = shared, lesson.possible.toarray() > 0
    allowed = (possible | ~possible.any(axis=1, keepdims=True))[lesson.text.tokens]
    return lesson.name, discriminant.label(load_encoder(choice).encode(lesson.text.sentences()), allowed)


def _moments(text: Text, tag: Ints, tags: int, most: int, choice: EncoderChoice, driver: Driver) -> Moments:
    """Of about `most` words, from sentences that are spread evenly over the text."""
    count = len(text.sentence_start) - 1
    sentences = np.unique(np.linspace(0, count - 1, 1 + count * most // len(text.tokens)).astype(np.int64))
    parts = [part for part, _ in text.take(sentences)[0].divide(WORDS_PER_TASK)]
    bounds = np.cumsum([len(part.tokens) for part in parts])[:-1]
    labels = np.split(tag[ranges(text.sentence_start, sentences)[0]], bounds)
    return driver.map_reduce(
        measure_vectors, driver.hold(list(zip(parts, labels, strict=True))), (choice, tags)
    )


def _fit(
    source: Sample, text: Text, tags: Sequence[Tag], choice: EncoderChoice, driver: Driver, store: Store
) -> Discriminant:
    if store.attributes_of(FITTED):
        return Discriminant._make(store.read(f"{FITTED}/{name}") for name in Discriminant._fields)
    number = {tag: at for at, tag in enumerate(tags)}
    tag = np.array([number[entry.tag] for entry in source.entries], np.int32)[source.tokens]
    labelled = _moments(Text.of(source), tag, len(tags), MOST_SOURCE_WORDS, choice, driver)
    raw = _moments(text, np.zeros_like(text.tokens), 1, CENTRING_WORDS, choice, driver)
    discriminant = fit_discriminant(labelled, tags, raw.mean)
    store.write_group(FITTED, discriminant._asdict(), {"done": True})
    return discriminant


def label_by_encoder(
    source: Source,
    target: Resources,
    pool: Text,
    budget: int,
    choice: EncoderChoice,
    driver: Driver,
    store: Store,
    progress: Progress,
) -> Sample:
    """Each task's labels are stored as they come, so that a stopped job keeps them."""
    possible = dict.fromkeys(target.possible, 1)
    tags = sorted(count_tags(source.sample.counts) + count_tags(possible))
    progress.show("Fitting the encoder to the source's tags", done=0)
    shared = choice, _fit(source.sample, pool, tags, choice, driver, store)

    text, _ = pool.take(most_instructive(pool, budget))
    allowed = given_tags(possible, text.forms, tags)
    lessons = [
        Lesson(f"{LABELLED}/{at}", part, allowed[words])
        for at, (part, words) in enumerate(text.divide(WORDS_PER_TASK))
    ]
    labels = {name: store.read(f"{name}/tag") for name, *_ in lessons if store.attributes_of(name)}
    if labels:
        log.info("Resuming %s: %d of %d parts are labelled", store.name, len(labels), len(lessons))

    def show() -> None:
        done = sum(map(len, labels.values()))
        progress.show(f"{done:,} of {len(text.tokens):,} words labelled", len(labels), len(lessons))

    def keep(result: tuple[str, Ints]) -> None:
        name, labels[name] = result
        store.write_group(name, {"tag": labels[name]}, {"done": True})
        show()

    show()
    driver.map_each(label_words, [lesson for lesson in lessons if lesson.name not in labels], shared, keep)
    return text.labelled(np.concatenate([labels[lesson.name] for lesson in lessons]), tags)
