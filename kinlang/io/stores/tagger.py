"""A tagger's store."""

import hashlib
from dataclasses import fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kinlang.io.files import Location
from kinlang.io.stores.store import Job, Store
from kinlang.taggers.crf import Crf
from kinlang.taggers.labels import Tag, Tagset
from kinlang.taggers.lemmatiser import Rules
from kinlang.taggers.lexicon import Lexicon
from kinlang.taggers.tagger import Tagger
from kinlang.taggers.tnt import Tnt

KIND = "tagger"
SEQUENCE_MODELS: dict[str, type[Crf] | type[Tnt]] = {"crf": Crf, "tnt": Tnt}


def _array_names(part: Any) -> list[str]:
    return [field.name for field in fields(part) if field.init]


def _method(tagger: Tagger) -> str:
    return next(name for name, model in SEQUENCE_MODELS.items() if isinstance(tagger.sequence, model))


def _arrays(tagger: Tagger) -> dict[str, NDArray[Any]]:
    parts = {"lexicon": tagger.lexicon, _method(tagger): tagger.sequence, **tagger.rules}
    return {
        f"{group}/{name}": getattr(part, name) for group, part in parts.items() for name in _array_names(part)
    }


def model_digest(tagger: Tagger) -> str:
    hasher = hashlib.sha256(repr(tagger.tagset).encode())
    for array in _arrays(tagger).values():
        hasher.update(np.ascontiguousarray(array).data)
    return hasher.hexdigest()


def describe_tagset(tagset: Tagset) -> dict[str, Any]:
    return {"tags": tagset.tags, "columns": tagset.columns}


def read_tagset(store: Store) -> Tagset:
    return Tagset([Tag(*tag) for tag in store.record["tags"]], store.record["columns"])


def save_tagger(store: Store, tagger: Tagger) -> None:
    store.write(_arrays(tagger))
    store.drop_checkpoints()
    store.finish(
        method=_method(tagger),
        rules=list(tagger.rules),
        digest=model_digest(tagger),
        **describe_tagset(tagger.tagset),
    )


def store_tagger(tagger: Tagger, job: Job, output: Location | None, overwrite: bool) -> Tagger:
    if output is not None:
        with Store.claim(output, job, overwrite) as store:
            if not store.complete:
                save_tagger(store, tagger)
    return tagger


def load_tagger(store: Store) -> Tagger:
    def read(group: str, part: Any) -> Any:
        return part(*(store.read(f"{group}/{name}") for name in _array_names(part)))

    record = store.expect(KIND).record
    sequence = read(record["method"], SEQUENCE_MODELS[record["method"]])
    return Tagger(
        read_tagset(store),
        read("lexicon", Lexicon),
        sequence,
        {name: read(name, Rules) for name in record["rules"]},
    )
