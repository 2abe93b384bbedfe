"""P(child word | parent word) under a branch's sound laws, for 16 parents at once.

The model reads the parent from left to right in one of three states: after a Match (or at the
start), after an Insertion, after a Deletion. It first decides whether to insert. If not, it deletes
the next parent sound or writes a child sound for it, and at the parent's end it stops. No step
leads from I to D or from D to I, so the two never interleave. With t the steps open at position i:

    M[i, j] = P(y_j | x_i) (M[i-1, j-1] t_MM + I[i-1, j-1] t_IM + D[i-1, j-1] t_DM)
    I[i, j] = P(y_j | gap) (M[i, j-1] t_MI + I[i, j-1] t_II)
    D[i, j] = M[i-1, j] t_MD + D[i-1, j] t_DD
"""

from typing import Any, NamedTuple

import numpy as np

from kinlang.kernels.arrays import Floats, Ints, Words
from kinlang.kernels.jit import helper, hot, inline, kernel
from kinlang.kernels.lanes import WIDTH, Lanes, gather, load, rough_log2, spread, store, where
from kinlang.kernels.rows import aligned_floats, padded

SHARED = 0  # The root has no branch, so its row in the tables holds the laws that all share.
OPEN, EXTEND = 0, 1
INITIAL, MEDIAL, FINAL = 0, 1, 2
MM, MI, MD, IM, II, DM, DD = range(7)

# Forward values start this high, so that float32 reaches down to probabilities of 1e-68.
SCALE_BITS = 100
SCALE = 2.0**SCALE_BITS


class EditTables(NamedTuple):
    """Sound laws for B branches and A sounds. Parent sound number A is the gap.

    P(b | a) on branch c is shared[b, a] * outcome[c, b] * normaliser[c, a], times the
    branch's own factor for the pair if it has one.
    """

    shared: Floats  # (A, A + 1)
    outcome: Floats  # (B, A)
    normaliser: Floats  # (B, A + 1)
    own_start: Ints  # (B * A + 1,) where the own factors of (c, b) begin
    own_parent: Ints
    own_factor: Floats
    insertion_odds: Floats  # (B, OPEN or EXTEND, place)
    deletion_odds: Floats  # (B, OPEN or EXTEND, place), to be multiplied by ...
    weakness: Floats  # (B, A + 1) ... the factor of the sound to delete


class Block(NamedTuple):
    """Working space for up to WIDTH parent words of at most L sounds, one in each lane."""

    length: Floats  # (WIDTH,)
    sounds: Ints  # (L + 1, WIDTH), filled up with the gap
    steps: Floats  # (L + 1, 7, WIDTH)
    ready: np.ndarray  # (A,) whether the two tables below are filled for a child sound
    emission: Floats  # (A, L + 1, WIDTH)
    insertion: Floats  # (A,)
    column: Floats  # (A + 1,)
    row: Floats  # (L + 1, 2, WIDTH) mass that is about to match, and about to be deleted


@hot
def longest_word(words: Words) -> int:
    longest = 0
    for word in range(len(words.start) - 1):
        longest = max(longest, words.start[word + 1] - words.start[word])
    return longest


@helper
def new_block(words: Words, alphabet: int) -> Block:
    positions = longest_word(words) + 1
    return Block(
        aligned_floats(WIDTH),
        np.empty((positions, WIDTH), np.int32),
        aligned_floats(positions * 7 * WIDTH).reshape((positions, 7, WIDTH)),
        np.empty(alphabet, np.bool_),
        aligned_floats(alphabet * positions * WIDTH).reshape((alphabet, positions, WIDTH)),
        aligned_floats(alphabet),
        aligned_floats(alphabet + 1),
        aligned_floats(positions * 2 * WIDTH).reshape((positions, 2, WIDTH)),
    )


@inline
def sounds_of(words: Words, word: int) -> Ints:
    return words.sounds[words.start[word] : words.start[word + 1]]


@hot
def step_probabilities(insert: Any, insert_more: Any, delete: Any, delete_more: Any) -> Any:
    """The steps MM, MI, MD, IM, II, DM, DD from the odds of four choices: numbers or lanes."""
    one = np.float32(1)
    no_insertion, end_insertion = one / (one + insert), one / (one + insert_more)
    match, end_deletion = no_insertion / (one + delete), one / (one + delete_more)
    return (
        match,
        insert * no_insertion,
        delete * match,
        end_insertion,
        insert_more * end_insertion,
        end_deletion,
        delete_more * end_deletion,
    )


@hot
def fill_column(laws: EditTables, branch: int, sound: int, column: Floats) -> None:
    """column[a] = P(sound | a) / normaliser[branch, a] for each parent sound a, the gap too."""
    shared, outcome = laws.shared[sound], laws.outcome[branch, sound]
    for parent in range(len(shared)):
        column[parent] = shared[parent] * outcome
    key = branch * len(laws.shared) + sound
    for own in range(laws.own_start[key], laws.own_start[key + 1]):
        column[laws.own_parent[own]] *= laws.own_factor[own]


@hot
def set_parents(block: Block, words: Words, parents: Ints) -> int:
    """Put each parent in a lane, and return the length of the longest."""
    longest = 0
    for parent in parents:
        longest = max(longest, words.start[parent + 1] - words.start[parent])
    for i in range(longest + 1):
        for lane in range(WIDTH):
            block.sounds[i, lane] = len(block.ready)
    store(block.length, 0, spread(0))
    for lane in range(len(parents)):
        sounds = sounds_of(words, parents[lane])
        block.length[lane] = len(sounds)
        for i in range(len(sounds)):
            block.sounds[i, lane] = sounds[i]
    return longest


@hot
def _by_place(odds: Floats, i: int, final: Lanes) -> Lanes:
    return where(final, odds[FINAL], odds[MEDIAL if i else INITIAL])


@hot
def set_branch(block: Block, longest: int, laws: EditTables, branch: int) -> None:
    """Work out the steps at each position of the block's parents."""
    length = load(block.length, 0)
    insertion, deletion = laws.insertion_odds[branch], laws.deletion_odds[branch]
    for i in range(longest + 1):
        inside, at_end, at_last = length > i, length == i, length == i + 1
        weakness = gather(laws.weakness[branch], block.sounds[i]) * inside
        mm, mi, md, im, ii, dm, dd = step_probabilities(
            _by_place(insertion[OPEN], i, at_end),
            _by_place(insertion[EXTEND], i, at_end),
            _by_place(deletion[OPEN], i, at_last) * weakness,
            _by_place(deletion[EXTEND], i, at_last) * weakness,
        )
        # The steps into a match carry the emission's normaliser; past its end a lane goes dead.
        match = where(inside, gather(laws.normaliser[branch], block.sounds[i]), at_end)
        for step, value in enumerate((mm * match, mi, md, im * match, ii, dm * match, dd)):
            store(block.steps[i], step * WIDTH, value)
    for sound in range(len(block.ready)):
        block.ready[sound] = False


@hot
def _prepare_sound(block: Block, longest: int, laws: EditTables, branch: int, sound: int) -> None:
    gap = len(block.ready)
    fill_column(laws, branch, sound, block.column)
    block.insertion[sound] = block.column[gap] * laws.normaliser[branch, gap]
    block.column[gap] = 0
    for i in range(longest):
        store(block.emission[sound], (i + 1) * WIDTH, gather(block.column, block.sounds[i]))
    block.ready[sound] = True


@hot
def forward(block: Block, longest: int, laws: EditTables, branch: int, child: Ints) -> Lanes:
    """SCALE * P(child | the parent in each lane), after `set_parents` and `set_branch`."""
    for sound in child:
        if not block.ready[sound]:
            _prepare_sound(block, longest, laws, branch, sound)
    row, zero = block.row, spread(0)
    length, stride = load(block.length, 0), block.emission.shape[1]

    steps = block.steps[0]
    store(row, 0, SCALE * load(steps, MM * WIDTH))
    store(row, WIDTH, SCALE * load(steps, MD * WIDTH))
    to_insert = SCALE * load(steps, MI * WIDTH)
    for j in range(len(child)):
        inserted = to_insert * block.insertion[np.uint32(child[j])]
        store(row, (2 * j + 2) * WIDTH, inserted * load(steps, IM * WIDTH))
        store(row, (2 * j + 3) * WIDTH, zero)
        to_insert = inserted * load(steps, II * WIDTH)

    result = zero
    for i in range(1, longest + 1):
        steps = block.steps[i]
        mm, mi, md = load(steps, MM * WIDTH), load(steps, MI * WIDTH), load(steps, MD * WIDTH)
        im, ii = load(steps, IM * WIDTH), load(steps, II * WIDTH)
        dm, dd = load(steps, DM * WIDTH), load(steps, DD * WIDTH)
        diagonal, deleted = load(row, 0), load(row, WIDTH)
        to_match, to_insert = deleted * dm, zero
        store(row, 0, to_match)
        store(row, WIDTH, deleted * dd)
        for j in range(len(child)):
            sound, cell = np.uint32(child[j]), (2 * j + 2) * WIDTH
            matched = diagonal * load(block.emission, (sound * stride + i) * WIDTH)
            inserted = to_insert * block.insertion[sound]
            diagonal, deleted = load(row, cell), load(row, cell + WIDTH)
            to_match = inserted * im + (matched * mm + deleted * dm)
            to_insert = inserted * ii + matched * mi
            store(row, cell, to_match)
            store(row, cell + WIDTH, matched * md + deleted * dd)
        result = where(length == i, to_match, result)
    return result


@kernel
def score_all_pairs(words: Words, laws: EditTables, branch: int) -> Floats:
    """Roughly log P(word y | word x) as [y, x], with the rows padded to whole vectors.

    Fastest when the words are sorted by length, so that the lanes of a block end together.
    """
    count = len(words.start) - 1
    scores = aligned_floats(count * padded(count)).reshape((count, padded(count)))
    block, numbers = new_block(words, len(laws.shared)), np.arange(count, dtype=np.int32)
    for first in range(0, count, WIDTH):
        longest = set_parents(block, words, numbers[first : first + WIDTH])
        set_branch(block, longest, laws, branch)
        _score_block(block, longest, laws, branch, words, scores, first)
    return scores


@hot
def _score_block(
    block: Block, longest: int, laws: EditTables, branch: int, words: Words, scores: Floats, first: int
) -> None:
    for child in range(len(scores)):
        scaled = forward(block, longest, laws, branch, sounds_of(words, child))
        store(scores[child], first, (rough_log2(scaled) - SCALE_BITS) * np.log(2))
