"""A cognate run as the arrays that its report reads."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from kinlang.errors import NothingToScore, log
from kinlang.io.stores.cognate_run import CognateRun
from kinlang.io.stores.store import Store
from kinlang.io.wordlists.wordlist import WordList, read_sets, with_lone_words
from kinlang.jobs.cognates.scores import read_gold
from kinlang.kernels.arrays import Longs
from kinlang.linguistics.tree import Tree

LAW_COLUMNS = ("node", "source", "target", "context", "count", "cases", "examples")
DOUBT_COLUMNS = ("word", "rival", "margin")


def describe_run(
    run: CognateRun, column: str | None, gold: Any, columns: Mapping[str, str] | None, progress: bool
) -> dict[str, Any]:
    words, tree, options = run.wordlist(), run.tree(), run.store.record["options"]
    sets = run.numbered_sets(words, column)
    scores, expert = _judgments(run, sets, gold, columns, is_found=column is None)
    ancestors = run.reconstruction_of(column) or _reconstruct(run, words, sets, tree, progress)
    concepts = {name: at for at, name in enumerate(dict.fromkeys(words.concepts))}
    aligned_set = ancestors.read("words/set")
    own_names = map(str, (sets + 1).tolist()) if column is None else read_sets(words, column)
    names, set_count = dict(zip(aligned_set.tolist(), own_names, strict=True)), aligned_set.max() + 1
    confidence = run.confidence() if column is None else np.full(len(sets), np.nan)
    has_doubts = options["known"] is not None and column is None
    return {
        "origin": f"found by {options['method']}" if column is None else f"from {column}",
        "tree": {"parent": tree.parent.tolist(), "name": _node_names(tree, run.node_names())},
        "concepts": list(concepts),
        "setNames": [names.get(number, "") for number in range(set_count)],
        "words": {
            "leaf": list(map(tree.leaves().get, words.doculects)),
            "concept": list(map(concepts.get, words.concepts)),
            "form": words.forms(),
            "set": aligned_set.tolist(),
            "alignment": _shortened(ancestors.read("words/alignment")),
            "confidence": [None if math.isnan(value) else value for value in confidence.tolist()],
            "expert": expert,
        },
        "ancestors": {
            "start": np.searchsorted(ancestors.read("ancestors/set"), np.arange(set_count + 1)).tolist(),
            "node": ancestors.read("ancestors/node").tolist(),
            "alignment": _shortened(ancestors.read("ancestors/alignment")),
        },
        "chosenNode": ancestors.record.get("node", 0),
        "laws": {name: ancestors.read(f"laws/{name}").tolist() for name in LAW_COLUMNS},
        "doubts": {
            name: run.store.read(f"doubts/{name}").tolist() if has_doubts else [] for name in DOUBT_COLUMNS
        },
        "scores": scores,
    }


def _shortened(alignments: Iterable[str]) -> list[str]:
    """Most of a large set's alignment is gaps. They lose their spaces, and `=` stands for six."""
    text = "".join(f"{alignment}\n" for alignment in alignments)
    return text.replace("- ", "-").replace(" -", "-").replace("-" * 6, "=").split("\n")[:-1]


def _judgments(
    run: CognateRun, sets: Longs, gold: Any, columns: Mapping[str, str] | None, is_found: bool
) -> tuple[dict[str, float] | None, list[str]]:
    """The scores, and each word's expert set. A column's sets are compared only with another list's."""
    expert = np.full(len(sets), "", object)
    if gold is None and not is_found:
        return None, expert.tolist()
    try:
        judged = read_gold(run, gold, columns)
    except NothingToScore:
        if gold is not None:
            raise
        return None, expert.tolist()
    expert[judged.rows] = judged.names
    return judged.score(with_lone_words(sets)), expert.tolist()


def _reconstruct(run: CognateRun, words: WordList, sets: Longs, tree: Tree, progress: bool) -> Store:
    from kinlang.jobs.reconstruction.run import reconstruct_in_memory  # It starts numba and Dask.

    log.info("Reconstructing for the report. `kinlang reconstruct` keeps the result in %s.", run.store.name)
    return reconstruct_in_memory(words, sets, tree, progress)


def _node_names(tree: Tree, glottolog: Mapping[str, str]) -> list[str]:
    """An ancestor with no name is called after its first and last doculects."""
    names, ends = list(tree.label), dict[int, tuple[str, str]]()
    for node in reversed(range(len(tree))):
        if node in ends:
            is_support = names[node].replace(".", "").isdigit()
            own = "" if is_support else glottolog.get(names[node], names[node])
            names[node] = own or (" … ".join(ends[node]) if node else "the root")
        first, last = ends.get(node, (names[node], names[node]))
        parent = int(tree.parent[node])
        ends[parent] = first, ends.get(parent, (first, last))[1]
    return names
