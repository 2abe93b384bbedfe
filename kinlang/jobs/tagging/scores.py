"""Score a tagger, or a tagged corpus, against gold labels."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np

from kinlang.errors import KinlangError
from kinlang.io.corpora.files import find_files
from kinlang.io.corpora.options import Reading
from kinlang.io.corpora.passages import Passage, read_labels, read_passage
from kinlang.io.files import Location
from kinlang.io.store import Store
from kinlang.io.tagged_corpus import TaggedCorpus, TaggedShard
from kinlang.io.tagger_store import KIND as TAGGER
from kinlang.io.tagger_store import load_tagger, read_tagset
from kinlang.jobs.driver import Driver
from kinlang.jobs.tagging.corpus import as_paths, plan_corpus
from kinlang.jobs.tagging.evidence import STRAY, shares_filled
from kinlang.kernels.arrays import Bytes
from kinlang.taggers.labels import EMPTY, TAG_COLUMNS, Entry, Sample, Tag

CONFUSIONS = 10

# How many tokens have each (gold entry, found entry, known). Lemmas and suffixes are reduced to
# whether they agree, so the table does not grow with the vocabulary.
Outcomes = Counter[tuple[Entry, Entry, bool]]


def score_tags(store: Store, gold: Location | None, reading: Reading) -> dict[str, Any]:
    outcomes = Outcomes()
    if store.record["kind"] == TAGGER:
        if gold is None:
            raise KinlangError(f"{store.name} is a tagger. Give a tagged corpus to score it on with --gold.")
        tagger = load_tagger(store)
        for passage in _passages(gold, reading):
            tagging = tagger.apply(passage.forms, passage.sentence_start)
            found = TaggedShard(tagger.tagset, tagger.suffixes, tagging, passage.sentence_start)
            _compare(_labels(passage.source, gold), found.sample(), found, outcomes)
    elif gold is None:
        for found in TaggedCorpus(store):
            _compare(_labels(found.source, f"the input of {store.name}"), found.sample(), found, outcomes)
    else:
        _align(
            (_labels(passage.source, gold) for passage in _passages(gold, reading)),
            TaggedCorpus(store),
            outcomes,
        )
    return _scores(outcomes, read_tagset(store).columns)


def _passages(gold: Location, reading: Reading) -> Iterator[Passage]:
    for task in plan_corpus(find_files(as_paths(gold)), reading, Driver(None, 1)):
        for shard in task.shards():
            yield read_passage(shard.pieces, reading.skip_invalid)


def _labels(source: Bytes | None, name: object) -> Sample:
    if source is None:
        raise KinlangError(
            f"{name} is raw text, with no labels to score against. Give a tagged corpus with --gold."
        )
    return read_labels(source)


def _align(gold: Iterator[Sample], corpus: TaggedCorpus, outcomes: Outcomes) -> None:
    """Compare token by token, wherever the shards of the two happen to end."""
    gold = (sample for sample in gold if len(sample.tokens))
    expected = next(gold, None)
    for found in corpus:
        left = found.sample()
        while len(left.tokens):
            if expected is None:
                raise KinlangError(
                    f"the gold corpus ends after {outcomes.total():,} tokens, and {corpus.store.name} goes on"
                )
            size = min(len(left.tokens), len(expected.tokens))
            _compare(_cut(expected, slice(size)), _cut(left, slice(size)), found, outcomes)
            left, expected = _cut(left, slice(size, None)), _cut(expected, slice(size, None))
            expected = expected if len(expected.tokens) else next(gold, None)
    if expected is not None:
        raise KinlangError(
            f"{corpus.store.name} ends after {outcomes.total():,} tokens, and the gold corpus goes on"
        )


def _cut(sample: Sample, tokens: slice) -> Sample:
    return Sample(sample.entries, sample.tokens[tokens], sample.sentence_start[:0])


def _compare(gold: Sample, found: Sample, shard: TaggedShard, outcomes: Outcomes) -> None:
    before, known = outcomes.total(), shard.tagging.known.tolist()
    pairs, firsts, counts = np.unique(
        gold.tokens.astype(np.int64) << 32 | found.tokens, return_index=True, return_counts=True
    )
    order = firsts.argsort()
    for pair, first, count in zip(*(array[order].tolist() for array in (pairs, firsts, counts)), strict=True):
        right, ours = gold.entries[pair >> 32], found.entries[pair & 0xFFFFFFFF]
        if right.form != ours.form:
            raise KinlangError(
                f"token {before + first + 1:,} is {right.form!r} in the gold corpus, "
                f"but {ours.form!r} in the store. "
                "To score on the gold corpus's own tokens, evaluate the model instead of the tagged text."
            )
        lemma, suffix = (EMPTY if label == EMPTY else "given" for label in (right.lemma, right.suffix))
        reduced = Entry(
            "",
            ours.tag,
            lemma if ours.lemma == right.lemma else "other",
            suffix if ours.suffix == right.suffix else "other",
        )
        outcomes[Entry("", right.tag, lemma, suffix), reduced, known[pair & 0xFFFFFFFF]] += count


def _measures(outcomes: Outcomes, learned: Sequence[str]) -> dict[str, Callable[[Entry], object]]:
    """What to compare: the columns that the model and the gold corpus both fill, and their fields."""
    gold = Counter[Entry]()
    for (entry, _, _), count in outcomes.items():
        gold[entry] += count
    shares = shares_filled(gold) if gold else {}
    columns = [name for name in learned if shares.get(name, 0) >= STRAY]
    if not {"upos", "xpos"} & set(columns):
        raise KinlangError(
            f"the gold corpus has no tags in the model's columns ({', '.join(learned)}). "
            "Give one that has with --gold."
        )
    narrow, fields = (
        cache(lambda tag: Tag.keeping(tag, columns)),
        cache(lambda tag: Tag.keeping(tag, columns).fields),
    )
    measures: dict[str, Any] = {
        "main": lambda entry: narrow(entry.tag).main,
        "full": lambda entry: narrow(entry.tag),
    }
    for name in columns:
        measures[name] = lambda entry, name=name: getattr(entry.tag if name in TAG_COLUMNS else entry, name)
    for name in dict.fromkeys(name for entry, _ in gold.most_common() for name in fields(entry.tag)):
        measures.setdefault(name, lambda entry, name=name: fields(entry.tag).get(name))
    return measures


def _scores(outcomes: Outcomes, learned: Sequence[str]) -> dict[str, Any]:
    measures, confusions = _measures(outcomes, learned), Counter[tuple[Any, Any]]()
    right = defaultdict[str, Counter[str]](Counter)
    for (gold, found, known), count in outcomes.items():
        agreed = dict.fromkeys(
            ["tokens", *(name for name, pick in measures.items() if pick(gold) == pick(found))], count
        )
        right["all"].update(agreed)
        right["known" if known else "unknown"].update(agreed)
        if "main" not in agreed:
            confusions[measures["main"](gold), measures["main"](found)] += count

    def accuracies(group: str) -> dict[str, float | None]:
        tokens = right[group]["tokens"]
        return {"tokens": tokens} | {
            name: right[group][name] / tokens if tokens else None for name in measures
        }

    commonest = sorted(confusions.items(), key=lambda item: (-item[1], item[0]))[:CONFUSIONS]
    listed = [{"gold": gold, "found": found, "count": count} for (gold, found), count in commonest]
    return {
        **accuracies("all"),
        "known": accuracies("known"),
        "unknown": accuracies("unknown"),
        "confusions": listed,
    }
