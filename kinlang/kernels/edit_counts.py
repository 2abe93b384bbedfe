"""Expected edits of weighted word pairs, by the pair HMM's forward-backward algorithm."""

from typing import NamedTuple

import numpy as np

from kinlang.kernels.arrays import Doubles, Floats, Ints, Longs, Words
from kinlang.kernels.grouping import group_by, with_room
from kinlang.kernels.jit import helper, hot, kernel
from kinlang.kernels.pair_hmm import (
    EXTEND,
    FINAL,
    INITIAL,
    MEDIAL,
    OPEN,
    EditTables,
    fill_column,
    longest_word,
    sounds_of,
    step_probabilities,
)
from kinlang.kernels.sparse import UNITS, SparseCounts, add_sparse

NO, YES = 0, 1
CHOICES = (2, 3, 2)  # (OPEN or EXTEND, place, NO or YES)


class Mutations(NamedTuple):
    """On branch[k], word parent[k] became word child[k] with probability weight[k]."""

    branch: Ints
    parent: Ints
    child: Ints
    weight: Floats


class EditCounts(NamedTuple):
    emissions: SparseCounts  # flat indices into (B, child sound A, parent sound A + 1)
    gaps: SparseCounts  # into (B, A + 1, *CHOICES): deleting a sound or, at the gap, inserting

    def __add__(self, other: "EditCounts") -> "EditCounts":  # type: ignore[override]
        return EditCounts(*map(add_sparse, self, other))


class _Tally(NamedTuple):
    """One branch's emission table and counts, dense, but filled only for the sounds met."""

    met: np.ndarray  # (A,)
    columns: Floats  # (A, A + 1)
    emissions: Longs  # (A, A + 1)
    gaps: Longs  # (A + 1, *CHOICES)


@hot
def _places(i: int, length: int) -> tuple[int, int]:
    """The place of an insertion before sound i of the parent, and of that sound's deletion."""
    inner = MEDIAL if i else INITIAL
    return FINAL if i == length else inner, FINAL if i == length - 1 else inner


@hot
def _units(amount: float) -> int:
    return int(amount + 0.5)


@hot
def _count_pair(
    laws: EditTables,
    branch: int,
    parent: Ints,
    child: Ints,
    weight: float,
    tally: _Tally,
    steps: Doubles,
    cells: Doubles,
    later: Doubles,
) -> None:
    gap, m, n = len(tally.met), len(parent), len(child)
    insertion, deletion = laws.insertion_odds[branch], laws.deletion_odds[branch]
    normaliser = laws.normaliser[branch]

    # cells[i, j] holds M, I, D, and the two emissions that lead out of the cell.
    for i in range(m + 1):
        before, at = _places(i, m)
        sound = parent[i] if i < m else gap
        weakness = laws.weakness[branch, sound] if i < m else np.float32(0)
        mm, mi, md, im, ii, dm, dd = step_probabilities(
            insertion[OPEN, before],
            insertion[EXTEND, before],
            deletion[OPEN, at] * weakness,
            deletion[EXTEND, at] * weakness,
        )
        for step, value in enumerate((mm, mi, md, im, ii, dm, dd)):
            steps[i, step] = value
        matched, inserted = 0.0 if i else 1.0, 0.0
        for j in range(n + 1):
            deleted = later[1, j] if i else 0.0
            write = insert = 0.0
            if j < n:
                column = tally.columns[np.uint32(child[j])]
                write = column[np.uint32(sound)] * normaliser[np.uint32(sound)]
                insert = column[gap] * normaliser[gap]
            cell = cells[i, j]
            cell[0], cell[1], cell[2], cell[3], cell[4] = matched, inserted, deleted, write, insert
            total = matched * mm + inserted * im + deleted * dm
            later[1, j] = matched * md + deleted * dd
            inserted = (matched * mi + inserted * ii) * insert
            matched = later[0, j] if i else 0.0
            later[0, j] = total * write
    if total <= 0:
        return

    # Backward values start at this share, so that forward times backward is a count in units.
    share = weight * UNITS / total
    for i in range(m, -1, -1):
        mm, mi, md, im, ii, dm, dd = (
            steps[i, 0], steps[i, 1], steps[i, 2], steps[i, 3], steps[i, 4], steps[i, 5], steps[i, 6]
        )  # fmt: skip
        sound = parent[i] if i < m else gap
        via_mm = via_mi = via_md = via_im = via_ii = via_dm = via_dd = 0.0
        after_match = after_insertion = 0.0
        for j in range(n, -1, -1):
            cell = cells[i, j]
            if i < m:
                by_match, by_deletion = after_match * cell[3], later[1, j]
                after_match = later[0, j]
            else:
                by_match, by_deletion = share if j == n else 0.0, 0.0
            by_insertion = after_insertion * cell[4]
            later[0, j] = mm * by_match + mi * by_insertion + md * by_deletion
            later[1, j] = dm * by_match + dd * by_deletion
            after_insertion = im * by_match + ii * by_insertion
            via_mm += cell[0] * by_match
            via_im += cell[1] * by_match
            via_dm += cell[2] * by_match
            via_mi += cell[0] * by_insertion
            via_ii += cell[1] * by_insertion
            via_md += cell[0] * by_deletion
            via_dd += cell[2] * by_deletion
            if j < n:
                counts = tally.emissions[np.uint32(child[j])]
                written = (cell[0] * mm + cell[1] * im + cell[2] * dm) * by_match
                counts[np.uint32(sound)] += _units(written)
                counts[gap] += _units((cell[0] * mi + cell[1] * ii) * by_insertion)
        before, at = _places(i, m)
        tally.gaps[gap, OPEN, before, YES] += _units(via_mi * mi)
        tally.gaps[gap, OPEN, before, NO] += _units(via_mm * mm + via_md * md)
        tally.gaps[gap, EXTEND, before, YES] += _units(via_ii * ii)
        tally.gaps[gap, EXTEND, before, NO] += _units(via_im * im)
        if i < m:
            tally.gaps[sound, OPEN, at, YES] += _units(via_md * md)
            tally.gaps[sound, OPEN, at, NO] += _units(via_mm * mm)
            tally.gaps[sound, EXTEND, at, YES] += _units(via_dd * dd)
            tally.gaps[sound, EXTEND, at, NO] += _units(via_dm * dm)


@helper
def _drain(dense: Longs, first_key: int, out: Longs, size: int) -> tuple[Longs, int]:
    """Move the counts that are not 0 to the (key, units) rows of `out`, which may grow."""
    out = with_room(out, size + len(dense))
    for k in range(len(dense)):
        out[size, 0], out[size, 1] = first_key + k, dense[k]
        size += dense[k] != 0
        dense[k] = 0
    return out, size


@kernel
def count_edits(words: Words, mutations: Mutations, laws: EditTables) -> EditCounts:
    """The expected number of each edit, over all alignments of all the mutations."""
    branches, alphabet = laws.outcome.shape
    tally = _Tally(
        np.zeros(alphabet, np.bool_),
        np.empty((alphabet, alphabet + 1), np.float32),
        np.zeros((alphabet, alphabet + 1), np.int64),
        np.zeros((alphabet + 1, *CHOICES), np.int64),
    )
    positions = longest_word(words) + 1
    steps, cells = np.empty((positions, 7)), np.empty((positions, positions, 5))
    later = np.empty((2, positions))
    emissions, gaps = np.empty((0, 2), np.int64), np.empty((0, 2), np.int64)
    emitted = gapped = 0
    order, start = group_by(mutations.branch, branches)
    for branch in range(branches):
        if start[branch] == start[branch + 1]:
            continue
        for k in order[start[branch] : start[branch + 1]]:
            parent, child = sounds_of(words, mutations.parent[k]), sounds_of(words, mutations.child[k])
            for sound in child:
                if not tally.met[sound]:
                    fill_column(laws, branch, sound, tally.columns[sound])
                    tally.met[sound] = True
            _count_pair(laws, branch, parent, child, mutations.weight[k], tally, steps, cells, later)
        for sound in range(alphabet):
            if tally.met[sound]:
                key = (branch * alphabet + sound) * (alphabet + 1)
                emissions, emitted = _drain(tally.emissions[sound], key, emissions, emitted)
                tally.met[sound] = False
        gaps, gapped = _drain(tally.gaps.reshape(-1), branch * tally.gaps.size, gaps, gapped)
    return EditCounts(
        SparseCounts(emissions[:emitted, 0].copy(), emissions[:emitted, 1].copy()),
        SparseCounts(gaps[:gapped, 0].copy(), gaps[:gapped, 1].copy()),
    )
