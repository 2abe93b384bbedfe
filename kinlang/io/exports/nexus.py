"""Cognate sets as a Nexus matrix: a row for each doculect, and a binary character for each set."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from kinlang.errors import KinlangError
from kinlang.io.exports.naming import identifiers
from kinlang.io.wordlists.wordlist import WordList
from kinlang.kernels.arrays import Longs
from kinlang.linguistics.sounds import sounds_of

LONGEST_RUN = 50_000  # MrBayes reads a row as words, which may have 100,000 letters.


def as_nexus(words: WordList, sets: Longs, ascertained: bool) -> Iterator[bytes]:
    """A doculect has `?` for the sets of a concept for which it has no word in any set.

    With `ascertained`, each concept begins with a character that no doculect has. BEAST needs that to
    correct for the sets that were never observed.
    """
    rows = np.flatnonzero((sets >= 0) & [bool(sounds_of(segments)) for segments in words.segments])
    if not len(rows):
        raise KinlangError(f"{words.source} has no word with sounds in any set")
    doculects, concepts = list(dict.fromkeys(words.doculects)), dict[str, int]()
    doculect = np.array(list(map({name: at for at, name in enumerate(doculects)}.get, words.doculects)))[rows]
    concept = np.array([concepts.setdefault(words.concepts[row], len(concepts)) for row in rows.tolist()])
    keys, column = np.unique(concept << 32 | sets[rows], return_inverse=True)
    column += (concept + 1) * ascertained
    sizes = np.bincount(keys >> 32) + ascertained
    bounds, taxa, groups = (
        np.append(0, sizes.cumsum()),
        identifiers(doculects, "L"),
        identifiers(concepts, "C"),
    )

    labels = np.repeat([f"{group}_ascertainment" for group in groups], sizes).astype(object)
    labels[np.unique(column)] = [f"{groups[key >> 32]}_{key % (1 << 32) + 1}" for key in keys.tolist()]
    # MrBayes refuses a CHARLABELS command, so the labels are a comment.
    listed = "".join(f"{number} {label}\n" for number, label in enumerate(labels, 1))
    yield (
        f"#NEXUS\n\n[Characters:\n{listed}]\n\n"
        f"BEGIN DATA;\nDIMENSIONS NTAX={len(taxa)} NCHAR={len(labels)};\n"
        'FORMAT DATATYPE=STANDARD MISSING=? GAP=- SYMBOLS="01";\nMATRIX\n'
    ).encode()
    order, width = np.argsort(doculect, kind="stable"), max(map(len, taxa))
    for taxon, own in zip(
        taxa, np.split(order, np.bincount(doculect, minlength=len(taxa)).cumsum()), strict=False
    ):
        states = np.full(len(sizes), ord("?"), np.uint8)
        states[concept[own]] = ord("0")
        states = np.repeat(states, sizes)
        states[column[own]] = ord("1")
        runs = (states[at : at + LONGEST_RUN].tobytes() for at in range(0, len(states), LONGEST_RUN))
        yield b" ".join([taxon.ljust(width).encode(), *runs]) + b"\n"
    yield b";\nEND;\n"
    if ascertained:  # BEAUti makes a partition of each.
        spans = zip(groups, pairwise(bounds.tolist()), strict=True)
        lines = (f"CHARSET {group} = {start + 1}-{end};\n" for group, (start, end) in spans)
        yield f"\nBEGIN ASSUMPTIONS;\n{''.join(lines)}END;\n".encode()
