"""Score a cognate run against expert judgments."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from kinlang.errors import KinlangError, raise_problems
from kinlang.io.files import Location
from kinlang.io.store import Store
from kinlang.io.wordlist import WordList, read_wordlist
from kinlang.kernels.arrays import Longs
from kinlang.kernels.cluster_scores import score_partition

if TYPE_CHECKING:
    import pandas as pd


def score_run(
    run: Store, gold: Location | pd.DataFrame | None, columns: Mapping[str, str] | None
) -> dict[str, float]:
    """Words that the expert has not judged are left out."""
    found = run.read("sets/id")
    if gold is None:
        if columns:
            raise KinlangError("--column names the columns of --gold, which was not given")
        concepts, expert_sets = run.read("words/concept").tolist(), run.read("words/expert_set").tolist()
        rows = judged = [row for row, name in enumerate(expert_sets) if name]
    else:
        wordlist = read_wordlist(gold, columns)
        concepts, expert_sets = wordlist.concepts, wordlist.expert_sets
        judged = [row for row, name in enumerate(expert_sets) if name]
        rows = _rows_in_run(run, wordlist, judged)
    if not judged:
        raise KinlangError(
            f"{run.name if gold is None else wordlist.source} has no expert sets to score against. "
            "Give a word list with a COGID column as --gold, or name its column with --column expert=NAME."
        )
    expert = _numbered((concepts[row], expert_sets[row]) for row in judged)
    return score_partition(expert, found[rows].astype(np.int64)) | {"words": len(judged)}


def _numbered(keys: Iterable[Hashable]) -> Longs:
    number: dict[Hashable, int] = {}
    return np.array([number.setdefault(key, len(number)) for key in keys])


def _rows_in_run(run: Store, gold: WordList, judged: Sequence[int]) -> list[int]:
    """Join on the ID where both sides have one, and else on the doculect, concept and segments."""
    ids, concepts = run.read("words/id").tolist(), run.read("words/concept").tolist()
    if all(ids) and all(gold.ids):
        theirs, ours = zip(gold.ids, gold.concepts, strict=True), zip(ids, concepts, strict=True)
        wanted, offered, basis = _counted(theirs), _counted(ours), "ID and concept"
    else:
        words = zip(run.read("words/doculect"), concepts, run.read("words/segments"), strict=True)
        wanted, offered = (
            _counted(zip(gold.doculects, gold.concepts, gold.segments, strict=True)),
            _counted(words),
        )
        basis = "doculect, concept and form"
    row_of = {key: row for row, key in enumerate(offered)}
    lost = [gold.lines[row] for row in judged if wanted[row] not in row_of]
    raise_problems(gold.source, [(line, f"{run.name} has no word with this {basis}") for line in lost])
    return [row_of[wanted[row]] for row in judged]


def _counted(keys: Iterable[Hashable]) -> list[tuple[Hashable, int]]:
    """Tell repeated keys apart by how often each has come before."""
    seen: Counter[Hashable] = Counter()
    counted = []
    for key in keys:
        counted.append((key, seen[key]))
        seen[key] += 1
    return counted
