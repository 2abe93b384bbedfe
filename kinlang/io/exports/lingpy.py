"""The word list as LingPy and EDICTOR want it: numbered rows, their own headers, and alignments."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from kinlang.io.exports.naming import beside, ids_or_numbers
from kinlang.io.tables import Columns
from kinlang.io.wordlists.wordlist import WordList
from kinlang.kernels.arrays import Longs

# One of the two tools would take a column of these names for one of ours, or expect numbers in it.
RESERVED = (
    "LANGUAGE", "LANGUAGES", "DOCULECTS", "TAXON", "TAXA", "CONCEPTLIST", "GLOSS", "CONCEPTS", "SEGMENTS",
    "IPATOKENS", "TOKENIZED_COUNTERPART", "COGIDS",
)  # fmt: skip
_NUMBER = re.compile(r"[1-9][0-9]{0,14}")


def are_numbered(ids: Sequence[str]) -> bool:
    return all(map(_NUMBER.fullmatch, ids))


def lingpy_columns(
    words: WordList, sets: Longs, alignments: Sequence[str], added: Mapping[str, Any]
) -> Columns:
    own = {
        "ID": ids_or_numbers(words.ids, _NUMBER),
        "DOCULECT": words.doculects,
        "CONCEPT": words.concepts,
        "IPA": words.forms(),
        "TOKENS": words.segments,
        "ALIGNMENT": alignments,
        "COGID": list(map(str, (sets + 1).tolist())),
    }
    # An earlier run's PROTOFORM does not go with these sets.
    others = beside(list(own.items()), words.titled, [*RESERVED, *added, "PROTOFORM"])
    return [*own.items(), *others, *added.items()]
