"""Find the words of CoNLL-U text."""

import numpy as np

from kinlang.kernels.arrays import Bytes, Ints
from kinlang.kernels.jit import hot, kernel
from kinlang.kernels.text.strings import NEWLINE, Strings

ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(10)
COLUMNS = 10
FINE, WRONG_WIDTH, BAD_ID, EMPTY_FORM = range(4)
TAB, BLANK, HASH, ZERO, NINE, DASH, DOT = map(ord, "\t #09-.")


@hot
def _word_number(identifier: Bytes) -> int:
    """The ID if it is a whole number, 0 for a range or an empty node, and -1 for anything else."""
    number, separators = 0, 0
    for at, char in enumerate(identifier):
        if ZERO <= char <= NINE:
            number = min(number * 10 + char - ZERO, 1 << 30)
        elif char in (DASH, DOT) and 0 < at < len(identifier) - 1:
            separators += 1
        else:
            return -1
    return 0 if separators == 1 else number if number and not separators else -1


@hot
def _scan(text: Bytes, fields: Ints, sentence_start: Ints, faults: Bytes) -> tuple[int, int]:
    words = sentences = at = 0
    is_open = False
    for line in range(len(faults)):
        row, width, filled = fields[words], 1, 0
        row[0] = at
        while text[np.uint64(at)] != NEWLINE:
            char = text[np.uint64(at)]
            if char == TAB:
                row[min(width, COLUMNS + 1)] = at + 1
                width += 1
            elif char != BLANK:
                filled = width
            at += 1
        at += 1
        row[min(width, COLUMNS + 1)] = at
        if not filled:
            is_open = False
        elif text[row[0]] != HASH:
            number = _word_number(text[row[ID] : row[FORM] - 1])
            if width < COLUMNS or filled > COLUMNS:
                faults[line] = WRONG_WIDTH
            elif number < 0:
                faults[line] = BAD_ID
            elif row[LEMMA] == row[FORM] + 1:
                faults[line] = EMPTY_FORM
            elif number:
                if number == 1 or not is_open:
                    sentence_start[sentences] = words
                    sentences += 1
                is_open = True
                words += 1
    return words, sentences


@kernel
def scan_conllu(text: Bytes) -> tuple[Ints, Ints, Bytes]:
    """Scan text that ends in a line break. Returns `fields`, the sentence starts, and each line's fault.

    Column c of word k is text[fields[k, c] : fields[k, c + 1] - 1].
    """
    lines = 0
    for char in text:
        lines += char == NEWLINE
    fields, sentence_start = np.empty((lines + 1, COLUMNS + 2), np.int32), np.empty(lines + 1, np.int32)
    faults = np.zeros(lines, np.uint8)
    words, sentences = _scan(text, fields, sentence_start, faults)
    sentence_start[sentences] = words
    return fields[:words], sentence_start[: sentences + 1], faults


def column_of(text: Bytes, fields: Ints, column: int, last: int | None = None) -> Strings:
    """Each word's cell in a column, or its cells from that one to the last."""
    return Strings(text, fields[:, column].copy(), fields[:, (last or column) + 1] - 1)
