"""The training job."""

import os
from collections.abc import Sequence
from typing import Any

from kinlang.errors import KinlangError, check_choice, log
from kinlang.io.corpora.options import Format, Reading
from kinlang.io.files import Location, suffix_of
from kinlang.io.stores.store import Job, Store
from kinlang.io.stores.tagger import KIND, load_tagger, model_digest, store_tagger
from kinlang.io.tnt_files import read_tnt
from kinlang.jobs.engine.driver import open_driver
from kinlang.jobs.engine.launch import Launch
from kinlang.jobs.engine.progress import Progress
from kinlang.jobs.reading import Paths, as_paths
from kinlang.jobs.tagging.evidence import (
    Evidence,
    TaggedSentences,
    build_tagger,
    choose_columns,
    learned_columns,
    read_evidence,
)
from kinlang.jobs.tagging.options import Method
from kinlang.taggers.tagger import Tagger


def train(
    corpus: Paths | TaggedSentences,
    *,
    output: Location | None = None,
    method: Method = "auto",
    learn: Sequence[str] | None = None,
    format: Format = Reading.format,
    fields: str | None = None,
    skip_invalid: bool = False,
    shard_size: int = Reading.shard_size,
    workers: int | None = None,
    scheduler: str | None = None,
    cluster: Any = None,
    overwrite: bool = False,
    progress: bool = True,
) -> Tagger:
    """Train a tagger, and store it at `output` if that is given.

    `corpus` is one or more paths, globs, folders or URLs; TnT's `.lex` and `.123` files; or
    sentences of (word, tag) pairs. The other arguments are the options of `kinlang train`.
    """
    reading = Reading(format, fields, skip_invalid, shard_size)
    check_choice("method", method, Method)
    learn = learned_columns(learn)
    given: list[Any] = as_paths(corpus)  # type: ignore[arg-type]
    if isinstance(given[0], str | os.PathLike) and (tnt_files := _tnt_files(given)):
        tagger = read_tnt(*tnt_files)
        return store_tagger(tagger, Job(KIND, {"method": "tnt"}, model_digest(tagger)), output, overwrite)
    with Progress(1, progress) as bar, open_driver(Launch(workers, scheduler, cluster)) as driver:
        bar.show("Reading the corpus", done=0)
        evidence = read_evidence(given, reading, method, driver, output)
    return _fit(evidence, method, learn, output, overwrite, progress)


def _tnt_files(paths: Sequence[Location]) -> tuple[Location, Location] | None:
    by_suffix = {suffix_of(path): path for path in paths}
    if not by_suffix.keys() & {".lex", ".123"}:
        return None
    if len(paths) != 2 or by_suffix.keys() != {".lex", ".123"}:
        raise KinlangError("to import a TnT model, give its .lex file and its .123 file, and nothing else")
    return by_suffix[".lex"], by_suffix[".123"]


def _fit(
    evidence: Evidence,
    method: str,
    learn: Sequence[str] | None,
    output: Location | None,
    overwrite: bool,
    progress: bool,
) -> Tagger:
    columns = choose_columns(evidence.entries, learn)
    evidence.report()
    job = Job(KIND, {"method": method, "columns": columns}, evidence.digest())
    if output is not None and not overwrite and (done := Store.finished(output, job)):
        log.info("%s already holds this job's result", output)
        return load_tagger(done)
    with Progress(1, progress) as bar:
        bar.show(f"Learning from {evidence.entries.total():,} words", done=0)
        tagger = build_tagger(evidence, method, columns)
    return store_tagger(tagger, job, output, overwrite)
