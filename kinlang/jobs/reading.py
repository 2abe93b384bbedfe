"""From the paths of a corpus to the tasks that read it."""

import os
import posixpath
from collections import Counter
from collections.abc import Sequence
from functools import partial

from kinlang.errors import KinlangError, log
from kinlang.io.corpora.files import CorpusFile, document_names
from kinlang.io.corpora.formats import Layout, detect
from kinlang.io.corpora.options import Reading
from kinlang.io.corpora.shards import Assignment, Source, plan_shards
from kinlang.io.files import Location
from kinlang.jobs.engine.driver import Driver

Paths = Location | Sequence[Location]

MOST_CHECKED = 10
DESCRIPTIONS = {
    "lines": "a sentence a line",
    "text": "running text in which a line break ends a sentence",
    "wrapped": "running text wrapped over lines",
}


def as_paths(corpus: Paths) -> list[Location]:
    paths = [corpus] if isinstance(corpus, str | os.PathLike) else list(corpus)
    if not paths:
        raise KinlangError("no corpus was given")
    return paths


def detect_formats(files: Sequence[tuple[int, CorpusFile]], reading: Reading) -> list[tuple[int, Layout]]:
    return [(number, detect(file, reading)) for number, file in files]


def _check_files(files: Sequence[CorpusFile]) -> None:
    for file in files:
        file.check()


def check_reach(files: Sequence[CorpusFile], driver: Driver) -> None:
    """A file from each folder shows whether the workers share it."""
    folders = {posixpath.dirname(file.path): file for file in files}
    driver.check_workers(partial(_check_files, list(folders.values())[:MOST_CHECKED]))


def plan_corpus(files: Sequence[CorpusFile], reading: Reading, driver: Driver) -> list[Assignment]:
    check_reach(files, driver)
    batches = [[(number, files[number]) for number in batch] for batch in driver.plan([1] * len(files))]
    layouts = dict(driver.map_reduce(detect_formats, driver.hold(batches), reading))
    sources = [
        Source(number, files[number], layouts[number], name)
        for number, name in enumerate(document_names(files))
    ]
    if reading.format == "auto" and not reading.fields:
        for layout, count in Counter(source.layout for source in sources if source.file.size).items():
            if detail := DESCRIPTIONS.get(layout.format) or ",".join(layout.fields):
                log.info("Reading %d file%s as %s (%s)", count, "s" * (count > 1), layout.format, detail)
    return plan_shards(sources, reading.shard_size, driver.threads)


def report_skipped(skipped_bytes: int) -> None:
    if skipped_bytes:
        log.warning("Bytes that were skipped because they are not UTF-8: %s", f"{skipped_bytes:,}")
