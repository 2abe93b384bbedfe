"""From the inferred cells to the store's arrays: words, alignments and sound laws as text."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from kinlang.jobs.cognates.lexicon import Lexicon
from kinlang.jobs.reconstruction.learning import Nodes
from kinlang.kernels.ancestors.changes import ChangePrior
from kinlang.kernels.ancestors.laws import find_laws
from kinlang.kernels.arrays import Longs, ranges
from kinlang.kernels.text.strings import to_text
from kinlang.linguistics.sounds import spell


def _in_order(parts: Sequence[Nodes]) -> tuple[Nodes, Longs]:
    """All the sets as the lexicon has them, and where each node's cells start."""
    nodes = Nodes._make(map(np.concatenate, zip(*parts, strict=True)))
    order = np.argsort(nodes.first_entry, kind="stable")
    cells, start = ranges(np.append(0, nodes.width.cumsum()), order)
    return Nodes._make([*(column[order] for column in nodes[:-1]), nodes.cells[cells]]), start


def _aligned_texts(nodes: Nodes, start: Longs, alphabet: list[str]) -> str:
    """A line for each node, with spaces between its cells and `-` for a gap."""
    chars = np.full((len(nodes.cells), 2), ord(" "), "<u4")
    chars[:, 0] = np.array([*map(ord, alphabet), ord("-")])[nodes.cells]
    chars[start[1:] - 1, 1] = ord("\n")
    return spell(to_text(chars))


def result_arrays(
    parts: Sequence[Nodes], lexicon: Lexicon, prior: ChangePrior, concepts: Sequence[str], in_set: Any
) -> dict[str, Any]:
    """`in_set` tells the rows that have a set."""
    nodes, start = _in_order(parts)
    text = _aligned_texts(nodes, start, lexicon.alphabet)
    aligned, forms = np.array(text.split("\n"), object), text.replace(" ", "").replace("-", "").split("\n")
    number, is_ancestor = (nodes.up == 0).cumsum() - 1, nodes.entry < 0
    node_row = np.where(
        in_set & (lexicon.row_entry >= 0), np.flatnonzero(~is_ancestor)[lexicon.row_entry], -1
    )
    word_set = np.where(node_row >= 0, number[node_row], -1)
    concept = dict(zip(word_set.tolist(), concepts, strict=True))
    kept = np.flatnonzero(is_ancestor & np.isin(number, word_set))

    laws = find_laws(nodes.cells, start, nodes.up, nodes.node, prior.neighbour, prior.branches)
    sounds = np.array([*map(spell, lexicon.alphabet), ""], object)
    up, star, sets = nodes.up.tolist(), np.where(is_ancestor, "*", "").tolist(), number.tolist()
    return {
        "words/set": word_set,
        "words/alignment": aligned[node_row],
        "ancestors/set": number[kept],
        "ancestors/node": nodes.node[kept],
        "ancestors/form": np.array(forms, object)[kept],
        "ancestors/alignment": aligned[kept],
        "laws/node": laws.node,
        "laws/source": sounds[laws.source],
        "laws/target": sounds[laws.target],
        "laws/context": laws.context,
        "laws/count": laws.times,
        "laws/cases": laws.cases,
        "laws/examples": [
            "; ".join(f"*{forms[k - up[k]]} > {star[k]}{forms[k]} '{concept[sets[k]]}'" for k in rows)
            for rows in laws.examples
        ],
    }
