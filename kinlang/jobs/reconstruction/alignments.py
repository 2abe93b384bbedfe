"""The words of each set aligned in their own segments, as LingPy, EDICTOR and CLDF have them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from kinlang.io.wordlists.wordlist import WordList, with_lone_words
from kinlang.jobs.cognates.lexicon import Lexicon, encode
from kinlang.jobs.reconstruction.priors import choose_priors
from kinlang.kernels.ancestors.profiles import Sets, align_sets
from kinlang.kernels.arrays import Longs
from kinlang.linguistics.sounds import sounds_in

# A large set gains a column for each odd affix. Those that under this share of its words fill are pooled.
RARE_COLUMN = 0.05

# A column of sounds, how far after it among the pooled ones, and how far before that sound.
Place = tuple[int, int, int]
END = (1 << 30, 0, 0)


def encode_sets(words: WordList, sets: Longs) -> Lexicon:
    """Sets take the place of concepts, and a word that has none stands alone."""
    names = with_lone_words(sets).tolist()
    return encode(replace(words, concepts=list(map(str, names))), warn=False)


def align_segments(words: WordList, sets: Longs) -> list[str]:
    """Each word's segments in the columns of its set, with `-` for a gap."""
    lexicon = encode_sets(words, sets)
    batch = lexicon.concepts
    arrays = Sets(batch.words, batch.first_word, batch.first_entry, batch.entry_doculect, batch.entry_word)
    column, width = align_sets(arrays, choose_priors(lexicon, 1)[0])
    owner = np.repeat(np.arange(len(width)), np.diff(batch.words.start[batch.first_word]))
    cell = column + (width.cumsum() - width)[owner]
    is_rare = np.bincount(cell)[cell] < RARE_COLUMN * np.diff(batch.first_word)[owner]
    columns = np.where(is_rare, -1, column).tolist()
    first_sound = batch.words.start[batch.word_of_entry()][lexicon.row_entry].tolist()

    keys, members = list(zip(sets.tolist(), words.segments, strict=True)), defaultdict(list)
    for (number, segments), row in dict(zip(keys, range(len(keys)), strict=True)).items():
        if number >= 0 and segments:
            members[number].append((segments, first_sound[row]))
    aligned = {}
    for number, own in members.items():
        if len(own) > 1:
            cells = [dict(_places(segments.split(), columns, first)) for segments, first in own]
            places = sorted(set[Place]().union(*cells))
            for (segments, _), filled in zip(own, cells, strict=True):
                aligned[number, segments] = " ".join([filled.get(place, "-") for place in places])
    return [aligned.get(key, key[1]) for key in keys]


def _places(segments: Sequence[str], columns: Sequence[int], first: int) -> Iterator[tuple[Place, str]]:
    """A segment stands at its first sound. A tone or a boundary, which has none, stands before the next."""
    place, waiting = (-1, 0, 0), list[str]()
    for segment in [*segments, ""]:
        if not segment:
            place = END
        elif length := len(sounds_in(segment)):
            place = (columns[first], 0, 0) if columns[first] >= 0 else (place[0], place[1] + 1, 0)
            first += length
        else:
            waiting.append(segment)
            continue
        while waiting:
            yield (*place[:2], -len(waiting)), waiting.pop(0)
        if segment:
            yield place, segment
