"""Score a cognate run against expert judgments."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kinlang.errors import KinlangError, NothingToScore, raise_problems
from kinlang.io.files import Location
from kinlang.io.stores.cognate_run import CognateRun
from kinlang.io.stores.store import Store
from kinlang.io.wordlists.reading import read_wordlist
from kinlang.io.wordlists.wordlist import WordList, number_sets
from kinlang.kernels.arrays import Longs
from kinlang.kernels.cluster_scores import score_partition

if TYPE_CHECKING:
    import pandas as pd


JOINS = [
    ("concept", "doculect", "segments", "id"),
    ("concept", "doculect", "segments"),
    ("concept", "doculect", "id"),
    ("concept", "segments", "id"),
]


class Gold(NamedTuple):
    rows: Longs  # of the run
    sets: Longs  # numbered from 0, with no number unused
    names: NDArray[np.object_]  # of those sets, as the expert has them

    def score(self, found: Longs) -> dict[str, float]:
        numbered = np.unique(found[self.rows], return_inverse=True)[1]
        return score_partition(self.sets, numbered) | {"words": len(self.rows)}


def read_gold(
    run: CognateRun, gold: Location | pd.DataFrame | None, columns: Mapping[str, str] | None
) -> Gold:
    """Words that the expert has not judged are left out, and so are those whose sets --known gave."""
    store = run.store
    if gold is None:
        if columns:
            raise KinlangError("--column names the columns of --gold, which was not given")
        names = store.read("words/expert_set")
        sets = number_sets(store.read("words/concept").tolist(), names.tolist())
        rows = np.flatnonzero(sets >= 0)
    else:
        wordlist = read_wordlist(gold, columns)
        if "selected_from" in store.record:
            doculects, concepts = (set(store.read(f"words/{name}")) for name in ("doculect", "concept"))
            cells = zip(wordlist.doculects, wordlist.concepts, strict=True)
            wordlist = wordlist.keeping([one in doculects and concept in concepts for one, concept in cells])
        sets, names = (
            number_sets(wordlist.concepts, wordlist.expert_sets),
            np.array(wordlist.expert_sets, object),
        )
        rows = np.array(_rows_in_run(store, wordlist, np.flatnonzero(sets >= 0).tolist()), np.int64)
    if not len(rows):
        raise NothingToScore(
            f"{store.name if gold is None else wordlist.source} has no expert sets to score against. "
            "Give a word list with a COGID column as --gold, or name its column with --column expert=NAME."
        )
    given = run.given_sets()
    is_hidden = np.ones(len(rows), np.bool_) if given is None else np.array(given, object)[rows] == ""
    if not is_hidden.any():
        raise NothingToScore(
            f"--known gave {store.name} the set of every judged word, so none is left to score"
        )
    scored = np.flatnonzero(sets >= 0)[is_hidden]
    return Gold(rows[is_hidden], np.unique(sets[scored], return_inverse=True)[1], names[scored])


def _rows_in_run(run: Store, gold: WordList, judged: Sequence[int]) -> list[int]:
    """Join in the first of the ways that lose the fewest words. An ID alone may have been renumbered."""
    theirs = {"id": gold.ids, "doculect": gold.doculects, "concept": gold.concepts, "segments": gold.segments}
    ours = {name: run.read(f"words/{name}").tolist() for name in theirs}
    joins, has_ids = [], all(ours["id"]) and all(gold.ids)
    for names in (names for names in JOINS if has_ids or "id" not in names):
        wanted, offered = (
            _counted(zip(*map(side.__getitem__, names), strict=True)) for side in (theirs, ours)
        )
        row_of = {key: row for row, key in enumerate(offered)}
        joins.append([row_of.get(wanted[row], -1) for row in judged])
        if -1 not in joins[-1]:
            return joins[-1]
    rows = min(joins, key=lambda found: found.count(-1))
    if max(rows) < 0:
        raise KinlangError(f"{gold.source} has none of the words of {run.name}")
    lost = [gold.lines[row] for row, found in zip(judged, rows, strict=True) if found < 0]
    raise_problems(
        gold.source, [(line, f"{run.name} has no word with this ID, or this form") for line in lost]
    )
    return rows


def _counted(keys: Iterable[Hashable]) -> list[tuple[Hashable, int]]:
    """Tell repeated keys apart by how often each has come before."""
    seen: Counter[Hashable] = Counter()
    counted = []
    for key in keys:
        counted.append((key, seen[key]))
        seen[key] += 1
    return counted
