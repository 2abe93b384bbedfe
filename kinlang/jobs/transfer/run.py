"""The transfer job."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any

from kinlang.errors import log
from kinlang.io.corpora.options import Format, Reading
from kinlang.io.encoder import EncoderChoice
from kinlang.io.files import Location
from kinlang.io.stores.store import Job, Store, digest
from kinlang.io.stores.tagger import KIND, load_tagger, save_tagger, store_tagger
from kinlang.jobs.engine.driver import Driver, open_driver
from kinlang.jobs.engine.launch import Launch
from kinlang.jobs.engine.progress import Progress
from kinlang.jobs.reading import Paths
from kinlang.jobs.survey import RawText
from kinlang.jobs.tagging.evidence import Evidence, TaggedSentences, learned_columns
from kinlang.jobs.transfer import auto, encoder, resources, slides
from kinlang.jobs.transfer.options import LARGEST_BUDGET, Device, Method, Options
from kinlang.jobs.transfer.resources import Resources
from kinlang.jobs.transfer.source import Source
from kinlang.taggers.tagger import Tagger, build_crf
from kinlang.taggers.transfer.teaching import plant
from kinlang.taggers.transfer.text import Text


def transfer(
    corpus: Paths | TaggedSentences,
    text: Paths | None = None,
    *,
    output: Location | None = None,
    method: Method = Options.method,
    source_text: Paths | None = None,
    analyses: Location | None = None,
    lexicon: Location | None = None,
    tagged: Paths | TaggedSentences | None = None,
    learn: Sequence[str] | None = None,
    budget: int = Options.budget,
    encoder: Location = Options.encoder,
    layer: int | None = None,
    quantise: bool = False,
    device: Device = Options.device,
    format: Format = Reading.format,
    fields: str | None = None,
    text_format: Format = Reading.format,
    skip_invalid: bool = False,
    shard_size: int = Reading.shard_size,
    workers: int | None = None,
    scheduler: str | None = None,
    cluster: Any = None,
    overwrite: bool = False,
    progress: bool = True,
) -> Tagger:
    """Build a tagger for the language of `text` from a related language's tagged `corpus`.

    It is stored at `output` if that is given. `corpus` and `tagged` are paths, globs, folders or URLs,
    or sentences of (word, tag) pairs. The other arguments are the options of `kinlang transfer`.
    """
    options = Options(method, budget, _hub_name_or_folder(encoder), layer, quantise, device)
    inputs = dict(text=text, source_text=source_text, analyses=analyses, lexicon=lexicon, tagged=tagged)  # noqa: C408
    options.check_inputs([name for name, value in inputs.items() if value is not None])
    reading, raw = (
        Reading(format, fields, skip_invalid, shard_size),
        Reading(text_format, None, skip_invalid, shard_size),
    )
    learn = learned_columns(learn)
    with (
        Progress(auto.ITERATIONS + 1, progress) as bar,
        open_driver(Launch(workers, scheduler, cluster)) as driver,
    ):
        bar.show("Reading the corpora", done=0)
        source, target = resources.read_both(
            corpus, analyses, lexicon, tagged, learn, reading, driver, output
        )
        words = None if text is None else _survey(RawText(text, raw, output), target, options, driver)
        if source_text is not None:
            bar.show("Tagging the source's raw text", done=0)
            source = source.with_raw_text(RawText(source_text, raw, output), driver)
        job = Job(
            KIND, options.deciding | {"columns": target.columns}, digest(_contents(source, target, words))
        )
        if output is not None and not overwrite and (done := Store.finished(output, job)):
            log.info("%s already holds this job's result", output)
            return load_tagger(done)
        if isinstance(words, Text):
            return _learn_from_text(
                source, target, words, options, driver, bar, Store.claim(output, job, overwrite)
            )
        bar.show("Building the tagger", done=1)
        if method == "neighbours":
            tagger = slides.from_neighbours(source, words or {}, driver)
        else:
            tagger = slides.from_resources(source, target)
    return store_tagger(tagger, job, output, overwrite)


def _hub_name_or_folder(name: Location) -> str:
    """Workers may have another working folder."""
    folder = os.path.expanduser(name)
    return os.path.abspath(folder) if os.path.isdir(folder) else os.fspath(name)


def _survey(text: RawText, target: Resources, options: Options, driver: Driver) -> Text | dict[str, int]:
    """A sample of the sentences for the methods that label them, and the vocabulary for the others."""
    if options.method in ("auto", "encoder"):
        size = options.budget * (encoder.POOL if options.method == "encoder" else 1)
        sample = text.sample(min(size, LARGEST_BUDGET), driver)
        target.report_coverage(dict(zip(sample.forms, sample.counts.tolist(), strict=True)))
        return sample
    vocabulary = text.vocabulary(driver)
    target.report_coverage(vocabulary)
    return vocabulary


def _contents(
    source: Source, target: Resources, words: Text | Mapping[str, int] | None
) -> Iterator[Sequence[str]]:
    """What the model is made from, so that a copy of the inputs elsewhere is the same job."""
    for sample in source.sample, target.tagged:
        yield [
            Evidence(sample.counts).digest(),
            sample.tokens.tobytes().hex(),
            sample.sentence_start.tobytes().hex(),
        ]
    yield [source.raw.digest(), Evidence(Counter(target.possible)).digest()]
    if isinstance(words, Text):
        yield [*words.forms, words.tokens.tobytes().hex(), words.sentence_start.tobytes().hex()]
    elif words and not target.entries:
        yield [*words, str(list(words.values()))]


def _learn_from_text(
    source: Source,
    target: Resources,
    text: Text,
    options: Options,
    driver: Driver,
    bar: Progress,
    claim: AbstractContextManager[Store],
) -> Tagger:
    if target.counterparts is not None:
        source = source.retagged(target.counterparts.likeliest)
    choice = EncoderChoice(options.encoder, options.layer, options.quantise, options.device)
    if options.method == "encoder":
        bar.show("Loading the encoder", done=0)
        device = driver.map_reduce(encoder.check_encoder, driver.hold([None]), choice)
        log.info("The encoder runs on: %s", device)
    with claim as store:
        if store.complete:
            return load_tagger(store)
        if options.method == "encoder":
            guessed = encoder.label_by_encoder(
                source, target, text, options.budget, choice, driver, store, bar
            )
        else:
            guessed = auto.label_by_cognates(source, target, text, driver, store, bar)
        bar.show(
            f"Learning from {len(guessed.tokens):,} words", done=auto.ITERATIONS, total=auto.ITERATIONS + 1
        )
        tagger = build_crf([target.tagged], target.columns, plant(guessed, target.possible))
        save_tagger(store, tagger)
    return tagger
