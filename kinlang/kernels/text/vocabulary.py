"""Distinct word forms, and the keys by which a model looks them up."""

import unicodedata
from typing import NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray

from kinlang.kernels.arrays import Bytes, Flags, Hashes
from kinlang.kernels.hashing import mix
from kinlang.kernels.jit import hot, kernel
from kinlang.kernels.text.characters import DIGIT, MARK, UNSEEN, UPPER, Characters, characters, index_of
from kinlang.kernels.text.strings import (
    Strings,
    code_points,
    join_lines,
    split_lines,
    stack,
    string_at,
    to_text,
)

_UNSEEN = regex.compile(UNSEEN)
LONGEST_SHAPE = 5


class Vocabulary(NamedTuple):
    """Strings of code points. A key is the form in NFC, without joiners."""

    forms: Strings
    keys: Strings
    lower: NDArray[np.uint32]  # keys.chars in lower case
    hash: Hashes  # of the key
    lower_hash: Hashes
    shape: Hashes  # of the kinds of character, run by run: Xx for `Word`, 9-x for `12-fold`
    initial: Bytes  # the kind of the first character

    @property
    def is_capitalised(self) -> Flags:
        return self.initial == UPPER


def make_vocabulary(lines: str) -> Vocabulary:
    """The vocabulary of forms that each end in a line break."""
    forms = keys = split_lines(code_points(lines))
    unsettled = _may_need_normalising(forms, characters())
    if unsettled.any():
        text = _UNSEEN.sub("", to_text(join_lines(forms.take(unsettled))))
        forms, settled = stack([forms, split_lines(code_points(unicodedata.normalize("NFC", text)))])
        keys = Strings(forms.chars, forms.start.copy(), forms.end.copy())
        keys.start[unsettled], keys.end[unsettled] = settled.start, settled.end
    return _describe(forms, keys, characters())


@kernel
def _may_need_normalising(forms: Strings, table: Characters) -> Flags:
    found = np.zeros(len(forms.start), np.bool_)
    for k in range(len(found)):
        for char in string_at(forms, k):
            found[k] |= table.unsettled[index_of(char)]
    return found


@kernel
def _describe(forms: Strings, keys: Strings, table: Characters) -> Vocabulary:
    hashes = np.empty((3, len(keys.start)), np.uint64)
    lower, initial = keys.chars.copy(), np.zeros(len(keys.start), np.uint8)
    vocabulary = Vocabulary(forms, keys, lower, hashes[0], hashes[1], hashes[2], initial)
    _fill(vocabulary, table)
    return vocabulary


@hot
def _fill(words: Vocabulary, table: Characters) -> None:
    for k in range(len(words.hash)):
        key, lower = string_at(words.keys, k), words.lower[words.keys.start[k] :]
        cased = folded = shape = np.uint64(0)
        runs, previous = 0, np.int64(-1)
        for i, char in enumerate(key):
            kind = table.kind[index_of(char)]
            if kind == UPPER:
                lower[i] = table.lower[char]
            cased, folded = mix(cased, char), mix(folded, lower[i])
            # A second capital is a run of its own, so that `A` and `NATO` differ.
            run = np.int64(kind) + 16 * (kind == UPPER and i > 0) if kind <= DIGIT else np.int64(char) + 32
            if kind != MARK and run != previous and runs < LONGEST_SHAPE:
                shape, runs, previous = mix(shape, run), runs + 1, run
        words.hash[k], words.lower_hash[k], words.shape[k] = cased, folded, shape
        words.initial[k] = table.kind[index_of(key[0])] if len(key) else MARK
