"""Tagged shards beside the gold labels of their tokens."""

from collections.abc import Iterator

import numpy as np

from kinlang.errors import KinlangError, NothingToScore
from kinlang.io.corpora.files import find_files
from kinlang.io.corpora.labelling import Labelling, read_labelling
from kinlang.io.corpora.options import Reading
from kinlang.io.corpora.passages import Passage, read_passage
from kinlang.io.files import Location
from kinlang.io.stores.store import Store
from kinlang.io.stores.tagged_corpus import TaggedCorpus, TaggedShard
from kinlang.io.stores.tagger import KIND as TAGGER
from kinlang.io.stores.tagger import load_tagger
from kinlang.jobs.engine.driver import Driver
from kinlang.jobs.reading import as_paths, plan_corpus
from kinlang.kernels.arrays import Bytes
from kinlang.kernels.text.strings import are_equal, to_list

Judged = Iterator[tuple[TaggedShard, Labelling]]


def beside_gold(store: Store, gold: Location | None, reading: Reading) -> Judged:
    """A tagger is run on the gold corpus. Without one, a tagged corpus has the labels that its input had."""
    if store.record["kind"] == TAGGER:
        if gold is None:
            raise NothingToScore(
                f"{store.name} is a tagger. Give a tagged corpus to score it on with --gold."
            )
        tagger = load_tagger(store)
        for passage in _passages(gold, reading):
            tagging = tagger.apply(passage.forms, passage.sentence_start)
            found = TaggedShard(tagger.tagset, tagger.suffixes, tagging, passage.sentence_start)
            yield found, _labels(passage.source, gold)
    elif gold is None:
        for found in TaggedCorpus(store):
            yield found, _labels(found.source, f"the input of {store.name}")
    else:
        yield from _align(
            (_labels(one.source, gold) for one in _passages(gold, reading)), TaggedCorpus(store)
        )


def _passages(gold: Location, reading: Reading) -> Iterator[Passage]:
    for task in plan_corpus(find_files(as_paths(gold)), reading, Driver(None, 1)):
        for shard in task.shards():
            yield read_passage(shard.pieces, reading.skip_invalid)


def _labels(source: Bytes | None, name: object) -> Labelling:
    if source is None:
        raise NothingToScore(
            f"{name} is raw text, with no labels to score against. Give a tagged corpus with --gold."
        )
    return read_labelling(source)[0]


def _align(gold: Iterator[Labelling], corpus: TaggedCorpus) -> Judged:
    """Token by token, wherever the shards of the two happen to end."""
    gold, name = (part for part in gold if len(part.tag)), corpus.store.name
    waiting = next(gold, None)
    for place in (place for place in corpus.places if place.summary.tokens):
        found, parts, done = corpus.read(place, with_source=False), [], 0
        ours = found.labelling
        while wanted := len(ours.tag) - done:
            if waiting is None:
                raise KinlangError(
                    f"the gold corpus ends after {place.first_token + done:,} tokens, and {name} goes on"
                )
            parts.append(part := waiting.cut(slice(wanted)))
            _check_forms(part, ours.cut(slice(done, done + len(part.tag))), place.first_token + done)
            done += len(part.tag)
            waiting = waiting.cut(slice(wanted, None)) if len(waiting.tag) > wanted else next(gold, None)
        yield found, Labelling.joined(parts)
    if waiting is not None:
        raise KinlangError(
            f"{name} ends after {corpus.total('tokens'):,} tokens, and the gold corpus goes on"
        )


def _check_forms(gold: Labelling, found: Labelling, before: int) -> None:
    if len(wrong := np.flatnonzero(~are_equal(gold.forms, found.forms))[:1]):
        (right,), (ours,) = (to_list(side.forms.take(wrong)) for side in (gold, found))
        raise KinlangError(
            f"token {before + wrong[0] + 1:,} is {right!r} in the gold corpus, but {ours!r} in the store. "
            "To score on the gold corpus's own tokens, evaluate the model instead of the tagged text."
        )
