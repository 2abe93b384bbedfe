"""A tagged corpus as a data frame with a row for each token."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from kinlang.io.files import Location
from kinlang.io.stores.store import Store
from kinlang.io.stores.tagged_corpus import ShardPlace, TaggedCorpus

if TYPE_CHECKING:
    import dask.dataframe as dd
    import pandas as pd


def open_corpus(store: Location) -> dd.DataFrame:
    """Open a tagged corpus lazily, with a partition for each shard."""
    return lazy_frame(TaggedCorpus(Store.open(store)))


def _empty_frame(corpus: TaggedCorpus) -> pd.DataFrame:
    import pandas as pd

    labels = [name for name in ("lemma", "upos", "xpos", "feats", "suffix") if name in corpus.tagset.columns]
    types = {
        "document": "string",
        "sentence": "int64",
        **dict.fromkeys(["form", *labels], "string"),
        "known": "bool",
    }
    return pd.DataFrame({name: pd.Series(dtype=dtype) for name, dtype in types.items()})


@dataclass(frozen=True)
class _Partitions:
    corpus: TaggedCorpus
    places: list[ShardPlace]

    def __call__(self, number: int) -> pd.DataFrame:
        place = self.places[number]
        frame = self.corpus.read(place, with_source=False).to_frame()
        return frame.set_axis(range(place.first_token, place.first_token + len(frame)))


def lazy_frame(corpus: TaggedCorpus) -> dd.DataFrame:
    """The index is the token's number in the corpus."""
    import dask.dataframe as dd

    places = [place for place in corpus.places if place.summary.tokens]
    if not places:
        return dd.from_pandas(_empty_frame(corpus))
    divisions = [*(place.first_token for place in places), corpus.total("tokens") - 1]
    read = _Partitions(corpus, places)
    return dd.from_map(
        read, range(len(places)), meta=_empty_frame(corpus), divisions=divisions, label="read-tagged"
    )


def whole_frame(corpus: TaggedCorpus) -> pd.DataFrame:
    import pandas as pd

    frames = (corpus.read(place, with_source=False).to_frame() for place in corpus.places)
    return pd.concat([_empty_frame(corpus), *frames], ignore_index=True)
