"""Tables of a language's words with their possible tags, or with their morphological analyses."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import cache

from kinlang.collector import without_collection
from kinlang.errors import KinlangError, log, raise_problems, some_of
from kinlang.io.files import Location
from kinlang.io.tables import name_key, read_table
from kinlang.taggers.labels import EMPTY, Entry, Tag
from kinlang.taggers.transfer.analyses import Analysis, parse_analysis

WORD_NAMES = ("FORM", "WORDFORM", "WORD", "TOKEN", "INFLECTED")
TAG_NAMES = ("TAG", "TAGS", "POS", "POSTAG", "UPOS", "XPOS")
ANALYSIS_NAMES = ("ANALYSIS", "ANALYSES", "MORPHOLOGY", "MORPH", "FEATURES", "FEATS")

Rows = list[tuple[int, list[str]]]


def _key(name: str) -> str:
    return name_key(name).rstrip("0123456789")


def _read_rows(location: Location, label_names: Sequence[str]) -> tuple[list[str], Rows]:
    """The header's keys, or none if there is no header; and each row with its line."""

    def score(row: Sequence[str]) -> float:
        keys = set(map(_key, row))
        return float(bool(keys.intersection(WORD_NAMES) and keys.intersection(label_names)))

    table = read_table(location, score)
    rows = [(table.header_line, table.header), *zip(table.lines, table.rows, strict=True)]
    # A word may be `#` or begin with one, but then it has a label beside it.
    rows = [(line, [cell.strip() for cell in row]) for line, row in rows if row[1:] or row[0][:1] != "#"]
    header = list(map(_key, rows.pop(0)[1])) if score(table.header) else []
    if not rows:
        raise KinlangError(f"{location} holds no words")
    return header, rows


def _column(header: Sequence[str], names: Sequence[str]) -> int:
    return next(header.index(name) for name in names if name in header)


def _cell(row: Sequence[str], at: int) -> str:
    return " ".join(row[at].split()) if at < len(row) else ""


def _tags_in(cell: str, known: Collection[str] = ()) -> list[str]:
    """Several tags are divided by spaces or commas, but a tag may itself be a comma or hold one."""
    names = [name for name in cell.split() if name != EMPTY]
    if cell in known or "=" in cell:
        return names
    return [part for name in names for part in name.replace(",", " ").split() or [name]]


@without_collection()
def read_lexicon(location: Location, known: Mapping[str, Collection[str]]) -> list[Entry]:
    """Each word with each of its tags.

    `known` holds the source's main tags under `upos` and `xpos`. They tell which of the two a column
    is and, where there is no header, which columns hold tags.
    """
    header, rows = _read_rows(location, TAG_NAMES)

    @cache
    def tags_at(at: int) -> Counter[str]:
        cells = Counter(_cell(row, at) for _, row in rows)
        return Counter(name for cell, uses in cells.items() for name in _tags_in(cell) * uses)

    def share_known(at: int, column: str) -> float:
        mains, tags = known.get(column, ()), tags_at(at)
        return sum(uses for name, uses in tags.items() if Tag(xpos=name).main in mains) / max(tags.total(), 1)

    if header:
        word_at = _column(header, WORD_NAMES)
        places = [at for at, name in enumerate(header) if name in TAG_NAMES]
    else:
        word_at, width = 0, max(len(row) for _, row in rows)
        places = [at for at in range(1, width) if max(share_known(at, column) for column in known) > 0.5]
        places = places or [1]
        opening, *others = (_cell(row, places[0]) for _, row in rows)
        is_tag = any(Tag(xpos=name).main in tags for name in _tags_in(opening) for tags in known.values())
        is_prose = Tag(xpos=opening).main != Tag(xpos=opening).main.upper()
        if is_prose and others and not is_tag and opening not in others:
            log.info(
                "%s, line %d: read as a header, since %r is no known tag", location, rows.pop(0)[0], opening
            )
    first = places[0]
    column = "upos" if share_known(first, "upos") > share_known(first, "xpos") else "xpos"
    named = {name.lower(): header.index(name) for name in ("UPOS", "XPOS", "FEATS") if name in header}

    @cache
    def tags_of(cells: tuple[str, ...]) -> list[Tag]:
        labels = {name: _cell(cells, at) or EMPTY for name, at in named.items()}
        if {"upos", "xpos"} <= named.keys():
            return [Tag(**labels)] * (labels["upos"] != EMPTY)
        names = [name for at in places for name in _tags_in(_cell(cells, at), known.get(column, ()))]
        return [Tag(**{column: name, "feats": labels.get("feats", EMPTY)}) for name in names]

    entries, problems, used = [], [], {*places, *named.values()}
    for line, row in rows:
        word, tags = _cell(row, word_at), tags_of(tuple(cell * (at in used) for at, cell in enumerate(row)))
        if not word or not tags:
            problems.append((line, "expected a word and one or more tags"))
        entries += [Entry(word, tag) for tag in tags]
    raise_problems(str(location), problems)
    return entries


@without_collection()
def read_analyses(location: Location) -> tuple[list[tuple[str, str]], dict[str, Analysis]]:
    """The (word, analysis) pairs, and what each analysis means.

    Without a header, the columns are those two, or UniMorph's lemma, word and features.
    """
    header, rows = _read_rows(location, ANALYSIS_NAMES)
    if header:
        word_at, analysis_at = _column(header, WORD_NAMES), _column(header, ANALYSIS_NAMES)
    else:
        word_at = int(sum(len(row) > 2 and bool(row[2]) for _, row in rows) > len(rows) / 2)
        analysis_at = word_at + 1
    pairs = [(_cell(row, word_at), _cell(row, analysis_at)) for _, row in rows]
    parsed = {text: parse_analysis(text) for text in dict.fromkeys(text for _, text in pairs)}
    meanings = {text: analysis for text, analysis in parsed.items() if analysis is not None}
    if not meanings:
        raise KinlangError(
            f"{location}: cannot read analyses such as {some_of(list(map(repr, parsed)), 3)}. Write them as "
            "n.m.sg.3.o, as NOUN|Case=Nom or as UniMorph's N;SG;NOM. A table of tags is a --lexicon."
        )
    problems = [
        (line, f"cannot read the analysis {text!r}" if word and text else "expected a word and its analysis")
        for (line, _), (word, text) in zip(rows, pairs, strict=True)
        if not word or text not in meanings
    ]
    raise_problems(str(location), problems)
    return pairs, meanings
