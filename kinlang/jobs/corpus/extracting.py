"""The first pass: from pages to stored paragraphs, each with its fingerprints."""

import hashlib
import json
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import regex
from rensa import RMinHash

from kinlang.io.corpora.files import CorpusFile
from kinlang.io.corpora.shards import TYPICAL_COMPRESSION
from kinlang.io.stores.store import Arrays, Store
from kinlang.io.web.extraction import paragraphs_of
from kinlang.io.web.pages import Page, read_pages
from kinlang.kernels.text.characters import UNSEEN
from kinlang.kernels.text.duplicates import BANDS, ROWS, summarise
from kinlang.kernels.text.strings import as_chars, to_text

MOST_STRIPES = 16  # Each task on a large file reads all of it, and extracts its own shards.

_PUNCTUATION = regex.compile(r"[^\p{L}\p{M}\p{N}\n ]+")
_UNSEEN = regex.compile(UNSEEN)


class Stripe(NamedTuple):
    """Every `step`th shard of some files, from `first`."""

    number: int
    files: list[tuple[CorpusFile, str]]  # each with its name as a source
    first: int = 0
    step: int = 1


class Extracted(NamedTuple):
    name: str
    digest: str
    paragraphs: int
    pages: dict[str, int]  # by what became of them


def plan_stripes(files: Sequence[tuple[CorpusFile, str]], shard_size: int, threads: int) -> list[Stripe]:
    stripes: list[Stripe] = []
    room = 0
    for number, (file, name) in enumerate(files):
        size = file.size * (TYPICAL_COMPRESSION if file.compression else 1)
        if size < room:
            stripes[-1].files.append((file, name))
        else:
            step, room = max(min(size // shard_size, threads, MOST_STRIPES), 1), shard_size
            stripes += [Stripe(number, [(file, name)], first, step) for first in range(step)]
        room -= size
    return stripes


def _shards(stripe: Stripe, shard_size: int) -> Iterator[list[Page]]:
    pages, size = [], 0
    for file, name in stripe.files:
        for page in read_pages(file, name):
            pages.append(page)
            if (size := size + len(page.content) + len(page.source)) >= shard_size:
                yield pages
                pages, size = [], 0
    if pages:
        yield pages


def folded(paragraphs: Sequence[str]) -> list[str]:
    """As they are compared: just the words, in one normal form and case, and without joiners."""
    text = _UNSEEN.sub("", "".join(f"{paragraph}\n" for paragraph in paragraphs))
    lines = _PUNCTUATION.sub(" ", unicodedata.normalize("NFC", text).lower()).split("\n")[:-1]
    return [" ".join(line.split()) for line in lines]


def _fingerprints(plain: Sequence[str]) -> Arrays:
    exact = b"".join(hashlib.blake2b(text.encode(), digest_size=8).digest() for text in plain)
    pairs = (list(map(" ".join, pairwise(["", *text.split(), ""]))) for text in plain)
    minhashes = np.array(RMinHash.digests_from_token_sets(pairs, BANDS * ROWS, 0), np.uint32)
    bands, sketches = summarise(minhashes.reshape(-1, BANDS * ROWS))
    return {"exact": as_chars(exact, np.uint64), "bands": bands, "sketches": sketches.ravel()}


def _extract(pages: Sequence[Page]) -> tuple[list[str], list[tuple[str, int]], Counter[str]]:
    """The paragraphs, each document's source and number of them, and what became of the pages."""
    paragraphs, documents, fates = [], [], Counter[str]()
    for page in pages:
        found = [] if page.markup == "other" else paragraphs_of(page)
        fates["broken" if found is None else "kept" if found else "without text"] += 1
        if found:
            paragraphs += found
            documents.append((page.source, len(found)))
    return paragraphs, documents, fates


def extract_pages(stripe: Stripe, shared: tuple[Store, int]) -> list[tuple[Extracted, bool]]:
    """Each shard's summary, and whether an earlier run had done it."""
    (store, shard_size), results = shared, []
    for block, pages in enumerate(_shards(stripe, shard_size)):
        if block % stripe.step != stripe.first:
            continue
        name, hasher = f"shards/{stripe.number:07}-{block:07}", hashlib.sha256()
        for source, markup, content in pages:
            hasher.update(repr((source, markup, len(content))).encode() + content)
        earlier = store.finished_group(name, hasher.hexdigest())
        if not (summary := earlier):
            paragraphs, documents, fates = _extract(pages)
            summary = Extracted(name, hasher.hexdigest(), len(paragraphs), dict(fates))._asdict()
            plain = folded(paragraphs)
            text = as_chars(
                json.dumps([paragraphs, plain, documents], ensure_ascii=False).encode(errors="replace")
            )
            store.write_group(name, {"text": text, **_fingerprints(plain)}, summary)
        results.append((Extracted(**summary), bool(earlier)))
    return results


def read_shard(store: Store, name: str) -> tuple[list[str], list[str], list[tuple[str, int]]]:
    """The paragraphs, the same folded, and the documents."""
    paragraphs, plain, documents = json.loads(to_text(store.read(f"{name}/text")))
    return paragraphs, plain, documents
