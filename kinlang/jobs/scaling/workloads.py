"""The jobs that an experiment runs, each at one size."""

import posixpath
import time
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import partial
from importlib.resources import files
from typing import NamedTuple

from kinlang.errors import KinlangError, without_login
from kinlang.io.corpora.files import find_files
from kinlang.io.corpora.options import Reading
from kinlang.io.files import Location, exists, suffix_of, without_query, write_chunks
from kinlang.io.wordlists.reading import read_wordlist
from kinlang.io.wordlists.wordlist import WordList
from kinlang.jobs.cognates.options import Options
from kinlang.jobs.cognates.run import Prepared, find_cognates, prepare
from kinlang.jobs.engine.driver import Driver
from kinlang.jobs.reading import plan_corpus
from kinlang.jobs.tagging.sentences import tag_sentences
from kinlang.jobs.tagging.tag import Model, loaded, tag_corpus

MEGABYTE = 1_000_000
CUTTING = Reading(shard_size=1 << 16)


class Workload(NamedTuple):
    name: str
    run: Callable[[Driver, str], int]  # writes a store there, and returns its languages or tokens
    read_seconds: float = 0  # to read and check the input, before the cluster starts


def _name(location: Location) -> str:
    return posixpath.basename(without_login(without_query(location)).rstrip("/"))


def _find_cognates(prepared: Prepared, driver: Driver, store: str) -> int:
    # A run leaves its mark on these two, and the next must not gain by it.
    fresh = prepared._replace(lexicon=replace(prepared.lexicon), tree=deepcopy(prepared.tree))
    find_cognates(fresh, store, driver, progress=False)
    return len(prepared.lexicon.doculects)


def _tree_beside(wordlist: Location) -> str | None:
    tree = f"{str(wordlist).rpartition(suffix_of(wordlist) or '/')[0]}.nwk"
    return tree if suffix_of(wordlist) and exists(tree) else None


def _first_languages(words: WordList, count: int) -> WordList:
    doculects = list(dict.fromkeys(words.doculects))
    if count > len(doculects):
        raise KinlangError(f"--sizes asks for {count:,} languages, and {words.source} has {len(doculects):,}")
    return words.keeping(list(map(set(doculects[:count]).__contains__, words.doculects)))


def cognate_workloads(
    wordlists: Sequence[Location], sizes: Sequence[int], tree: Location | None, options: Options
) -> Iterator[Workload]:
    """A size is a number of languages, taken from the top of the list."""
    for location in wordlists:
        started = time.perf_counter()
        try:
            words = read_wordlist(location)
        except KinlangError as error:
            raise KinlangError(f"{error}\nIf this is a corpus, name a tagger with --model.") from None
        seconds_a_word = (time.perf_counter() - started) / len(words.lines)
        for part in [_first_languages(words, size) for size in sizes] or [words]:
            started = time.perf_counter() - seconds_a_word * len(part.lines)
            prepared = prepare(part, tree or _tree_beside(location), options)
            yield Workload(_name(location), partial(_find_cognates, prepared), time.perf_counter() - started)


def _tag(model: Location, corpus: Location, reading: Reading, driver: Driver, store: str) -> int:
    return tag_corpus(model, corpus, store, reading, driver, progress=False).total("tokens")


def _beginning(corpus: Location, size: int) -> Iterator[bytearray]:
    """Whole sentences, to just past `size` bytes."""
    left = size
    for task in plan_corpus(find_files([corpus]), CUTTING, Driver(None, 1)):
        for piece in (piece for shard in task.shards() for piece in shard.pieces):
            yield piece.data
            if (left := left - len(piece.data)) <= 0:
                return
    raise KinlangError(
        f"--sizes asks for {size // MEGABYTE:,} MB, and {corpus} has {(size - left) / MEGABYTE:,.1f}"
    )


def tagging_workloads(
    corpora: Sequence[Location], sizes: Sequence[int], model: Location, reading: Reading, scratch: str
) -> Iterator[Workload]:
    """A size is a number of megabytes, taken from the top of the corpus."""
    for number, corpus in enumerate(corpora):
        parts: list[Location] = [f"{scratch}/{number}-{size}.txt" for size in sizes]
        for part, size in zip(parts, sizes, strict=True):
            write_chunks(part, _beginning(corpus, size * MEGABYTE))
        for text in parts or [corpus]:
            yield Workload(_name(corpus), partial(_tag, model, text, reading))


def warm_up(job: Options | Model) -> None:
    """Import what a job needs, and load its kernels, in this process."""
    if isinstance(job, Model):
        tag_sentences(loaded(job), ["a b."])
    else:
        words = read_wordlist(str(files("kinlang") / "data/polynesian.tsv"))
        find_cognates(prepare(words, None, job), None, Driver(None, 1), progress=False)
