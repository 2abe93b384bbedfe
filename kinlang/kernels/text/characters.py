"""What kind of character each code point is."""

from functools import cache
from typing import NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray

from kinlang.kernels.arrays import Bytes, Flags
from kinlang.kernels.jit import hot

# The kinds up to MARK make words.
LOWER, UPPER, CASELESS, DIGIT, MARK, SPACE, LINE_BREAK, STOP, CLOSER, PAUSE, SYMBOL = range(11)
TABLE_SIZE = 0x20001  # Beyond the second plane there are only ideographs, which the last entry stands for.

_KINDS = {
    SYMBOL: r"\p{P}\p{S}\p{No}",
    LOWER: r"\p{Ll}",
    UPPER: r"\p{Lu}\p{Lt}",
    DIGIT: r"\p{Nd}",
    MARK: r"\p{M}\p{Cf}\p{Emoji_Modifier}",
    SPACE: r"\p{Z}\p{Cc}\u200b\ufeff",
    LINE_BREAK: r"\n\r\x85\u2028\u2029",
    STOP: r"\p{Sentence_Terminal}|…",
    CLOSER: r"\p{Pe}\p{Pf}\p{Pi}'\"",
    PAUSE: ",;:",
}
# Joiners and other format characters change how a word is drawn, but not which word it is.
UNSEEN = r"\p{Cf}"


class Characters(NamedTuple):
    kind: Bytes
    lower: NDArray[np.uint32]
    unsettled: Flags  # whether normalising a word with this character might change it


@cache
def characters() -> Characters:
    lower = np.arange(TABLE_SIZE, dtype=np.uint32)
    everything = lower.tobytes().decode("utf-32-le", "surrogatepass")
    kind, unsettled = np.full(TABLE_SIZE, CASELESS, np.uint8), np.zeros(TABLE_SIZE, np.bool_)
    for value, members in _KINDS.items():
        for run in regex.finditer(f"[{members}]+", everything):
            kind[run.start() : run.end()] = value
    # Marks with a combining class may need reordering, but a virama (class 9) among vowel signs does not.
    for run in regex.finditer(rf"[{UNSEEN}\P{{NFC_QC=Yes}}]+|[^\p{{ccc=0}}\p{{ccc=9}}]+", everything):
        unsettled[run.start() : run.end()] = True
    capitals = np.flatnonzero(kind == UPPER).tolist()
    lower[capitals] = [ord(chr(capital).lower()[0]) for capital in capitals]
    return Characters(kind, lower, unsettled)


@hot
def index_of(char: int) -> np.uint32:
    """A code point's place in the tables."""
    return np.uint32(min(char, TABLE_SIZE - 1))


@hot
def decode_at(text: Bytes, at: int) -> tuple[int, int]:
    """The code point at a byte of UTF-8, and where the next begins. Past the end there are spaces."""
    if at >= len(text):
        return 32, at
    i, one = np.uint64(at), np.uint64(1)
    lead = np.int64(text[i])
    if lead < 0xC0 or at + 1 + (lead >= 0xE0) + (lead >= 0xF0) >= len(text):
        return lead if lead < 0x80 else 0xFFFD, at + 1  # type: ignore[return-value]
    char = lead << 6 | text[i + one] & 0x3F
    if lead < 0xE0:
        return char & 0x7FF, at + 2
    char = char << 6 | text[i + one + one] & 0x3F
    if lead < 0xF0:
        return char & 0xFFFF, at + 3
    return (char << 6 | text[i + one + one + one] & 0x3F) & 0x1FFFFF, at + 4
