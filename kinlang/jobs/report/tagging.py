"""A tagged corpus or a tagger as its report shows it. One pass, in constant memory."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from kinlang.errors import KinlangError, NothingToScore
from kinlang.io.corpora.labelling import Labelling
from kinlang.io.corpora.options import Reading
from kinlang.io.files import Location
from kinlang.io.stores.store import Store
from kinlang.io.stores.tagged_corpus import KIND as CORPUS
from kinlang.io.stores.tagged_corpus import TaggedCorpus, TaggedShard
from kinlang.io.stores.tagger import KIND as TAGGER
from kinlang.io.stores.tagger import load_tagger, read_tagset
from kinlang.jobs.tagging.gold import beside_gold
from kinlang.jobs.tagging.scores import Outcomes, compare, count_pairs, measures_for, scores_of
from kinlang.kernels.arrays import Flags, Ints, Longs
from kinlang.kernels.text.strings import Strings, split_lines, to_list
from kinlang.taggers.labels import EMPTY, Entry, Tag

EXAMPLES, CANDIDATES = 5, 12  # words shown for a tag, and kept for it from each shard
MOST_SENTENCES, MOST_WORDS_SHOWN, LONGEST_FORM_SHOWN = 400, 80, 60


def describe_tagging(store: Store, gold: Location | None, reading: Reading) -> dict[str, Any]:
    if store.record["kind"] not in (CORPUS, TAGGER):
        raise KinlangError(f"{store.name} is part of another store. Report on that one.")
    tagset, is_tagger = read_tagset(store), store.record["kind"] == TAGGER
    counts, sample, outcomes = _TagCounts(tagset.tags), _Sample(), Outcomes()
    if is_unused := is_tagger and gold is None:
        lexicon = load_tagger(store).lexicon
        known = np.ones(len(lexicon.tag), np.bool_)
        counts.add(split_lines(lexicon.forms).take(lexicon.word), lexicon.tag, known, lexicon.count)
    for shard, right in () if is_unused else _shards(store, gold, reading):
        tagging = shard.tagging
        uses = np.bincount(tagging.tokens, minlength=len(tagging.tag))
        counts.add(split_lines(tagging.forms), tagging.tag, tagging.known, uses)
        sample.add(shard, right)
        outcomes.update(compare(shard, right) if right else {})
    try:
        main = measures_for(outcomes, tagset.columns)["main"]
    except NothingToScore:
        if gold is not None:
            raise
        main = None
    return {
        "origin": "a tagger" + " on the gold corpus" * (not is_unused) if is_tagger else "a tagged corpus",
        "columns": tagset.columns,
        "sentenceCount": None if is_unused else sample.seen,
        "tags": counts.by(lambda tag: tag.main),
        "fullTags": counts.by(_full_name),
        "sentences": sample.sentences(main),
        "scores": main and scores_of(outcomes, tagset.columns),
        "outcomes": main and count_pairs(outcomes, main),
    }


def _shards(
    store: Store, gold: Location | None, reading: Reading
) -> Iterator[tuple[TaggedShard, Labelling | None]]:
    if gold is None:
        corpus = TaggedCorpus(store)
        if not all("source" in place.summary.arrays for place in corpus.places):
            return ((corpus.read(place, with_source=False), None) for place in corpus.places)
    return beside_gold(store, gold, reading)


def _full_name(tag: Tag) -> str:
    return " ".join(column for column in tag if column != EMPTY)


def _shown(forms: Strings) -> list[str]:
    return [form[:LONGEST_FORM_SHOWN] + "…" * (len(form) > LONGEST_FORM_SHOWN) for form in to_list(forms)]


class _TagCounts:
    """Tokens by tag, unknown and known. The words kept are common ones, and not surely the commonest."""

    def __init__(self, tags: Sequence[Tag]) -> None:
        self._tags, self._tokens = tags, np.zeros(2 * len(tags), np.int64)
        self._words = defaultdict[int, Counter[str]](Counter)

    def add(self, forms: Strings, tag: Ints, known: Flags, uses: Longs) -> None:
        group = 2 * tag + known
        self._tokens += np.bincount(group, uses, len(self._tokens)).astype(np.int64)
        order = np.argsort(group.astype(np.int64) << 40 | uses.max(initial=0) - uses, kind="stable")
        rank = np.arange(len(order)) - np.searchsorted(group[order], group[order])
        best = order[rank < CANDIDATES]
        for key, form, count in zip(
            group[best].tolist(), _shown(forms.take(best)), uses[best].tolist(), strict=True
        ):
            self._words[key][form] += count
        for key, words in self._words.items():
            if len(words) > 4 * CANDIDATES:
                self._words[key] = Counter(dict(words.most_common(2 * CANDIDATES)))

    def by(self, name_of: Callable[[Tag], str]) -> list[dict[str, Any]]:
        members = defaultdict(list)
        for number, tag in enumerate(self._tags):
            members[name_of(tag)].append(2 * number)
        rows: list[dict[str, Any]] = []
        for name, unknown in members.items():
            both = [*unknown, *(key + 1 for key in unknown)]
            rows.append(
                {
                    "name": name,
                    "count": int(self._tokens[both].sum()),
                    "unknown": int(self._tokens[unknown].sum()),
                    "words": self._examples(both),
                    "unknownWords": self._examples(unknown),
                }
            )
        return sorted((row for row in rows if row["count"]), key=lambda row: -row["count"])

    def _examples(self, keys: Sequence[int]) -> list[str]:
        words = Counter[str]()
        for key in keys:
            words.update(self._words.get(key, {}))
        return [form for form, _ in words.most_common(EXAMPLES)]


class _Sample:
    """Every `step`th sentence. The step doubles whenever there would be too many."""

    def __init__(self) -> None:
        self.seen, self._step = 0, 1
        self._kept: dict[int, tuple[int, list[tuple[Entry, bool, Tag | None]]]] = {}

    def add(self, shard: TaggedShard, gold: Labelling | None) -> None:
        first, found, bounds = self.seen, shard.labelling, shard.sentence_start
        self.seen += len(bounds) - 1
        while self.seen > MOST_SENTENCES * self._step:
            self._step *= 2
        self._kept = {number: kept for number, kept in self._kept.items() if number % self._step == 0}
        for at in range(-first % self._step, len(bounds) - 1, self._step):
            tokens = slice(bounds[at], min(bounds[at + 1], bounds[at] + MOST_WORDS_SHOWN))
            own = found.cut(tokens)
            tags, suffixes = (own.tags[tag] for tag in own.tag), (own.suffixes[one] for one in own.suffix)
            entries = list(map(Entry, _shown(own.forms), tags, _shown(own.lemmas), suffixes))
            right = [gold.tags[tag] for tag in gold.tag[tokens]] if gold else [None] * len(entries)
            known = shard.tagging.known[shard.tagging.tokens[tokens]].tolist()
            self._kept[first + at] = (
                int(bounds[at + 1] - bounds[at]),
                list(zip(entries, known, right, strict=True)),
            )

    def sentences(self, main: Callable[[Entry], object] | None) -> list[dict[str, Any]]:
        """`main` gives the part of an entry that is compared with the gold one, if there is any."""

        def describe(entry: Entry, known: bool, gold: Tag | None) -> dict[str, Any]:
            named = zip(("tag", "lemma", "suffix"), (_full_name(entry.tag), *entry[2:]), strict=True)
            right = main(Entry("", gold)) if main and gold else None
            return {
                "form": entry.form,
                "tag": main(entry) if main else entry.tag.main,
                "details": "\n".join(f"{name}: {value}" for name, value in named if value != EMPTY),
                "known": known,
                "gold": right if main and right != main(entry) else None,
            }

        return [
            {"number": number, "length": length, "words": [describe(*word) for word in words]}
            for number, (length, words) in self._kept.items()
        ]
