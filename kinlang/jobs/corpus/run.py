"""The corpus job."""

import posixpath
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import pandas as pd

from kinlang.errors import KinlangError, without_login
from kinlang.io.corpora.files import CorpusFile, document_names, find_files
from kinlang.io.corpora.options import Reading
from kinlang.io.files import (
    Location,
    explained,
    locate,
    read_bytes,
    suffix_of,
    without_query,
    write_bytes,
    write_chunks,
)
from kinlang.io.stores.store import Job, Store
from kinlang.io.web.options import SHARD_SIZE
from kinlang.jobs.corpus.cleaning import STEPS, Written, find_copies, learn_language, write_parts
from kinlang.jobs.corpus.extracting import Extracted, extract_pages, plan_stripes
from kinlang.jobs.engine.driver import Driver, open_driver
from kinlang.jobs.engine.launch import Launch
from kinlang.jobs.engine.progress import Progress
from kinlang.jobs.engine.shards import run_shards
from kinlang.jobs.reading import Paths, as_paths, check_reach
from kinlang.jobs.survey import RawText
from kinlang.kernels.text.strings import to_list

SAMPLE_TOKENS, FEWEST_SAMPLE_WORDS = 200_000, 300
_PART = re.compile(r"part-\d+-\d+\.txt")


def corpus(
    sources: Paths,
    output: Location,
    *,
    sample: Paths | None = None,
    shard_size: int = SHARD_SIZE,
    workers: int | None = None,
    scheduler: str | None = None,
    cluster: Any = None,
    overwrite: bool = False,
    progress: bool = True,
) -> pd.DataFrame:
    """Make a clean corpus of pages, in a folder or a `.txt` file, with its frequency list beside it.

    Returns how many pages, paragraphs and words each step removed. The other arguments are the options
    of `kinlang corpus`.
    """
    Reading(shard_size=shard_size)
    output = str(output).rstrip("/")
    files = find_files(as_paths(sources), without=[output, frequency_list_of(output)])
    _check_output(output, files, overwrite)
    names = document_names(files) if files[1:] else [posixpath.basename(without_query(files[0].path))]
    with open_driver(Launch(workers, scheduler, cluster)) as driver:
        check_reach(files, driver)
        own = None if sample is None else _read_sample(sample, driver)
        stripes = plan_stripes(list(zip(files, names, strict=True)), shard_size, driver.threads)
        # Each shard is checked against its own pages, so any earlier run's work may be taken up.
        claim = Store.claim(f"{output}.partial.zarr", Job("pages", {}, "any"), check=driver.check_workers)
        with claim as store, Progress(len(stripes) + 1, progress) as bar:
            task = extract_pages, stripes, (store, shard_size)
            shards = run_shards(*task, driver, store, lambda done, _: bar.show("Extracting the text", done))
            bar.show("Removing copies and other languages", len(stripes))
            folder = f"{store.address}/parts.partial"
            if written := _clean([shard for shard in shards if shard.paragraphs], own, store, folder, driver):
                _check_output(output, files, overwrite)  # Something may have been put there since.
                _write_frequencies(written, output)
                _publish(folder, output)
            store.remove()
    if written is None:
        raise KinlangError(f"no page of {without_login(str(as_paths(sources)[0]))} has any text")
    return _report(sum((Counter(shard.pages) for shard in shards), Counter()), written)


def frequency_list_of(output: str) -> str:
    """Beside the corpus, since all that is in it gets tagged."""
    return re.sub(r"\.txt(\.\w+)?$", "", output) + ".frequencies.tsv"


def _check_output(output: str, files: Sequence[CorpusFile], overwrite: bool) -> None:
    filesystem, path = locate(output)
    if any(file.path.startswith(f"{path}/") for file in files):
        raise KinlangError(f"{output} holds some of the sources. Choose another output.")
    with explained("read", output):
        if not filesystem.exists(path):
            return
        names = [posixpath.basename(name) for name in filesystem.ls(path, detail=False)]
        is_corpus = (
            filesystem.isfile(path) if suffix_of(output) == ".txt" else all(map(_PART.fullmatch, names))
        )
    if not is_corpus:
        raise KinlangError(f"{output} exists and is not a corpus. Name a new folder, or a .txt file.")
    if names and not overwrite:
        raise KinlangError(f"{output} exists. Choose another output, or add --overwrite.")


def _read_sample(sample: Paths, driver: Driver) -> list[str]:
    text = RawText(sample, Reading(), None).sample(SAMPLE_TOKENS, driver)
    if (words := text.counts @ [form[0].isalpha() for form in text.forms]) < FEWEST_SAMPLE_WORDS:
        raise KinlangError(
            f"the sample has {words} words, too few to know a language by. Give at least "
            f"{FEWEST_SAMPLE_WORDS}, and a few thousand if you can."
        )
    return list(map(" ".join, text.sentences()))


def _clean(
    shards: Sequence[Extracted], sample: Sequence[str] | None, store: Store, folder: str, driver: Driver
) -> Written | None:
    if not shards:
        return None
    language = None if sample is None else learn_language(sample, shards, store, driver)
    verdicts = find_copies(shards, store, driver)
    _remove(folder)
    batches = [
        [verdicts[at] for at in batch] for batch in driver.plan([shard.paragraphs for shard in shards])
    ]
    written = driver.map_reduce(write_parts, driver.hold(batches), (store, language, folder))
    if not written.paragraphs["kept"]:
        raise KinlangError("no paragraph is in the language of the sample")
    return written


def _write_frequencies(written: Written, output: str) -> None:
    counts = zip(to_list(written.frequencies.forms), written.frequencies.counts.tolist(), strict=True)
    ranked = sorted((-count, word) for word, count in counts if word[0].isalpha())
    lines = ["word\tcount\n", *(f"{word}\t{-count}\n" for count, word in ranked)]
    write_bytes(frequency_list_of(output), "".join(lines).encode())


def _remove(folder: str) -> None:
    filesystem, path = locate(folder)
    with explained("remove", folder), suppress(FileNotFoundError):
        filesystem.rm(path, recursive=True)


def _publish(folder: str, output: str) -> None:
    """The corpus gets its name only once it is whole."""
    filesystem, path = locate(folder)
    with explained("write", output):
        if suffix_of(output) == ".txt":
            parts = sorted(map(posixpath.basename, filesystem.ls(path, detail=False)))
            write_chunks(output, (read_bytes(f"{folder}/{part}") for part in parts))
        else:
            _remove(output)
            filesystem.mv(path, locate(output)[1], recursive=True)
    _remove(folder)


def _report(pages: Counter[str], written: Written) -> pd.DataFrame:
    rows = {"read": (pages.total(), written.paragraphs.total(), written.words.total())}
    rows |= {fate: (pages[fate], 0, 0) for fate in ("broken", "without text")}
    rows |= {step: (pages[step], written.paragraphs[step], written.words[step]) for step in STEPS}
    return pd.DataFrame.from_dict(rows, orient="index", columns=["pages", "paragraphs", "words"])
