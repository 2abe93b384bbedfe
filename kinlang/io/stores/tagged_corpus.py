"""A tagged corpus's store: a group for each shard, written by the task that tagged it."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from kinlang.errors import KinlangError, some_of
from kinlang.io.corpora.documents import name_in
from kinlang.io.corpora.labelling import Labelling
from kinlang.io.corpora.passages import Passage
from kinlang.io.stores.store import Store
from kinlang.io.stores.tagger import describe_tagset, read_tagset
from kinlang.kernels.arrays import Bytes, Flags, Ints
from kinlang.kernels.text.strings import as_chars, from_list, split_lines, to_list, to_text
from kinlang.taggers.labels import EMPTY, TAG_COLUMNS, Tagset
from kinlang.taggers.tagger import Tagger, Tagging

if TYPE_CHECKING:
    import pandas as pd

KIND = "tagged corpus"


class ShardSummary(NamedTuple):
    name: str
    digest: str  # of its text and the model
    tokens: int
    unknown_tokens: int
    sentences: int
    skipped_bytes: int
    last_document: str | None
    arrays: list[str]


@dataclass(frozen=True)
class TaggedShard:
    tagset: Tagset
    suffixes: Sequence[str]
    tagging: Tagging
    sentence_start: Ints
    documents: Sequence[tuple[int, str]] = ()
    space_after: Flags | None = None
    source: Bytes | None = None
    first_sentence: int = 0
    open_document: str = ""  # the one that an earlier shard began

    def entry_columns(self) -> dict[str, Any]:
        """Each entry's form, and its value in the columns that the model fills."""
        tagging = self.tagging
        texts = {"form": tagging.forms, "lemma": tagging.lemmas}
        columns = {
            name: np.array(to_list(split_lines(text)), object)
            for name, text in texts.items()
            if text is not None
        }
        for name in TAG_COLUMNS:
            if name in self.tagset.columns:
                columns[name] = np.array([getattr(tag, name) for tag in self.tagset.tags], object)[
                    tagging.tag
                ]
        if tagging.suffix is not None:
            columns["suffix"] = np.array([*self.suffixes, EMPTY], object)[tagging.suffix]
        return columns

    @cached_property
    def labelling(self) -> Labelling:
        tagging, tokens = self.tagging, self.tagging.tokens
        none = np.full(len(tokens), -1, np.int32)
        return Labelling(
            split_lines(tagging.forms).take(tokens),
            from_list([EMPTY]).take(none)
            if tagging.lemmas is None
            else split_lines(tagging.lemmas).take(tokens),
            tagging.tag[tokens],
            none if tagging.suffix is None else tagging.suffix[tokens],
            self.tagset.tags,
            [*self.suffixes, EMPTY],
        )

    def to_frame(self) -> pd.DataFrame:
        """A row for each token."""
        import pandas as pd

        tokens, lengths = self.tagging.tokens, np.diff(self.sentence_start)
        sentence = np.repeat(np.arange(len(lengths)), lengths)
        names = pd.array(
            [name_in(text) for text in (self.open_document, *(text for _, text in self.documents))], "string"
        )
        document = np.searchsorted([first for first, _ in self.documents], sentence, side="right")
        labels = {
            name: pd.array(values, "string").take(tokens) for name, values in self.entry_columns().items()
        }
        places = {"document": names.take(document), "sentence": sentence + self.first_sentence}
        return pd.DataFrame(places | labels | {"known": self.tagging.known[tokens]})


def finished_shard(store: Store, name: str, digest: str) -> ShardSummary | None:
    """The summary of a shard that was already written from the same text and model."""
    written = store.finished_group(f"shards/{name}", digest)
    return ShardSummary(**written) if written else None


def write_shard(store: Store, name: str, digest: str, passage: Passage, tagging: Tagging) -> ShardSummary:
    """Write a shard's arrays, and last its summary, which marks it as done."""
    optional = {
        "lemmas": tagging.lemmas,
        "suffix": tagging.suffix,
        "space_after": passage.space_after,
        "source": passage.source,
        "documents": as_chars(json.dumps(passage.documents).encode()) if passage.documents else None,
    }
    arrays = {
        "tokens": tagging.tokens,
        "sentence_start": passage.sentence_start,
        "forms": tagging.forms,
        "tag": tagging.tag,
        "known": tagging.known,
        **{path: array for path, array in optional.items() if array is not None},
    }
    summary = ShardSummary(
        name=name,
        digest=digest,
        tokens=len(tagging.tokens),
        unknown_tokens=len(tagging.tokens) - int(np.count_nonzero(tagging.known[tagging.tokens])),
        sentences=len(passage.sentence_start) - 1,
        skipped_bytes=passage.skipped_bytes,
        last_document=passage.documents[-1][1] if passage.documents else None,
        arrays=list(arrays),
    )
    store.write_group(f"shards/{name}", arrays, summary._asdict())
    return summary


def finish_corpus(store: Store, tagger: Tagger, summaries: Sequence[ShardSummary]) -> None:
    """Check that every shard is in the store, drop those of earlier text, and mark it complete."""
    wanted, present = {summary.name for summary in summaries}, store.children("shards")
    if missing := sorted(wanted - present):
        raise KinlangError(
            f"{store.name} lacks the shards {some_of(missing, 3)}, which workers say they wrote. "
            "The store must be at a path or URL that all the workers share."
        )
    store.delete(*(f"shards/{name}" for name in present - wanted))
    shards = [summary._asdict() for summary in summaries]
    store.finish(shards=shards, suffixes=tagger.suffixes, **describe_tagset(tagger.tagset))


class ShardPlace(NamedTuple):
    summary: ShardSummary
    first_token: int
    first_sentence: int
    open_document: str


class TaggedCorpus:
    def __init__(self, store: Store) -> None:
        record = store.expect(KIND).record
        self.store, self.tagset, self.suffixes = store, read_tagset(store), record["suffixes"]
        self.places, tokens, sentences, document = [], 0, 0, ""
        for summary in (ShardSummary(**shard) for shard in record["shards"]):
            self.places.append(ShardPlace(summary, tokens, sentences, document))
            tokens, sentences = tokens + summary.tokens, sentences + summary.sentences
            document = document if summary.last_document is None else summary.last_document

    def total(self, count: str) -> int:
        return sum(getattr(place.summary, count) for place in self.places)

    def read(self, place: ShardPlace, with_source: bool = True) -> TaggedShard:
        names = (name for name in place.summary.arrays if with_source or name != "source")
        arrays = {name: self.store.read(f"shards/{place.summary.name}/{name}") for name in names}
        tagging = Tagging(
            arrays["tokens"],
            arrays["forms"],
            arrays["tag"],
            arrays["known"],
            arrays.get("lemmas"),
            arrays.get("suffix"),
        )
        documents = json.loads(to_text(arrays["documents"])) if "documents" in arrays else []
        return TaggedShard(
            self.tagset,
            self.suffixes,
            tagging,
            arrays["sentence_start"],
            [(first, attributes) for first, attributes in documents],
            arrays.get("space_after"),
            arrays.get("source"),
            place.first_sentence,
            place.open_document,
        )

    def __iter__(self) -> Iterator[TaggedShard]:
        return map(self.read, self.places)
