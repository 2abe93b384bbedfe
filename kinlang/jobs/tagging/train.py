"""The training job."""

import logging
import os
from collections.abc import Sequence
from typing import Any, get_args

import numpy as np

from kinlang.errors import KinlangError
from kinlang.io.corpora.files import find_files
from kinlang.io.corpora.options import Format, Reading
from kinlang.io.files import Location, suffix_of
from kinlang.io.store import Job, Store, digest
from kinlang.io.tagger_store import KIND, load_tagger, model_digest, save_tagger
from kinlang.io.tnt_files import read_tnt
from kinlang.jobs.driver import open_driver
from kinlang.jobs.progress import Progress
from kinlang.jobs.tagging.corpus import Paths, as_paths, plan_corpus, report_skipped
from kinlang.jobs.tagging.evidence import Evidence, build_tagger, choose_columns, gather_evidence
from kinlang.jobs.tagging.options import Method
from kinlang.jobs.tagging.sentences import check_tokens
from kinlang.taggers.labels import COLUMNS, Entry, Sample, Tag, numbered
from kinlang.taggers.tagger import Tagger

log = logging.getLogger(__name__)

TaggedSentences = Sequence[Sequence[tuple[str, str]]]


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
    overwrite: bool = False,
    progress: bool = True,
) -> Tagger:
    """Train a tagger, and store it at `output` if that is given.

    `corpus` is one or more paths, globs, folders or URLs; TnT's `.lex` and `.123` files; or
    sentences of (word, tag) pairs. The other arguments are the options of `kinlang train`.
    """
    reading = Reading(format, fields, skip_invalid, shard_size)
    learn = _check_choices(method, learn)
    given: list[Any] = as_paths(corpus)  # type: ignore[arg-type]
    if not isinstance(given[0], str | os.PathLike):
        evidence = _from_sentences(given, method)
    elif tnt_files := _tnt_files(given):
        return _stored(read_tnt(*tnt_files), {"method": "tnt"}, output, overwrite)
    else:
        files = find_files(given, without=[output] if output else [])
        with Progress(1, progress) as bar, open_driver(workers, scheduler) as driver:
            bar.show("Reading the corpus", done=0)
            tasks = driver.hold(plan_corpus(files, reading, driver))
            evidence = driver.map_reduce(gather_evidence, tasks, (method, skip_invalid))
    return _fit(evidence, method, learn, output, overwrite, progress)


def _check_choices(method: str, learn: Sequence[str] | None) -> list[str] | None:
    if method not in get_args(Method):
        raise KinlangError(f"--method must be one of {', '.join(get_args(Method))}, not {method!r}")
    if learn is None:
        return None
    names = [name.strip().lower() for name in (learn.split(",") if isinstance(learn, str) else learn)]
    if not set(names) <= set(COLUMNS) or not {"upos", "xpos"} & set(names):
        raise KinlangError(f"--learn takes some of {', '.join(COLUMNS)}, with upos or xpos among them")
    return names


def _tnt_files(paths: Sequence[Location]) -> tuple[Location, Location] | None:
    by_suffix = {suffix_of(path): path for path in paths}
    if not by_suffix.keys() & {".lex", ".123"}:
        return None
    if len(paths) != 2 or by_suffix.keys() != {".lex", ".123"}:
        raise KinlangError("to import a TnT model, give its .lex file and its .123 file, and nothing else")
    return by_suffix[".lex"], by_suffix[".123"]


def _from_sentences(sentences: TaggedSentences, method: str) -> Evidence:
    pairs = [pair for sentence in sentences for pair in sentence]
    if any(isinstance(pair, str) or len(pair) != 2 for pair in pairs):
        raise KinlangError("a training sentence is a list of (word, tag) pairs")
    check_tokens([[text for pair in sentence for text in pair] for sentence in sentences])
    entries = [Entry(word, Tag(xpos=tag)) for word, tag in pairs]
    bounds = np.cumsum([0, *filter(None, map(len, sentences))], dtype=np.int32)
    evidence = Evidence()
    evidence.add_sample("", Sample(list(dict.fromkeys(entries)), numbered(entries), bounds), method)
    return evidence


def _digest(evidence: Evidence) -> str:
    """Of the corpus's words, labels and counts, so a copy of it elsewhere is the same input."""
    return digest(
        [
            sorted(
                f"{form}\t{'|'.join(tag)}\t{lemma}\t{suffix}\t{count}"
                for (form, tag, lemma, suffix), count in evidence.entries.items()
            )
        ]
    )


def _fit(
    evidence: Evidence,
    method: str,
    learn: Sequence[str] | None,
    output: Location | None,
    overwrite: bool,
    progress: bool,
) -> Tagger:
    report_skipped(evidence.skipped_bytes)
    columns = choose_columns(evidence.entries, learn)
    if evidence.untagged_sentences:
        log.warning("Sentences that were left out because a word has no tag: %d", evidence.untagged_sentences)
    job = Job(KIND, {"method": method, "columns": columns}, _digest(evidence))
    if output is not None and not overwrite and (done := Store.finished(output, job)):
        log.info("%s already holds this job's result", output)
        return load_tagger(done)
    with Progress(1, progress) as bar:
        bar.show(f"Learning from {evidence.entries.total():,} words", done=0)
        tagger = build_tagger(evidence, method, columns)
    if output is not None:
        save_tagger(Store.claim(output, job, overwrite), tagger)
    return tagger


def _stored(tagger: Tagger, options: dict[str, Any], output: Location | None, overwrite: bool) -> Tagger:
    if output is not None:
        store = Store.claim(output, Job(KIND, options, model_digest(tagger)), overwrite)
        if not store.complete:
            save_tagger(store, tagger)
    return tagger
