"""Score a tagger, or a tagged corpus, against gold labels."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from kinlang.errors import NothingToScore
from kinlang.io.corpora.labelling import Labelling
from kinlang.io.corpora.options import Reading
from kinlang.io.files import Location
from kinlang.io.stores.store import Store
from kinlang.io.stores.tagged_corpus import TaggedShard
from kinlang.io.stores.tagger import read_tagset
from kinlang.jobs.tagging.evidence import STRAY, shares_filled
from kinlang.jobs.tagging.gold import beside_gold
from kinlang.kernels.text.cells import starts_with
from kinlang.kernels.text.strings import are_equal
from kinlang.taggers.labels import EMPTY, TAG_COLUMNS, Entry, Tag, numbered

CONFUSIONS = 10

# How many tokens have each (gold entry, found entry, known). Lemmas and suffixes are reduced to
# whether they agree, so the table does not grow with the vocabulary.
Outcomes = Counter[tuple[Entry, Entry, bool]]


def score_tags(store: Store, gold: Location | None, reading: Reading) -> dict[str, Any]:
    outcomes = Outcomes()
    for shard, right in beside_gold(store, gold, reading):
        outcomes.update(compare(shard, right))
    return scores_of(outcomes, read_tagset(store).columns)


def compare(shard: TaggedShard, gold: Labelling) -> Outcomes:
    found = shard.labelling
    # The suffixes of both sides are numbered alike, and EMPTY is 0.
    of_gold, of_found = np.split(numbered([EMPTY, *gold.suffixes, *found.suffixes])[1:], [len(gold.suffixes)])
    flags = [
        (gold.lemmas.end - gold.lemmas.start > 1) | ~starts_with(gold.lemmas, EMPTY),
        are_equal(gold.lemmas, found.lemmas),
        of_gold[gold.suffix] > 0,
        of_gold[gold.suffix] == of_found[found.suffix],
        shard.tagging.known[shard.tagging.tokens],
    ]
    shape = (max(len(gold.tags), 1), len(found.tags), *[2] * len(flags))
    keys, counts = np.unique(np.ravel_multi_index((gold.tag, found.tag, *flags), shape), return_counts=True)
    outcomes = Outcomes()
    for row, count in zip(np.transpose(np.unravel_index(keys, shape)).tolist(), counts.tolist(), strict=True):
        right, ours, has_lemma, same_lemma, has_suffix, same_suffix, known = row
        expected = Entry(
            "", gold.tags[right], "given" if has_lemma else EMPTY, "given" if has_suffix else EMPTY
        )
        labels = expected.lemma if same_lemma else "other", expected.suffix if same_suffix else "other"
        outcomes[expected, Entry("", found.tags[ours], *labels), bool(known)] += count
    return outcomes


def measures_for(outcomes: Outcomes, learned: Sequence[str]) -> dict[str, Callable[[Entry], object]]:
    """What to compare: the columns that the model and the gold corpus both fill, and their fields."""
    gold = Counter[Entry]()
    for (entry, _, _), count in outcomes.items():
        gold[entry] += count
    shares = shares_filled(gold) if gold else {}
    columns = [name for name in learned if shares.get(name, 0) >= STRAY]
    if not {"upos", "xpos"} & set(columns):
        raise NothingToScore(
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


def count_pairs(outcomes: Outcomes, measure: Callable[[Entry], Any]) -> list[tuple[str, str, int]]:
    """(gold, found, tokens), the commonest first."""
    pairs = Counter[tuple[str, str]]()
    for (gold, found, _), count in outcomes.items():
        pairs[measure(gold), measure(found)] += count
    return sorted(((*pair, count) for pair, count in pairs.items()), key=lambda item: (-item[2], item))


def scores_of(outcomes: Outcomes, learned: Sequence[str]) -> dict[str, Any]:
    measures = measures_for(outcomes, learned)
    right = defaultdict[str, Counter[str]](Counter)
    for (gold, found, known), count in outcomes.items():
        agreed = dict.fromkeys(
            ["tokens", *(name for name, pick in measures.items() if pick(gold) == pick(found))], count
        )
        right["all"].update(agreed)
        right["known" if known else "unknown"].update(agreed)

    def accuracies(group: str) -> dict[str, float | None]:
        tokens = right[group]["tokens"]
        return {"tokens": tokens} | {
            name: right[group][name] / tokens if tokens else None for name in measures
        }

    pairs = count_pairs(outcomes, measures["main"])
    listed = [{"gold": gold, "found": found, "count": count} for gold, found, count in pairs if gold != found]
    return {
        **accuracies("all"),
        "known": accuracies("known"),
        "unknown": accuracies("unknown"),
        "confusions": listed[:CONFUSIONS],
    }
