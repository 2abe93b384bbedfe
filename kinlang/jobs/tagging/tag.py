"""The tagging job."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from kinlang.errors import KinlangError, log, without_login
from kinlang.io.corpora.files import find_files
from kinlang.io.corpora.options import Format, Reading
from kinlang.io.corpora.passages import read_passage
from kinlang.io.corpora.shards import Assignment
from kinlang.io.files import Location, locate
from kinlang.io.stores.store import Job, Store, digest
from kinlang.io.stores.tagged_corpus import (
    KIND,
    ShardSummary,
    TaggedCorpus,
    finish_corpus,
    finished_shard,
    write_shard,
)
from kinlang.io.stores.tagger import KIND as TAGGER
from kinlang.io.stores.tagger import load_tagger, model_digest
from kinlang.jobs.engine.driver import Driver, open_driver
from kinlang.jobs.engine.launch import Launch
from kinlang.jobs.engine.progress import Progress
from kinlang.jobs.engine.shards import run_shards
from kinlang.jobs.export import format_of, write_corpus
from kinlang.jobs.reading import Paths, as_paths, plan_corpus, report_skipped
from kinlang.jobs.tagging.frames import lazy_frame, whole_frame
from kinlang.jobs.tagging.sentences import Sentences, tag_sentences
from kinlang.taggers.tagger import Tagger

if TYPE_CHECKING:
    import dask.dataframe as dd
    import pandas as pd


@dataclass(frozen=True)
class Model:
    """A tagger for the workers. A stored one is loaded by each worker, once, and not sent."""

    digest: str
    origin: Store | Tagger

    @classmethod
    def at(cls, model: Location | Tagger) -> Model:
        if isinstance(model, Tagger):
            return cls(model_digest(model), model)
        store = Store.open(model).expect(TAGGER)
        return cls(store.record["digest"], store)

    def check(self) -> None:
        if (
            isinstance(self.origin, Store)
            and Store.open(self.origin.address).record.get("digest") != self.digest
        ):
            raise KinlangError(f"{self.origin.name} is another model than the one that the job began with")

    def __hash__(self) -> int:
        return hash(self.digest)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and self.digest == other.digest


@lru_cache(maxsize=1)
def loaded(model: Model) -> Tagger:
    model.check()
    return model.origin if isinstance(model.origin, Tagger) else load_tagger(model.origin)


def tag(
    model: Location | Tagger,
    corpus: Paths | Sentences,
    *,
    output: Location | None = None,
    format: Format = Reading.format,
    fields: str | None = None,
    skip_invalid: bool = False,
    shard_size: int = Reading.shard_size,
    workers: int | None = None,
    scheduler: str | None = None,
    cluster: Any = None,
    overwrite: bool = False,
    progress: bool = True,
) -> pd.DataFrame | dd.DataFrame | None:
    """Tag a corpus, or a list of sentences.

    With `output`, `corpus` is one or more paths, globs, folders or URLs. A store comes back as a
    lazy Dask DataFrame, and a `.conllu` or `.vert` file as None.

    Without `output`, the result is a pandas DataFrame with a row for each token. `corpus` is then
    one path, or a list of sentences, each a string or a list of tokens.
    """
    given: Any = corpus
    if output is None and not isinstance(given, str | os.PathLike):
        given = list(given)
        if not any(isinstance(item, os.PathLike) for item in given):
            tagger = model if isinstance(model, Tagger) else loaded(Model.at(model))
            return tag_sentences(tagger, given).to_frame().drop(columns="document")
    reading = Reading(format, fields, skip_invalid, shard_size)
    tagged = tag_corpus(
        model, given, output, reading, Launch(workers, scheduler, cluster), overwrite, progress
    )
    if output is None:
        return whole_frame(tagged)
    return None if format_of(output) else lazy_frame(tagged)


@dataclass(frozen=True)
class Target:
    model: Model
    store: Store
    skip_invalid: bool


def tag_shards(assignment: Assignment, target: Target) -> list[tuple[ShardSummary, bool]]:
    """Each shard's summary, and whether an earlier run had done it."""
    results = []
    for shard in assignment.shards():
        identity = digest([[target.model.digest, shard.digest()]])
        summary = earlier = finished_shard(target.store, shard.name, identity)
        if summary is None:
            passage = read_passage(shard.pieces, target.skip_invalid)
            tagging = loaded(target.model).apply(passage.forms, passage.sentence_start)
            summary = write_shard(target.store, shard.name, identity, passage, tagging)
        results.append((summary, earlier is not None))
    return results


def _tag_all(driver: Driver, tasks: Sequence[Assignment], target: Target, progress: bool) -> None:
    tokens = 0
    with Progress(len(tasks), progress) as bar:

        def show(done: int, latest: list[ShardSummary]) -> None:
            nonlocal tokens
            tokens += sum(summary.tokens for summary in latest)
            bar.show(f"{tokens:,} tokens tagged", done)

        summaries = run_shards(tag_shards, tasks, target, driver, target.store, show)
    finish_corpus(target.store, loaded(target.model), summaries)


def tag_corpus(
    model: Location | Tagger,
    corpus: Paths,
    output: Location | None,
    reading: Reading,
    launch: Launch | Driver,
    overwrite: bool = False,
    progress: bool = True,
) -> TaggedCorpus:
    """Run the job, or what is left of it.

    A text file is written by way of a store beside it, which can be resumed, and goes at the end.
    """
    text_format = None if output is None else format_of(output)
    if text_format not in (None, "conllu", "vertical"):
        raise KinlangError(
            f"cannot tag into {output}: the output is a .zarr store, or a .conllu or .vert file"
        )
    location = f"{output}.partial.zarr" if text_format else output
    tagger, files = Model.at(model), find_files(as_paths(corpus), without=[output] if output else [])
    if location is not None and not isinstance(model, Tagger) and locate(location)[1] == locate(model)[1]:
        raise KinlangError(f"{output} is both the model and the output")
    options = {"format": reading.format, "fields": reading.fields, "shard_size": reading.shard_size}
    inputs = digest([[tagger.digest], [without_login(file.path) for file in files]])
    job = Job(KIND, options, inputs, digest([[file.stamp for file in files]]))
    with open_driver(launch, local=location is None) as driver:
        tasks = plan_corpus(files, reading, driver)
        if isinstance(tagger.origin, Store):
            driver.check_workers(tagger.check)
        with Store.claim(location, job, overwrite, bool(text_format), check=driver.check_workers) as store:
            if store.complete:
                log.info("%s already holds this job's result", store.name)
            else:
                _tag_all(driver, tasks, Target(tagger, store, reading.skip_invalid), progress)
            tagged = TaggedCorpus(store)
            report_skipped(tagged.total("skipped_bytes"))
            if output is not None and text_format:
                write_corpus(tagged, output, text_format)
                store.remove()
    return tagged
