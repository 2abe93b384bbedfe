"""Split UTF-8 text into tokens and sentences.

A token depends only on the text between the spaces around it, and a sentence end only on the
tokens beside it. So text that is cut at a sentence end gives the same tokens as the whole.
"""

import numpy as np

from kinlang.kernels.arrays import Bytes, Ints
from kinlang.kernels.jit import hot, kernel
from kinlang.kernels.text.abbreviations import Lexis, is_abbreviation
from kinlang.kernels.text.characters import (
    CASELESS,
    CLOSER,
    DIGIT,
    LINE_BREAK,
    LOWER,
    MARK,
    PAUSE,
    SPACE,
    STOP,
    UPPER,
    decode_at,
    index_of,
)
from kinlang.kernels.text.strings import Strings

DOT, DANDA, DOUBLE_DANDA, BAR, JOINER = map(ord, ".।॥|\u200d")
HYPHENS = tuple(map(ord, "-‐‑_@"))
APOSTROPHES = tuple(map(ord, "'’"))
NUMBER_SEPARATORS = tuple(map(ord, ".,:/"))
OUTSIDE_URLS = tuple(map(ord, '<>"“”।॥'))
COLON, SLASH, OPENING, CLOSING, CR, LF, W = map(ord, ":/()\r\nw")


@hot
def _peek(text: Bytes, at: int, known: Lexis) -> tuple[int, int, int]:
    """The character at a byte, its kind, and where the next begins."""
    char, after = decode_at(text, at)
    return char, known.kind[index_of(char)], after


@hot
def _url_end(text: Bytes, at: int, known: Lexis) -> int:
    """Up to the next space, less the punctuation that follows the address."""
    end, depth = at, 0
    while True:
        char, kind, at = _peek(text, at, known)
        depth += (char == OPENING) - (char == CLOSING)
        if kind in (SPACE, LINE_BREAK) or char in OUTSIDE_URLS or depth < 0:
            return end
        if kind not in (STOP, PAUSE, CLOSER) or char == CLOSING:
            end = at


@hot
def _word_end(text: Bytes, start: int, known: Lexis) -> int:
    at, piece, last, is_dotted = start, start, MARK, False
    while True:
        char, kind, after = _peek(text, at, known)
        if kind <= MARK:
            at, last = after, last if kind == MARK else kind
            continue
        if kind in (SPACE, LINE_BREAK):
            return at
        following, next_kind, beyond = _peek(text, after, known)
        is_scheme = char == COLON and following == SLASH and decode_at(text, beyond)[0] == SLASH
        if is_scheme or (
            char == DOT and at == start + 3 and text[start] == text[start + 1] == text[at - 1] == W
        ):
            return _url_end(text, at, known)
        if char == DOT and last != DIGIT:
            # The last piece of `t.ex.` is an abbreviation too, but not that of `example.com.`
            is_short = is_abbreviation(text[piece:at], known) or (
                is_dotted and at - piece <= 2 + 4 * (last == CASELESS)
            )
            if next_kind > DIGIT or not (is_short or (next_kind == LOWER and last != CASELESS)):
                return after if is_short and following != DOT else at
            is_dotted = is_short or at - piece <= 2
            piece = after
        elif not (
            (char in HYPHENS and next_kind <= DIGIT)
            or (char in APOSTROPHES and last <= UPPER and next_kind <= UPPER)
            or (char in NUMBER_SEPARATORS and last == next_kind == DIGIT)
        ):
            return at
        at = after


@hot
def _symbol_end(text: Bytes, start: int, known: Lexis) -> int:
    """A run such as `...` or `||` is one token, and so is an emoji sequence."""
    first, first_kind, at = _peek(text, start, known)
    repeats, previous = first_kind == STOP or first in HYPHENS, first
    while True:
        char, kind, after = _peek(text, at, known)
        if not (kind == MARK or (repeats and char == first) or (previous == JOINER and kind > PAUSE)):
            return at
        at, previous = after, char


@hot
def _is_verse_number(text: Bytes, end: int, known: Lexis) -> bool:
    """Whether a danda follows the number that ends here, as in `॥ १२ ॥`."""
    char, _, after = _peek(text, end, known)
    return (decode_at(text, after)[0] if char == 32 else char) in (DANDA, DOUBLE_DANDA, BAR)


@hot
def _scan(
    text: Bytes, known: Lexis, breaks_to_end: int, stops_end: bool, tokens: Strings, sentence_start: Ints
) -> tuple[int, int]:
    at = count = sentences = 0
    breaks, stop, is_quoted = breaks_to_end, 0, False
    while at < len(text):
        char, kind, after = _peek(text, at, known)
        if kind in (SPACE, LINE_BREAK):
            breaks += kind == LINE_BREAK and not (char == CR and decode_at(text, after)[0] == LF)
            at = after
            continue
        end = _word_end(text, at, known) if kind <= MARK else _symbol_end(text, at, known)
        is_closing = kind == CLOSER and count > 0 and tokens.end[count - 1] == at
        goes_on = (
            kind in (STOP, PAUSE)
            or (kind == LOWER and stop not in (DANDA, DOUBLE_DANDA))
            or is_closing
            or (kind == DIGIT and stop in (DANDA, DOUBLE_DANDA, BAR) and _is_verse_number(text, end, known))
            # Without capitals, `"Why?" he asked` cannot be told from two sentences, and is commoner.
            or (kind == CASELESS and is_quoted and stop not in (DOT, DANDA, DOUBLE_DANDA, BAR))
        )
        if breaks >= breaks_to_end or (stops_end and stop and not goes_on):
            sentence_start[sentences] = count
            sentences += 1
        is_quoted = is_closing
        stop = char if kind == STOP else stop if is_closing else 0
        tokens.start[count], tokens.end[count] = at, end
        at, count, breaks = end, count + 1, 0
    return count, sentences


@kernel
def tokenise(text: Bytes, known: Lexis, breaks_to_end: int, stops_end: bool) -> tuple[Strings, Ints]:
    """The tokens, and the first token of each sentence followed by their total.

    A sentence ends at `breaks_to_end` line breaks in a row and, with `stops_end`, at its punctuation.
    """
    # Untouched pages cost nothing, so there is room for a token in every byte.
    tokens = Strings(text, np.empty(len(text), np.int32), np.empty(len(text), np.int32))
    sentence_start = np.empty(len(text) + 1, np.int32)
    count, sentences = _scan(text, known, breaks_to_end, stops_end, tokens, sentence_start)
    sentence_start[sentences] = count
    return Strings(text, tokens.start[:count], tokens.end[:count]), sentence_start[: sentences + 1]
