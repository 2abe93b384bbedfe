"""What each method finds in a concept, and the store's arrays for the whole list."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from kinlang.jobs.cognates.lexicon import Lexicon
from kinlang.kernels.arrays import Doubles, Longs
from kinlang.kernels.merges import Merges
from kinlang.kernels.pairs.fit import NO_DOUBTS, Doubts
from kinlang.linguistics.tree import Tree


class ConceptSets(NamedTuple):
    """Entries are counted from the concept's first."""

    first_entry: int
    merges: Merges
    head: Longs  # the entry that heads each entry's set
    confidence: Doubles
    doubts: Doubts = NO_DOUBTS


def in_order(found: Sequence[ConceptSets]) -> list[ConceptSets]:
    return sorted(found, key=lambda concept: concept.first_entry)


def set_arrays(found: Sequence[ConceptSets], lexicon: Lexicon, known: Longs, tree: Tree) -> dict[str, Any]:
    """`known` numbers each row's given set, or is -1."""
    found, entry = in_order(found), lexicon.row_entry
    rows, row_of = np.arange(len(entry)), lexicon.speaking_rows(known)

    def as_rows(pick: Any) -> Longs:
        return row_of[np.concatenate([pick(concept) + concept.first_entry for concept in found])]

    def joined(pick: Any) -> Any:
        return np.concatenate(list(map(pick, found)))

    # A form with no sounds is a set of its own. Whatever its sounds, a judged word is in its given set.
    head = np.where(entry >= 0, as_rows(lambda concept: concept.head)[entry], rows)
    is_member = (known >= 0) & (entry >= 0) & (row_of[entry] == rows)
    given = np.full(len(rows), -1)
    given[head[is_member]] = known[is_member]
    given = np.where(known >= 0, known, given[head])
    _, first_row, of_row = np.unique(
        np.where(given >= 0, -1 - given, head), return_index=True, return_inverse=True
    )
    sets = first_row.argsort().argsort()[of_row]

    twins = np.flatnonzero((entry >= 0) & (row_of[entry] != rows))
    certain = np.full(len(twins), np.inf)
    return {
        "sets/id": sets + 1,
        "sets/confidence": np.where(entry >= 0, joined(lambda concept: concept.confidence)[entry], np.nan),
        "sets/origin": tree.common_nodes(lexicon.leaves_in(tree)[lexicon.row_doculect], sets)[sets],
        "merges/word": np.append(twins, as_rows(lambda concept: concept.merges.word)),
        "merges/into": np.append(row_of[entry[twins]], as_rows(lambda concept: concept.merges.into)),
        "merges/score": np.append(certain, joined(lambda concept: concept.merges.score)),
        "merges/level": np.append(certain, joined(lambda concept: concept.merges.level)),
    } | (_doubt_arrays(found, row_of) if (known >= 0).any() else {})


def _doubt_arrays(found: Sequence[ConceptSets], row_of: Longs) -> dict[str, Any]:
    entry, rival, margin = map(np.concatenate, zip(*(concept.doubts for concept in found), strict=True))
    first = np.repeat([concept.first_entry for concept in found], [len(c.doubts.entry) for c in found])
    order = np.argsort(-margin, kind="stable")
    return {
        "doubts/word": row_of[entry + first][order],
        "doubts/rival": np.where(rival >= 0, row_of[rival + first], -1)[order],
        "doubts/margin": margin[order],
    }
