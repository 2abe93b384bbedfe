"""Many strings in one array, so that no token ever becomes a Python object."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from kinlang.kernels.arrays import Bytes, Flags, Ints, Words
from kinlang.kernels.hashing import fold, mix, table_size
from kinlang.kernels.jit import hot, inline, kernel

Value = TypeVar("Value")

NEWLINE = 10
ROWS_AT_A_TIME = 1 << 16


class Strings(NamedTuple):
    """String k is chars[start[k] : end[k]]. The chars are UTF-8 bytes, or code points."""

    chars: NDArray[Any]
    start: Ints
    end: Ints

    def take(self, chosen: Any) -> "Strings":
        return Strings(self.chars, self.start[chosen], self.end[chosen])


@inline
def string_at(strings: Strings, k: int) -> NDArray[Any]:
    return strings.chars[strings.start[k] : strings.end[k]]


def as_chars(data: bytes | bytearray, dtype: type = np.uint8) -> NDArray[Any]:
    # A writable copy, since numba would compile every kernel again for read-only arrays.
    return np.frombuffer(bytearray(data), dtype)


def code_points(text: str) -> NDArray[np.uint32]:
    return as_chars(text.encode("utf-32-le"), np.uint32)


def as_words(spellings: Sequence[str]) -> Words:
    """With code points as sounds."""
    start = np.cumsum([0, *map(len, spellings)], dtype=np.int32)
    return Words(code_points("".join(spellings)).astype(np.int32), start)


def to_text(chars: NDArray[Any]) -> str:
    return str(chars.data, "utf-8" if chars.dtype == np.uint8 else "utf-32-le")


def from_list(texts: Sequence[str]) -> Strings:
    encoded = [text.encode() for text in texts]
    bounds = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    return Strings(as_chars(b"".join(encoded)), bounds[:-1], bounds[1:])


def to_list(strings: Strings) -> list[str]:
    """The strings, none of which may hold a line break."""
    return to_text(join_lines(strings)).split("\n")[:-1]


def split_lines(chars: NDArray[Any]) -> Strings:
    end = np.flatnonzero(chars == NEWLINE).astype(np.int32)
    return Strings(chars, np.append(np.int32(0), end + 1)[:-1], end)


def join_lines(strings: Strings) -> NDArray[Any]:
    return join(strings, 1, True).chars


@kernel
def join(strings: Strings, group: int, as_lines: bool) -> Strings:
    """Join each `group` neighbours into one string. With `as_lines`, a line break follows each."""
    count, size = len(strings.start) // group, 0
    for k in range(len(strings.start)):
        size += strings.end[k] - strings.start[k]
    chars = np.empty(size + count * as_lines, strings.chars.dtype)
    joined = Strings(chars, np.empty(count, np.int32), np.empty(count, np.int32))
    _join(strings, group, as_lines, joined)
    return joined


@hot
def _join(strings: Strings, group: int, as_lines: bool, joined: Strings) -> None:
    at = 0
    for row in range(len(joined.start)):
        joined.start[row] = at
        for k in range(row * group, (row + 1) * group):
            source, target = string_at(strings, k), joined.chars[at:]
            for i in range(len(source)):
                target[i] = source[i]
            at += len(source)
        joined.end[row] = at
        if as_lines:
            joined.chars[at] = NEWLINE
            at += 1


def stack(tables: Sequence[Strings]) -> list[Strings]:
    """The same strings, with their chars in one shared array."""
    arrays = {id(table.chars): table.chars for table in tables}
    chars = np.concatenate(list(arrays.values())) if len(arrays) > 1 else tables[0].chars
    shift = dict(zip(arrays, np.cumsum([0, *map(len, arrays.values())]).tolist(), strict=False))
    return [
        Strings(chars, table.start + shift[id(table.chars)], table.end + shift[id(table.chars)])
        for table in tables
    ]


def chain(tables: Sequence[Strings]) -> Strings:
    """The strings of all the tables, one table after another."""
    chars, start, end = zip(*stack(tables), strict=True)
    return Strings(chars[0], np.concatenate(start), np.concatenate(end))


def _across(columns: Sequence[Strings], rows: slice, as_lines: bool) -> Strings:
    start, end = (np.stack([column[side][rows] for column in columns], axis=1).ravel() for side in (1, 2))
    return join(Strings(columns[0].chars, start, end), len(columns), as_lines)


def _as_columns(columns: Sequence[Strings | str]) -> list[Strings]:
    count = next(len(column.start) for column in columns if isinstance(column, Strings))
    tables = stack([from_list([column]) if isinstance(column, str) else column for column in columns])
    return [
        Strings(chars, np.broadcast_to(start, count), np.broadcast_to(end, count))
        for chars, start, end in tables
    ]


def paste(*columns: Strings | str, as_lines: bool = False) -> Strings:
    """Join the columns row by row. A `str` stands in every row."""
    return _across(_as_columns(columns), slice(None), as_lines)


def stream(*columns: Strings | str) -> Iterator[Bytes]:
    """The text of `paste`, a few megabytes at a time."""
    tables = _as_columns(columns)
    for first in range(0, len(tables[0].start), ROWS_AT_A_TIME):
        yield _across(tables, slice(first, first + ROWS_AT_A_TIME), False).chars


@kernel
def intern(strings: Strings) -> tuple[Ints, Ints]:
    """Number the distinct strings as they first appear. Returns each one's number, and those firsts."""
    numbers, firsts = np.empty(len(strings.start), np.int32), np.empty(len(strings.start), np.int32)
    slots, done, distinct = np.zeros((1 << 12, 4), np.int32), 0, 0
    while True:
        done, distinct = _intern(strings, slots, numbers, firsts, done, distinct)
        if done == len(numbers):
            return numbers, firsts[:distinct].copy()
        old, slots = slots, np.zeros((table_size(2 * len(slots)), 4), np.int32)
        for k in range(len(old)):
            slot = old[k, 0] & len(slots) - 1
            while old[k, 1] and slots[slot, 1]:
                slot = slot + 1 & len(slots) - 1
            for field in range(4 if old[k, 1] else 0):
                slots[slot, field] = old[k, field]


@hot
def _intern(
    strings: Strings, slots: Ints, numbers: Ints, firsts: Ints, done: int, distinct: int
) -> tuple[int, int]:
    """Go on until the table is half full. A slot is (hash, number + 1, start, end)."""
    last = len(slots) - 1
    while done < len(numbers) and 2 * distinct < len(slots):
        chars = string_at(strings, done)
        key = np.int32(mix(fold(chars), len(chars)) >> np.uint64(33))
        slot = slots[key & last]
        at = key & last
        while slot[1] and not (slot[0] == key and _equal(chars, strings.chars[slot[2] : slot[3]])):
            at = at + 1 & last
            slot = slots[at]
        if not slot[1]:
            firsts[distinct] = done
            distinct += 1
            slot[0], slot[1], slot[2], slot[3] = key, distinct, strings.start[done], strings.end[done]
        numbers[done] = slot[1] - 1
        done += 1
    return done, distinct


@hot
def _equal(first: NDArray[Any], second: NDArray[Any]) -> bool:
    if len(first) != len(second):
        return False
    differs = False
    for i in range(len(first)):
        differs |= first[i] != second[i]
    return not differs


@kernel
def are_equal(first: Strings, second: Strings) -> Flags:
    equal = np.empty(len(first.start), np.bool_)
    for k in range(len(equal)):
        equal[k] = _equal(string_at(first, k), string_at(second, k))
    return equal


def map_distinct(function: Callable[[str], Value], strings: Strings) -> tuple[Ints, list[Value]]:
    """Call the function once for each distinct string. String k gives the answer numbers[k]."""
    numbers, firsts = intern(strings)
    return numbers, list(map(function, to_list(strings.take(firsts))))


def intern_rows(*columns: Ints) -> tuple[Ints, Ints]:
    """As `intern`, for rows of numbers."""
    rows = np.column_stack(columns)
    bounds = np.arange(len(rows) + 1, dtype=np.int32) * np.int32(rows.itemsize * len(columns))
    return intern(Strings(rows.view(np.uint8).ravel(), bounds[:-1], bounds[1:]))


def or_else(strings: Strings, default: str) -> Strings:
    """The strings, with the default for each that is empty."""
    own, other = stack([strings, from_list([default])])
    is_empty = own.start == own.end
    return Strings(
        own.chars, np.where(is_empty, other.start, own.start), np.where(is_empty, other.end, own.end)
    )


@kernel
def number_pairs(first: Ints, second: Ints, firsts: int) -> tuple[Ints, Ints, Ints]:
    """Number the distinct pairs as they first appear. Returns each one's number, and the two halves.

    `first` is below `firsts`, and is meant to have few partners each, as a word has tags.
    """
    latest, earlier = np.full(firsts, -1, np.int32), np.empty(len(first), np.int32)
    numbers, halves, distinct = np.empty(len(first), np.int32), np.empty((2, len(first)), np.int32), 0
    for k in range(len(first)):
        pair = latest[first[k]]
        while pair >= 0 and halves[1, pair] != second[k]:
            pair = earlier[pair]
        if pair < 0:
            pair, distinct = distinct, distinct + 1
            halves[0, pair], halves[1, pair] = first[k], second[k]
            earlier[pair], latest[first[k]] = latest[first[k]], pair
        numbers[k] = pair
    return numbers, halves[0, :distinct].copy(), halves[1, :distinct].copy()
