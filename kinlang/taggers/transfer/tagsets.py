"""Bring the source's tags into line with those of a lexicon or corpus of the target."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from kinlang.errors import KinlangError, some_of
from kinlang.taggers.labels import Tag
from kinlang.taggers.tnt import NGrams, with_lower_orders

LEAST_SHARED = 0.75  # of the target's words must have a main tag that the source knows
AGREEMENT = 4.0  # Each field that two tags share makes one this many times as likely to stand for the other.


def check_fit(source: Iterable[Tag], target: Mapping[Tag, int], name: str) -> None:
    known, foreign = {tag.main for tag in source}, Counter[str]()
    for tag, count in target.items():
        if tag.main not in known:
            foreign[tag.main] += count
    if (share := foreign.total() / sum(target.values())) > 1 - LEAST_SHARED:
        raise KinlangError(
            f"the tag sets do not fit: {share:.0%} of the words in {name} have a main tag that the source "
            f"corpus lacks ({some_of([main for main, _ in foreign.most_common()], 6)}). The source has "
            f"{some_of(sorted(known), 12)}. Convert one of the two to the other's tags, or leave {name} out."
        )


class Counterparts:
    """For each source tag, the target's tags of the same main tag, weighted by frequency and likeness."""

    def __init__(self, target: Mapping[Tag, int], columns: Sequence[str]) -> None:
        self._columns, self._likeliest = columns, dict[Tag, Tag]()
        self._is_compound = any(len(tag.compound) > 1 for tag in target)
        self._by_main: dict[str, list[tuple[Tag, set[tuple[str, str]], int]]] = {}
        for tag, count in sorted(target.items()):
            self._by_main.setdefault(tag.main, []).append((tag, set(tag.fields.items()), count))

    def weights(self, tag: Tag) -> dict[Tag, float]:
        if tag.main not in self._by_main:
            own = tag if self._is_compound else tag._replace(xpos=tag.compound[0])
            return {own.keeping(self._columns): 1}
        fields = set(tag.fields.items())
        return {
            other: count * AGREEMENT ** len(fields & theirs)
            for other, theirs, count in self._by_main[tag.main]
        }

    def likeliest(self, tag: Tag) -> Tag:
        if tag not in self._likeliest:
            weights = self.weights(tag)
            self._likeliest[tag] = max(weights, key=weights.__getitem__)
        return self._likeliest[tag]

    def redraw(self, ngrams: NGrams) -> NGrams:
        """The n-grams with a counterpart drawn for each tag, so that each target tag gets its share."""
        trigrams = sorted(((states, count) for states, count in ngrams.items() if len(states) == 3), key=repr)
        states = list(dict.fromkeys(state for trigram, _ in trigrams for state in trigram))
        number = {state: at for at, state in enumerate(states)}
        rows = np.array([[number[state] for state in trigram] for trigram, _ in trigrams], np.int32)
        given = np.repeat(rows, [count for _, count in trigrams], axis=0).ravel()
        places = np.split(np.argsort(given, kind="stable"), np.bincount(given).cumsum()[:-1])
        drawn, results, random = np.zeros_like(given), {None: 0}, np.random.RandomState(0)
        for state, where in zip(states, places, strict=True):
            if state is not None:
                weights = self.weights(state[0])
                options = [results.setdefault((tag, state[1]), len(results)) for tag in weights]  # type: ignore[arg-type]
                shares = np.array(list(weights.values()))
                drawn[where] = random.choice(options, len(where), p=shares / shares.sum())
        return with_lower_orders(list(results), drawn.reshape(-1, 3))
