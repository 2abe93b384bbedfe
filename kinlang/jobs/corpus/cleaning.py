"""The later passes: learn the language, find the copies across all shards, and write what is left."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import compress, islice
from operator import add
from typing import NamedTuple

import numpy as np

from kinlang.io.corpora.documents import as_document
from kinlang.io.corpora.formats import split_raw
from kinlang.io.files import write_bytes
from kinlang.io.stores.store import Store
from kinlang.jobs.corpus.extracting import Extracted, folded, read_shard
from kinlang.jobs.engine.driver import Driver
from kinlang.jobs.survey import WordCounts
from kinlang.kernels.arrays import Bytes, Flags
from kinlang.kernels.text.duplicates import BANDS, SKETCH, exact_copies, near_copies
from kinlang.kernels.text.languages import Language, fit_language
from kinlang.kernels.text.strings import as_chars

PILOT_PARAGRAPHS, PILOT_CHARACTERS = 4000, 600
BANDS_PER_TASK = 8
STEPS = ("in another language", "exact copies", "near copies", "kept")


@dataclass(frozen=True)
class Pilot:
    """The distinct paragraphs with the lowest hashes: a random sample, however the pages were sharded."""

    by_hash: dict[int, str]

    def __add__(self, other: "Pilot") -> "Pilot":
        return Pilot(dict(sorted((self.by_hash | other.by_hash).items())[:PILOT_PARAGRAPHS]))


def sample_paragraphs(names: Sequence[str], store: Store) -> Pilot:
    pilot = Pilot({})
    for name in names:
        paragraphs, keys = read_shard(store, name)[1], store.read(f"{name}/exact")
        lowest = np.argsort(keys)[:PILOT_PARAGRAPHS]
        pilot += Pilot({int(keys[at]): paragraphs[at][:PILOT_CHARACTERS] for at in lowest})
    return pilot


def learn_language(
    sample: Sequence[str], shards: Sequence[Extracted], store: Store, driver: Driver
) -> Language:
    batches = [[shards[at].name for at in batch] for batch in driver.plan([one.paragraphs for one in shards])]
    pilot = driver.map_reduce(sample_paragraphs, driver.hold(batches), store)
    return fit_language(folded(sample), list(pilot.by_hash.values()))


@dataclass(frozen=True)
class Copies:
    """A bit for each paragraph of the corpus."""

    exact: Bytes
    near: Bytes

    def __add__(self, other: "Copies") -> "Copies":
        return Copies(self.exact | other.exact, self.near | other.near)


def compare_bands(first: int, shared: tuple[Store, list[str]]) -> Copies:
    store, names = shared
    sketches = np.concatenate([store.read(f"{name}/sketches") for name in names]).reshape(-1, SKETCH)
    bands = np.hstack([store.read(f"{name}/bands")[first : first + BANDS_PER_TASK].copy() for name in names])
    near = reduce(np.logical_or, (near_copies(keys, sketches) for keys in bands))
    exact = np.zeros_like(near)
    if not first:
        exact = exact_copies(np.concatenate([store.read(f"{name}/exact") for name in names]))
    return Copies(np.packbits(exact), np.packbits(near))


class Verdicts(NamedTuple):
    name: str
    exact: Flags
    near: Flags


def find_copies(shards: Sequence[Extracted], store: Store, driver: Driver) -> list[Verdicts]:
    names, ends = [shard.name for shard in shards], np.cumsum([shard.paragraphs for shard in shards])
    found = driver.map_reduce(compare_bands, driver.hold(range(0, BANDS, BANDS_PER_TASK)), (store, names))
    exact, near = (np.split(np.unpackbits(bits).view(np.bool_), ends) for bits in (found.exact, found.near))
    return list(map(Verdicts, names, exact, near))


@dataclass(frozen=True)
class Written:
    paragraphs: Counter[str]  # by step
    words: Counter[str]
    frequencies: WordCounts

    def __add__(self, other: "Written") -> "Written":
        return Written(
            self.paragraphs + other.paragraphs, self.words + other.words, self.frequencies + other.frequencies
        )


def _write_part(shard: Verdicts, store: Store, language: Language | None, folder: str) -> Written:
    paragraphs, plain, documents = read_shard(store, shard.name)
    is_foreign = np.zeros_like(shard.exact) if language is None else ~language.has(plain)
    step = np.argmax([is_foreign, shard.exact, shard.near, np.ones_like(is_foreign)], axis=0)
    is_kept = (step == STEPS.index("kept")).tolist()
    left = zip(paragraphs, is_kept, strict=True)
    kept = [(source, [text for text, keep in islice(left, count) if keep]) for source, count in documents]
    if text := "".join(as_document(source, some) for source, some in kept if some):
        assert store.lease is not None
        store.lease.check()
        write_bytes(f"{folder}/part-{shard.name.partition('/')[2]}.txt", text.encode(errors="replace"))
    tokens = split_raw(as_chars("\n".join(compress(paragraphs, is_kept)).encode()), "documents")[0]
    words = [text.count(" ") + 1 for text in paragraphs]
    by_step = (
        Counter(dict(zip(STEPS, np.bincount(step, some).astype(int).tolist(), strict=False)))
        for some in (None, words)
    )
    return Written(next(by_step), next(by_step), WordCounts.of(tokens, None, 0))


def write_parts(shards: Sequence[Verdicts], shared: tuple[Store, Language | None, str]) -> Written:
    return reduce(add, (_write_part(shard, *shared) for shard in shards))
