"""The labels of a stretch of text, as arrays with an item for each token."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kinlang.kernels.arrays import Bytes, Ints
from kinlang.kernels.text import conllu
from kinlang.kernels.text.cells import trim
from kinlang.kernels.text.strings import (
    Strings,
    chain,
    intern,
    intern_rows,
    join,
    map_distinct,
    or_else,
    to_list,
)
from kinlang.taggers.labels import EMPTY, Entry, Sample, Tag, numbered

_SUFFIX = re.compile(r"(?:^|\|)Suffix=([^|]*)")


class Labelling(NamedTuple):
    forms: Strings
    lemmas: Strings
    tag: Ints  # numbers of `tags`
    suffix: Ints  # numbers of `suffixes`
    tags: Sequence[Tag]
    suffixes: Sequence[str]

    def cut(self, tokens: slice) -> "Labelling":
        return Labelling(
            self.forms.take(tokens),
            self.lemmas.take(tokens),
            self.tag[tokens],
            self.suffix[tokens],
            *self[-2:],
        )

    @classmethod
    def joined(cls, parts: Sequence["Labelling"]) -> "Labelling":
        if len(parts) == 1:
            return parts[0]
        tags, suffixes, tag, suffix = list[Tag](), list[str](), [], []
        for part in parts:
            tag.append(part.tag + len(tags))
            suffix.append(part.suffix + len(suffixes))
            tags += part.tags
            suffixes += part.suffixes
        # Each part's strings are copied out first, or all of its text would be.
        forms = chain([join(part.forms, 1, False) for part in parts])
        lemmas = chain([join(part.lemmas, 1, False) for part in parts])
        return cls(forms, lemmas, np.concatenate(tag), np.concatenate(suffix), tags, suffixes)


def _tag(cells: str) -> Tag:
    return Tag(*(cell.strip() or EMPTY for cell in cells.split("\t")))


def _suffix(misc: str) -> str:
    return found[1].strip().replace(r"\p", "|") or EMPTY if (found := _SUFFIX.search(misc)) else EMPTY


def read_labelling(source: Bytes) -> tuple[Labelling, Ints]:
    """The words of CoNLL-U text, and where its sentences start."""
    fields, sentence_start, _ = conllu.scan_conllu(source)
    tag, tags = map_distinct(_tag, conllu.column_of(source, fields, conllu.UPOS, conllu.FEATS))
    misc, suffixes = map_distinct(_suffix, conllu.column_of(source, fields, conllu.MISC))
    forms, lemmas = (conllu.column_of(source, fields, column) for column in (conllu.FORM, conllu.LEMMA))
    names = list(dict.fromkeys(suffixes))
    return Labelling(
        forms, or_else(trim(lemmas), EMPTY), tag, numbered(suffixes)[misc], tags, names
    ), sentence_start


def read_sample(source: Bytes) -> Sample:
    words, sentence_start = read_labelling(source)
    tokens, firsts = intern_rows(intern(words.forms)[0], intern(words.lemmas)[0], words.tag, words.suffix)
    entries = map(
        Entry,
        to_list(words.forms.take(firsts)),
        map(words.tags.__getitem__, words.tag[firsts].tolist()),
        to_list(words.lemmas.take(firsts)),
        map(words.suffixes.__getitem__, words.suffix[firsts].tolist()),
    )
    return Sample(list(entries), tokens, sentence_start)
