"""Cut lines of UTF-8 into cells. The text must end in a line break."""

import numpy as np

from kinlang.kernels.arrays import Bytes, Flags, Ints
from kinlang.kernels.jit import hot, kernel
from kinlang.kernels.text.characters import decode_at
from kinlang.kernels.text.strings import Strings

TAB, BLANK, COMMA, A, F, EQUALS, CLOSING = map(ord, "\t ,af=>")
_IS_SPACE = np.array([chr(char).isspace() for char in range(0x3002)])
_ENDS_VALUE = np.array([chr(char) in " \t>|/" for char in range(256)])
_IS_QUOTE = np.array([chr(char) in "'\"" for char in range(256)])
_IN_NAME = np.array([chr(char).isalnum() or chr(char) == "_" for char in range(256)])


@hot
def _skip(text: Bytes, at: int, end: int, spaces: bool) -> int:
    """Past the white space, or past all else."""
    while at < end:
        char, following = decode_at(text, at)
        if _IS_SPACE[min(char, len(_IS_SPACE) - 1)] != spaces:
            break
        at = following
    return at


@hot
def _trimmed(text: Bytes, start: int, end: int) -> tuple[int, int]:
    start = _skip(text, start, end, True)
    while end > start:
        last = end - 1
        while text[last] & 0xC0 == 0x80:
            last -= 1
        if _skip(text, last, end, True) == last:
            break
        end = last
    return start, end


@kernel
def trim(strings: Strings) -> Strings:
    """As `str.strip` does."""
    start, end = np.empty_like(strings.start), np.empty_like(strings.end)
    for k in range(len(start)):
        start[k], end[k] = _trimmed(strings.chars, int(strings.start[k]), int(strings.end[k]))
    return Strings(strings.chars, start, end)


@hot
def _split(lines: Strings, at_tabs: bool, cells: Strings, first: Ints) -> None:
    """With no room in `cells`, it only counts."""
    text, count = lines.chars, 0
    for line in range(len(lines.start)):
        at, end = int(lines.start[line]), int(lines.end[line])
        while True:
            at = stop = at if at_tabs else _skip(text, at, end, True)
            if not at_tabs:
                if at == end:
                    break
                stop = _skip(text, at, end, False)
            while at_tabs and stop < end and text[np.uint64(stop)] != TAB:
                stop += 1
            if len(cells.start):
                cells.start[count], cells.end[count] = _trimmed(text, at, stop)
            count, at = count + 1, stop + at_tabs
            if stop == end:
                break
        first[line + 1] = count


@kernel
def split_cells(lines: Strings, at_tabs: bool) -> tuple[Strings, Ints]:
    """All the cells, trimmed, and (lines + 1,) each line's first. They part at tabs, or any white space."""
    first = np.zeros(len(lines.start) + 1, np.int32)
    for _ in range(2):
        cells = Strings(lines.chars, np.empty(first[-1], np.int32), np.empty(first[-1], np.int32))
        _split(lines, at_tabs, cells, first)
    return cells, first


@kernel
def split_last(strings: Strings, separator: int, most: int) -> tuple[Strings, Strings]:
    """The first item of `str.rsplit(separator, most)`, and all that follows its separator."""
    cut = strings.end.copy()
    for k in range(len(cut)):
        at, left = strings.end[k] - 1, most
        while left and at >= strings.start[k]:
            if strings.chars[at] == separator:
                cut[k], left = at, left - 1
            at -= 1
    after = np.minimum(cut + 1, strings.end).astype(np.int32)
    return Strings(strings.chars, strings.start, cut), Strings(strings.chars, after, strings.end)


@hot
def _analysis(text: Bytes, at: int, end: int) -> tuple[int, int]:
    while at + 3 < end:
        if text[at] == A and text[at + 1] == F and text[at + 2] == EQUALS and not _IN_NAME[text[at - 1]]:
            break
        at += 1
    else:
        return end, end
    at, has_comma = at + 3, False
    for stop in range(at + 1, end - 1 if _IS_QUOTE[text[at]] else 0):
        # A quotation mark before the first comma is the lemma.
        if has_comma and text[stop] == text[at] and _ENDS_VALUE[text[stop + 1]]:
            return at + 1, stop
        has_comma |= text[stop] == COMMA
    stop = at
    while stop < end and text[stop] > BLANK and text[stop] != CLOSING:
        stop += 1
    return at, stop


@kernel
def find_analyses(features: Strings) -> Strings:
    """In SSF's `<fs af='lemma,n,m,sg' name='x'>`, the value of the first `af`, or else nothing."""
    start, end = np.empty_like(features.start), np.empty_like(features.end)
    for k in range(len(start)):
        start[k], end[k] = _analysis(features.chars, int(features.start[k]), int(features.end[k]))
    return Strings(features.chars, start, end)


def starts_with(strings: Strings, chars: str) -> Flags:
    """Whether each begins with one of these ASCII characters."""
    return np.isin(strings.chars[strings.start], list(chars.encode())) & (strings.end > strings.start)
