"""Sum up the edits between reconstructed words as sound laws: on a branch, a > b in some context."""

from typing import NamedTuple

import numpy as np

from kinlang.kernels.ancestors.changes import CONSONANT, CONTEXTS, EDGE, FRONT_VOWEL, RIGHTS, VOWEL
from kinlang.kernels.ancestors.columns import Cells, fill_contexts
from kinlang.kernels.arrays import Doubles, Ints, Longs
from kinlang.kernels.jit import kernel

LEAST_COUNT, EXAMPLES = 2, 3
CONDITION_COST = 3.0  # the gain in log likelihood that naming one side of a context must bring

_SIDES = {"": range(4), "#": [EDGE], "C": [CONSONANT], "V": [VOWEL, FRONT_VOWEL], "I": [FRONT_VOWEL]}
_LEFT, _RIGHT = np.divmod(np.arange(CONTEXTS), RIGHTS)
_CONDITIONS = {
    f"{left}_{right}": np.isin(_LEFT, _SIDES[left]) & np.isin(_RIGHT, _SIDES[right])
    for left in list(_SIDES)[:-1]
    for right in _SIDES
}


class Laws(NamedTuple):
    node: Longs
    source: Longs  # the gap for an insertion
    target: Longs
    context: list[str]
    times: Longs
    cases: Longs  # how often the source stood in the context; for an insertion, the branch's words
    examples: list[list[int]]  # rows of the child words


@kernel
def list_edits(cells: Cells, start: Longs, up: Longs, node: Longs, neighbour: Ints, cases: Ints) -> Longs:
    """Rows of (child's row, source, target, context). Adds every source to `cases` (B, A + 1, CONTEXTS)."""
    edits, size, gap = np.empty((len(cells), 4), np.int64), 0, len(neighbour) - 1
    contexts = np.empty(len(cells), np.int16)
    for row in range(len(up)):
        own, above = start[row], start[row - up[row]]
        fill_contexts(cells[own : start[row + 1]], neighbour, contexts[own : start[row + 1]])
        for at in range(start[row + 1] - own if up[row] else 0):
            source, target, context = cells[above + at], cells[own + at], contexts[above + at]
            cases[node[row], source, context] += source != gap
            if source != target:
                edits[size, 0], edits[size, 1], edits[size, 2], edits[size, 3] = row, source, target, context
                size += 1
    return edits[:size].copy()


def _fit(times: Doubles, cases: Doubles) -> Doubles:
    """The log likelihood of `times` in `cases` at their own rate."""
    rate = (times + 0.01) / (np.maximum(cases, times) + 0.02)
    return times * np.log(rate) + np.maximum(cases - times, 0) * np.log(1 - rate)


def find_laws(cells: Cells, start: Longs, up: Longs, node: Longs, neighbour: Ints, branches: int) -> Laws:
    """By branch, commonest first. A change that has a context may have a second row, for `elsewhere`."""
    sounds = len(neighbour)
    cases = np.zeros((branches, sounds, CONTEXTS), np.int32)
    row, source, target, context = list_edits(cells, start, up, node, neighbour, cases).T
    words = np.bincount(node[up > 0], minlength=branches)
    cases[:, -1] = words[:, None]
    keys, law = np.unique((node[row] * sounds + source) * sounds + target, return_inverse=True)
    times = np.bincount(law * CONTEXTS + context, minlength=len(keys) * CONTEXTS).reshape(-1, CONTEXTS)
    chances, masks = cases.reshape(-1, CONTEXTS)[keys // sounds], np.array(list(_CONDITIONS.values()), float)

    inside, outside = ((times @ some.T, chances @ some.T) for some in (masks, 1 - masks))
    score = _fit(*inside) + _fit(*outside) - CONDITION_COST * (np.array(list(map(len, _CONDITIONS))) - 1)
    score[inside[0] * outside[1] < outside[0] * inside[1]] = -np.inf
    best = score.argmax(axis=1)

    # Row 2k is law k in its context, and row 2k + 1 is the same change elsewhere.
    part = 2 * law + (masks[best[law], context] == 0)
    counts = np.bincount(part, minlength=2 * len(keys))
    of_cases = np.column_stack([side[1][np.arange(len(keys)), best] for side in (inside, outside)]).ravel()
    shown = np.flatnonzero(counts >= LEAST_COUNT)
    shown = shown[np.lexsort((-counts[shown], keys[shown // 2] // sounds**2))]
    branch, source, target = np.unravel_index(keys[shown // 2], (branches, sounds, sounds))
    names = ["", *list(_CONDITIONS)[1:]]
    by_part, first = row[np.argsort(part, kind="stable")], (counts.cumsum() - counts)[shown]
    spread = first[:, None] + counts[shown, None] * np.arange(EXAMPLES) // EXAMPLES
    return Laws(
        branch,
        source,
        target,
        ["elsewhere" if at % 2 else names[best[at // 2]] for at in shown.tolist()],
        counts[shown],
        np.where(source == sounds - 1, words[branch], of_cases[shown]).astype(np.int64),
        [list(dict.fromkeys(rows)) for rows in by_part[spread].tolist()],
    )
