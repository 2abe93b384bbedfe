"""Words by tags, as sparse matrices."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from kinlang.kernels.arrays import Hashes
from kinlang.kernels.text.vocabulary import make_vocabulary
from kinlang.taggers.labels import Entry, Tag, numbered


def tally(row: Any, column: Any, count: Any, shape: tuple[int, int]) -> sparse.csr_array:
    """The matrix that adds up each count at its row and column."""
    places = np.asarray(row, np.int64), np.asarray(column, np.int64)
    return sparse.csr_array((np.broadcast_to(count, len(row)).astype(float), places), shape)


def shares(counts: sparse.csr_array) -> sparse.csr_array:
    """Each row scaled to a sum of 1."""
    return sparse.diags_array(1 / np.maximum(counts.sum(axis=1), 1e-30)) @ counts


def count_by_tag(entries: Mapping[Entry, int], tags: Sequence[Tag]) -> tuple[list[str], sparse.csr_array]:
    """The distinct forms, and their (forms, tags) counts."""
    number, ordered = {tag: at for at, tag in enumerate(tags)}, sorted(entries.items())
    forms = [entry.form for entry, _ in ordered]
    distinct = list(dict.fromkeys(forms))
    columns, counts = [number[entry.tag] for entry, _ in ordered], [count for _, count in ordered]
    return distinct, tally(numbered(forms), columns, counts, (len(distinct), len(tags)))


def count_tags(entries: Mapping[Entry, int]) -> Counter[Tag]:
    counts = Counter[Tag]()
    for entry, count in entries.items():
        counts[entry.tag] += count
    return counts


def look_up_keys(forms: Iterable[str]) -> Hashes:
    """As a tagger finds a word: whatever its Unicode normal form, and without joiners."""
    return make_vocabulary("".join(f"{form}\n" for form in forms)).hash


def given_tags(entries: Mapping[Entry, int], forms: Sequence[str], tags: Sequence[Tag]) -> sparse.csr_array:
    """(forms, tags) each form's shares of the tags in `entries`, or an empty row."""
    known, counts = count_by_tag(entries, tags)
    keys, key = np.unique(np.append(look_up_keys(forms), look_up_keys(known)), return_inverse=True)
    by_key = tally(key[len(forms) :], np.arange(len(known)), 1, (len(keys), len(known))) @ counts
    return shares(by_key)[key[: len(forms)]]
