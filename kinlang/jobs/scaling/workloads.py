"""The jobs that an experiment runs, each at one size."""

import posixpath
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from kinlang.errors import KinlangError, without_login
from kinlang.io.corpora.files import find_files
from kinlang.io.corpora.options import Reading
from kinlang.io.files import Location, locate, suffix_of, without_query, write_chunks
from kinlang.io.tsv import write_tsv
from kinlang.io.wordlist import read_wordlist
from kinlang.jobs.cognates.options import Options
from kinlang.jobs.cognates.run import find_cognates
from kinlang.jobs.driver import Driver
from kinlang.jobs.tagging.corpus import plan_corpus
from kinlang.jobs.tagging.sentences import tag_sentences
from kinlang.jobs.tagging.tag import Model, loaded, tag_corpus

MEGABYTE = 1_000_000
CUTTING = Reading(shard_size=1 << 16)


class Workload(NamedTuple):
    name: str
    run: Callable[[Driver, str], int]  # writes a store there, and returns its languages or tokens


def _name(location: Location) -> str:
    return posixpath.basename(without_login(without_query(location)).rstrip("/"))


def _find_cognates(
    wordlist: Location, tree: Location | None, options: Options, driver: Driver, store: str
) -> int:
    words = read_wordlist(wordlist)
    find_cognates(words, tree, store, options, driver, progress=False)
    return len(set(words.doculects))


def _tree_beside(wordlist: Location) -> str | None:
    tree = f"{str(wordlist).rpartition(suffix_of(wordlist) or '/')[0]}.nwk"
    filesystem, path = locate(tree)
    return tree if suffix_of(wordlist) and filesystem.exists(path) else None


def cognate_workloads(
    wordlists: Sequence[Location], sizes: Sequence[int], tree: Location | None, options: Options, scratch: str
) -> Iterator[Workload]:
    """A size is a number of languages, taken from the top of the list."""
    for number, location in enumerate(wordlists):
        try:
            words, own_tree = read_wordlist(location), tree or _tree_beside(location)
        except KinlangError as error:
            raise KinlangError(f"{error}\nIf this is a corpus, name a tagger with --model.") from None
        doculects, parts = list(dict.fromkeys(words.doculects)), [location] * (not sizes)
        for size in sizes:
            if size > len(doculects):
                raise KinlangError(
                    f"--sizes asks for {size:,} languages, and {location} has {len(doculects):,}"
                )
            chosen = set(doculects[:size])
            rows = [row for row, name in enumerate(words.doculects) if name in chosen]
            codes = [words.glottocodes.get(name, "") for name in words.doculects]
            columns = {
                "DOCULECT": words.doculects,
                "CONCEPT": words.concepts,
                "TOKENS": words.segments,
                "GLOTTOCODE": codes,
            }
            parts.append(f"{scratch}/{number}-{size}.tsv")
            write_tsv(parts[-1], [(name, np.array(cells, object)[rows]) for name, cells in columns.items()])
        for part in parts:
            yield Workload(_name(location), partial(_find_cognates, part, own_tree, options))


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
        find_cognates(words, None, None, job, Driver(None, 1), progress=False)
