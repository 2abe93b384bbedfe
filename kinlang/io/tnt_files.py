"""TnT's lexicon (`.lex`) and n-gram (`.123`) files."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from kinlang.collector import without_collection
from kinlang.errors import KinlangError, raise_problems
from kinlang.io.files import Location, read_text, write_bytes
from kinlang.kernels.text.strings import split_lines, to_list
from kinlang.taggers.labels import TAG_COLUMNS, Entry, Tag
from kinlang.taggers.tagger import Tagger, build_tnt
from kinlang.taggers.tnt import UNUSED, NGrams, State, Tnt

COMMENT = "%%"
# TnT's tags are single words, so a comment says which columns a tag joins.
COLUMNS_NOTE, JOINER = f"{COMMENT} kinlang columns: ", "¦"
SETTINGS = ("@USECASE", "@CAPCODE", "@UNKNOWN")


def _lines(text: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip() and not line.startswith(COMMENT):
            yield number, line.rstrip()


@without_collection()
def read_tnt(lexicon_file: Location, ngram_file: Location) -> Tagger:
    counts, tags, columns = read_tnt_lexicon(lexicon_file)
    return build_tnt(counts, _read_ngrams(ngram_file, tags), columns)


def read_tnt_lexicon(lexicon_file: Location) -> tuple[Counter[Entry], dict[str, State], list[str]]:
    """The entries, the state that each name of a tag stands for, and the columns that they fill."""
    text = read_text(lexicon_file)
    notes = [
        line.removeprefix(COLUMNS_NOTE).split()
        for line in text.split("\n", 5)
        if line.startswith(COLUMNS_NOTE)
    ]
    columns = [name for name in TAG_COLUMNS if notes and name in notes[0]] or ["xpos"]
    counts, tags, problems = Counter[Entry](), dict[str, Tag](), []
    for number, line in _lines(text):
        form, *rest = line.strip().split("\t" if "\t" in line.strip() else None, 1)
        cells = "".join(rest).split()
        if form in SETTINGS:
            continue
        if len(cells) < 3 or len(cells) % 2 == 0 or not all(map(str.isdecimal, cells[::2])):
            problems.append((number, "expected a word, its count, and pairs of a tag and a count"))
            continue
        for name, count in zip(cells[1::2], map(int, cells[2::2]), strict=True):
            if count:
                if name not in tags:
                    tags[name] = Tag(**dict(zip(columns, name.split(JOINER, len(columns) - 1), strict=False)))
                counts[Entry(form.strip(), tags[name])] += count
    raise_problems(str(lexicon_file), problems)
    if not counts:
        raise KinlangError(f"{lexicon_file} holds no words")
    return counts, {name: (tag, False) for name, tag in tags.items()}, columns


def _read_ngrams(location: Location, states: dict[str, State]) -> NGrams:
    """A line gives its tags in full, or leaves out with tabs those that it shares with the line above."""
    named, tags, problems = Counter[tuple[str, ...]](), list[str](), []
    for number, line in _lines(read_text(location)):
        *own, count = line.split()
        shared = len(line) - len(line.lstrip("\t"))
        if not own or not count.isdecimal() or shared > len(tags) or shared + len(own) > 3:
            problems.append((number, "expected one to three tags and a count"))
            continue
        tags = [*tags[:shared], *own]
        named[tuple(tags)] += int(count)
    raise_problems(str(location), problems)
    names = {name for ngram in named for name in ngram}
    if not names & states.keys():
        raise KinlangError(f"{location} has none of the lexicon's tags")
    # The tag that no word has marks the sentence's edge. Any further ones can never be chosen.
    edge = max(sorted(names - states.keys()), key=lambda name: named[name,], default=None)
    states = states if edge is None else states | {edge: None}
    ngrams = NGrams(
        {
            tuple(map(states.get, ngram)): count
            for ngram, count in named.items()
            if states.keys() >= set(ngram)
        }
    )
    # Two edges begin a sentence, but the second is given, not predicted.
    ngrams[None,] -= ngrams.pop((None, None), 0)
    return +ngrams


def write_tnt(tagger: Tagger, stem: str) -> None:
    """Write `stem.lex` and `stem.123`. They have no place for lemmas, or for capitals in the n-grams."""
    if not isinstance(tagger.sequence, Tnt):
        raise KinlangError("only a model trained with --method tnt can be written as TnT's files")
    columns = [name for name in TAG_COLUMNS if name in tagger.tagset.columns]
    names = [
        "_".join(JOINER.join(getattr(tag, name) for name in columns).split()) for tag in tagger.tagset.tags
    ]
    _write(f"{stem}.lex", [COLUMNS_NOTE + " ".join(columns), *_lexicon_lines(tagger, names)])
    edge = "SENT"
    while edge in names:
        edge += "_"
    _write(
        f"{stem}.123",
        [f"{COMMENT} {edge} is the edge of a sentence.", *_ngram_lines(tagger.sequence, [*names, edge])],
    )


def _write(location: str, lines: Sequence[str]) -> None:
    write_bytes(location, "".join(f"{line}\n" for line in lines).encode())


def _lexicon_lines(tagger: Tagger, names: Sequence[str]) -> Iterator[str]:
    lexicon, forms = tagger.lexicon, split_lines(tagger.lexicon.forms)
    pairs, of_entry = np.unique(lexicon.entries[:, 0] * len(names) + lexicon.tag, return_inverse=True)
    (form, tag), count = np.divmod(pairs, len(names)), np.bincount(of_entry, lexicon.count).astype(np.int64)
    order = np.lexsort((-count, form))
    cells = [
        f"\t{names[one]}\t{times}"
        for one, times in zip(tag[order].tolist(), count[order].tolist(), strict=True)
    ]
    bounds = np.searchsorted(form, np.arange(len(forms.start) + 1))
    totals = np.diff(np.append(0, count.cumsum())[bounds]).tolist()
    for word, total, (first, last) in zip(to_list(forms), totals, pairwise(bounds.tolist()), strict=True):
        yield f"{' ' * word.startswith(COMMENT)}{word}\t{total}{''.join(cells[first:last])}"


def _ngram_lines(tnt: Tnt, names: Sequence[str]) -> Iterator[str]:
    counts, edge = Counter[tuple[str, ...]](), names[-1]
    for *states, count in tnt.ngrams.tolist():
        counts[tuple(names[state // 2] for state in states if state != UNUSED)] += count
    if starts := sum(count for ngram, count in counts.items() if ngram[:2] == (edge, edge)):
        counts.update({(edge,): starts, (edge, edge): starts})
    for ngram in sorted({ngram[:length] for ngram in counts for length in (1, 2, 3)}):
        yield "\t" * (len(ngram) - 1) + f"{ngram[-1]}\t{counts[ngram]}"
