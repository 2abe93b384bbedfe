"""Tagged shards as CoNLL-U, or in the vertical format of Reddy's tagger."""

import re
import unicodedata
from collections.abc import Generator, Iterable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from kinlang.io.corpora.converters import suffix_item
from kinlang.io.corpora.documents import newdoc_comment
from kinlang.io.stores.tagged_corpus import TaggedShard
from kinlang.kernels.arrays import Bytes, Flags, Ints
from kinlang.kernels.text import conllu
from kinlang.kernels.text.strings import (
    Strings,
    as_chars,
    from_list,
    map_distinct,
    paste,
    split_lines,
    stream,
    to_text,
)
from kinlang.taggers.labels import COMPOUND_FIELDS, EMPTY, TAG_COLUMNS, Tag

_OLD_SUFFIX = re.compile(r"(?:^|\|)Suffix=[^|]*")


def _with_documents(shards: Iterable[TaggedShard]) -> Iterator[tuple[TaggedShard, dict[int, str]]]:
    """The documents by first sentence. One with no sentence yet waits for the next shard."""
    waiting: dict[int, str] = {}
    for shard in shards:
        documents = waiting | dict(shard.documents)
        last = documents.pop(len(shard.sentence_start) - 1, None)
        waiting = {} if last is None else {0: last}
        yield shard, documents


def _labels(shard: TaggedShard) -> dict[str, Strings]:
    """Each entry's value in the columns that the model fills."""
    tagging, tags = shard.tagging, shard.tagset.tags
    columns = [name for name in TAG_COLUMNS if name in shard.tagset.columns]
    labels = {name: from_list([getattr(tag, name) for tag in tags]).take(tagging.tag) for name in columns}
    return labels if tagging.lemmas is None else {"lemma": split_lines(tagging.lemmas)} | labels


def _suffix_numbers(shard: TaggedShard) -> tuple[Ints, list[str]]:
    """Each entry's suffix, as a number in the list."""
    if shard.tagging.suffix is None:
        return np.zeros(len(shard.tagging.tag), np.int32), [EMPTY]
    return shard.tagging.suffix % np.int32(len(shard.suffixes) + 1), [*shard.suffixes, EMPTY]


def _at_sentence_starts(shard: TaggedShard, texts: Strings) -> Strings:
    """For each token, its sentence's text if it comes first, and else nothing."""
    start, end = np.zeros((2, len(shard.tagging.tokens)), np.int32)
    start[shard.sentence_start[:-1]], end[shard.sentence_start[:-1]] = texts.start, texts.end
    return Strings(texts.chars, start, end)


def _ends_sentence(shard: TaggedShard) -> Ints:
    is_last = np.zeros(len(shard.tagging.tokens), np.int32)
    is_last[shard.sentence_start[1:] - 1] = 1
    return is_last


def _by_sentence(texts: Mapping[int, str], sentences: int) -> Strings:
    chosen = np.zeros(sentences, np.int32)
    chosen[list(texts)] = np.arange(1, len(texts) + 1)
    return from_list(["", *texts.values()]).take(chosen)


def _with_composed_labels(shard: TaggedShard) -> TaggedShard:
    """CoNLL-U is in NFC, and a training corpus may not have been."""
    tagging, suffixes = shard.tagging, [unicodedata.normalize("NFC", name) for name in shard.suffixes]
    if tagging.lemmas is not None:
        tagging = replace(
            tagging, lemmas=as_chars(unicodedata.normalize("NFC", to_text(tagging.lemmas)).encode())
        )
    return replace(shard, tagging=tagging, suffixes=suffixes)


def as_conllu(shards: Iterable[TaggedShard]) -> Iterator[Bytes]:
    waiting = b""  # A document's comment may not end the file.
    for shard, documents in _with_documents(map(_with_composed_labels, shards)):
        if len(shard.tagging.tokens):
            yield as_chars(waiting)
            waiting = b""
        if shard.source is not None:
            rest = yield from _relabelled(shard, shard.source)
            rest, mark, comment = rest.partition(b"# newdoc")
            yield as_chars(rest)
            waiting += mark + comment
        elif shard.space_after is not None and len(shard.space_after):
            yield from _new_conllu(shard, shard.space_after, documents)


def _relabelled(shard: TaggedShard, source: Bytes) -> Generator[Bytes, None, bytes]:
    """The source, with only the model's columns replaced. What follows its last word is returned."""
    fields, tokens = conllu.scan_conllu(source)[0], shard.tagging.tokens
    new = {getattr(conllu, name.upper()): labels.take(tokens) for name, labels in _labels(shard).items()}
    if shard.tagging.suffix is not None:
        new[conllu.MISC] = _with_suffixes(conllu.column_of(source, fields, conllu.MISC), shard)
    line_start = np.append(np.int32(0), fields[:, conllu.COLUMNS] - 1)
    columns, kept_from = [], line_start[:-1]
    for column, labels in new.items():
        columns += [Strings(source, kept_from, fields[:, column]), labels]
        kept_from = fields[:, column + 1] - 1
    yield from stream(*columns, Strings(source, kept_from, line_start[1:]))
    return source[line_start[-1] :].tobytes()


def _with_suffixes(misc: Strings, shard: TaggedShard) -> Strings:
    numbers, others = map_distinct(
        lambda text: _OLD_SUFFIX.sub("", text).strip("| ").removeprefix(EMPTY), misc
    )
    suffix, names = _suffix_numbers(shard)
    pairs, chosen = np.unique(
        numbers.astype(np.int64) * len(names) + suffix[shard.tagging.tokens], return_inverse=True
    )
    texts = [
        _misc(others[pair // len(names)], suffix_item(names[pair % len(names)])) for pair in pairs.tolist()
    ]
    return from_list(texts).take(chosen)


def _misc(*items: str) -> str:
    return "|".join(filter(None, items)) or EMPTY


def _new_conllu(shard: TaggedShard, space_after: Flags, documents: Mapping[int, str]) -> Iterator[Bytes]:
    tokens, bounds, labels = shard.tagging.tokens, shard.sentence_start, _labels(shard)
    forms, sentences = split_lines(shard.tagging.forms), len(bounds) - 1
    spaced = paste(forms.take(tokens), from_list(["", " "]).take(space_after.astype(np.int32)))
    text = Strings(
        spaced.chars, spaced.start[bounds[:-1]], spaced.end[bounds[1:] - 1] - space_after[bounds[1:] - 1]
    )
    newdoc = _by_sentence(
        {first: newdoc_comment(attributes) for first, attributes in documents.items()}, sentences
    )
    identifiers = from_list([str(shard.first_sentence + number + 1) for number in range(sentences)])
    comments = paste(newdoc, "# sent_id = ", identifiers, "\n# text = ", text, "\n")

    lengths = np.diff(bounds)
    position = np.arange(len(tokens)) - np.repeat(bounds[:-1], lengths)
    numbers = from_list([f"{number + 1}\t" for number in range(lengths.max())]).take(position)
    cells = (cell for name in ("lemma", *TAG_COLUMNS) for cell in ("\t", labels.get(name, EMPTY)))
    suffix, names = _suffix_numbers(shard)
    endings = [
        _misc(space, suffix_item(name)) + breaks
        for name in names
        for space in ("SpaceAfter=No", "")
        for breaks in ("\n", "\n\n")
    ]
    ending = from_list(endings).take(suffix[tokens] * 4 + space_after * 2 + _ends_sentence(shard))
    yield from stream(
        _at_sentence_starts(shard, comments),
        numbers,
        paste(forms, *cells, "\t_\t_\t_\t").take(tokens),
        ending,
    )


def _reddy_fields(tag: Tag) -> tuple[str, str]:
    """The main tag, and the five fields. Without a compound tag, they come from FEATS."""
    fields = {name.lower(): value for name, value in tag.fields.items()}
    main = tag.compound[0] if len(tag.compound) > 1 else tag.main
    return main, "\t".join(fields.get(name, "") for name in COMPOUND_FIELDS)


def as_vertical(shards: Iterable[TaggedShard]) -> Iterator[Bytes]:
    """A line for each word: form, lemma, main tag, suffix, category, gender, number, person, case."""
    closing = ""
    for shard, documents in _with_documents(shards):
        tagging, openings = shard.tagging, {}
        for first, attributes in sorted(documents.items()):
            openings[first], closing = f"{closing}<{f'doc {attributes}'.strip()}>\n", "</doc>\n"
        suffix, names = _suffix_numbers(shard)
        mains, fields = (
            from_list(texts).take(tagging.tag)
            for texts in zip(*map(_reddy_fields, shard.tagset.tags), strict=True)
        )
        suffixes = from_list(["" if name == EMPTY else name for name in names]).take(suffix)
        lines = paste(
            split_lines(tagging.forms),
            "\t",
            _labels(shard).get("lemma", ""),
            "\t",
            mains,
            "\t",
            suffixes,
            "\t",
            fields,
        )
        before = _at_sentence_starts(
            shard, paste(_by_sentence(openings, len(shard.sentence_start) - 1), "<s>\n")
        )
        yield from stream(
            before, lines.take(tagging.tokens), from_list(["\n", "\n</s>\n"]).take(_ends_sentence(shard))
        )
    yield from_list([closing]).chars
