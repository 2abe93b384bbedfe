"""The words of a training corpus, with their tags and counts."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kinlang.kernels.arrays import Bytes, Hashes, Ints, Longs
from kinlang.kernels.hashing import build_table, find_all
from kinlang.kernels.text.strings import as_chars, to_text
from kinlang.kernels.text.vocabulary import Vocabulary, make_vocabulary
from kinlang.taggers.labels import Entry, Tagset, numbered


@dataclass(frozen=True)
class Lexicon:
    forms: Bytes  # UTF-8, a form a line
    entries: Longs  # rows of (form, tag, count)

    @classmethod
    def from_counts(cls, counts: Mapping[Entry, int], tagset: Tagset) -> "Lexicon":
        """The lexicon with one row for each entry, in their order."""
        forms = "".join(f"{form}\n" for form in dict.fromkeys(entry.form for entry in counts))
        tags = [tagset.number[entry.tag] for entry in counts]
        columns = numbered(entry.form for entry in counts), tags, list(counts.values())
        return cls(as_chars(forms.encode()), np.column_stack(columns).astype(np.int64))

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return make_vocabulary(to_text(self.forms))

    @property
    def word(self) -> Ints:
        return self.entries[:, 0].astype(np.int32)

    @property
    def tag(self) -> Ints:
        return self.entries[:, 1].astype(np.int32)

    @property
    def count(self) -> Longs:
        return self.entries[:, 2]

    @cached_property
    def _table(self) -> Hashes:
        return build_table(self.vocabulary.hash)

    def find(self, hashes: Hashes) -> Ints:
        """The first form with each key, or ABSENT."""
        return find_all(self._table, hashes)
