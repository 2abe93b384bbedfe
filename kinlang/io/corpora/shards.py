"""Cut a corpus into shards at sentence ends, without reading it first.

A file is divided into blocks of `shard_size` bytes. Each border then moves on to the next sentence
end, which the tasks on both sides of it find alike. Small files share a shard.
"""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from kinlang.errors import KinlangError
from kinlang.io.corpora.converters import SENTENCE_END
from kinlang.io.corpora.files import CorpusFile, Reader
from kinlang.io.corpora.formats import RAW, Layout, split_raw
from kinlang.kernels.text.strings import as_chars

LONGEST_SENTENCE = 1 << 26  # bytes
TYPICAL_COMPRESSION = 5
# Each task on a compressed file unpacks all of it. That pays only for the formats that unpack quickly.
MOST_STRIPES = {"gzip": 6, "zstd": 8, "lz4": 8}

_BLANK_LINE = re.compile(rb"\n[ \t]*\r?\n")
_BORDERS = {
    "conllu": _BLANK_LINE,
    **dict.fromkeys(["word_tag", "documents"], re.compile(rb"\n")),
    **dict.fromkeys(
        ["vertical", "ssf"], re.compile(rf"\n[ \t]*(?:{SENTENCE_END} *)?\r?\n".encode(), re.IGNORECASE)
    ),
}
_SPACE = re.compile(rb"\s")
_LOOKAHEAD = 256  # bytes that the tokeniser may need to settle a sentence end


class Source(NamedTuple):
    number: int
    file: CorpusFile
    layout: Layout
    document: str  # the file's name as a document, if it has one


class Piece(NamedTuple):
    source: Source
    offset: int
    data: bytearray


class Shard(NamedTuple):
    name: str  # sorts in the order of the corpus
    pieces: list[Piece]

    def digest(self) -> str:
        hasher = hashlib.sha256()
        for source, offset, data in self.pieces:
            hasher.update(repr((source.layout, source.document, offset == 0, len(data))).encode())
            hasher.update(data)
        return hasher.hexdigest()


@dataclass(frozen=True)
class Assignment:
    """One task's blocks in each source: every `step`th from `first`, or just that one."""

    sources: Sequence[Source]
    shard_size: int
    first: int = 0
    step: int | None = 1

    def shards(self) -> Iterator[Shard]:
        shard, size = Shard("", []), 0
        for source in self.sources:
            for block, piece, is_last in self._pieces(source):
                if not shard.pieces:
                    shard, size = Shard(f"{source.number:07}-{block:07}", []), 0
                shard.pieces.append(piece)
                size += len(piece.data)
                if not is_last or size >= self.shard_size:
                    yield shard
                    shard = Shard("", [])
        if shard.pieces:
            yield shard

    def _pieces(self, source: Source) -> Iterator[tuple[int, Piece, bool]]:
        with source.file.open() as reader:
            for block in count(self.first, self.step) if self.step else [self.first]:
                border = block * self.shard_size
                reader.move_to(border)
                if not reader.read(border, border + 1):
                    return
                start = _next_border(reader, border, source) if block else 0
                end = _next_border(reader, border + self.shard_size, source)
                if data := reader.read(start, end):
                    yield block, Piece(source, start, data), not reader.read(end, end + 1)


def plan_shards(sources: Sequence[Source], shard_size: int, threads: int) -> list[Assignment]:
    """The tasks, in the corpus's order. `threads` changes who reads a shard, but never what it holds."""
    tasks: list[Assignment] = []
    small: list[Source] = []
    room = 0
    for source in sources:
        file = source.file
        size = file.size * TYPICAL_COMPRESSION if file.compression else file.size
        if 0 < size <= shard_size:
            if size > room or (source.layout.format in RAW) != (small[0].layout.format in RAW):
                small, room = [], shard_size
                tasks.append(Assignment(small, shard_size))
            small.append(source)
            room -= size
            continue
        blocks, room = -(-size // shard_size), 0
        if file.compression or not size:  # A server may not tell the size.
            stripes = max(min(blocks, threads, MOST_STRIPES.get(file.compression or "", 1)), 1)
            tasks += [Assignment([source], shard_size, first, stripes) for first in range(stripes)]
        else:
            tasks += [Assignment([source], shard_size, block, None) for block in range(blocks)]
    return tasks


def _next_border(reader: Reader, offset: int, source: Source) -> int:
    size = 1 << 12
    while size <= LONGEST_SENTENCE:
        window = reader.read(offset, offset + size)
        if (border := _first_border(window, source.layout.format, len(window) < size)) is not None:
            return offset + border
        size *= 4
    raise KinlangError(
        f"{source.file.name}, line {source.file.line_at(offset)}: "
        f"no sentence ends within {LONGEST_SENTENCE >> 20} MB "
        f"of here, reading it as {source.layout.format}. If that is not its format, name it with --format."
    )


def _first_border(window: bytearray, format: str, is_end: bool) -> int | None:
    if format in _BORDERS:
        if found := _BORDERS[format].search(window):
            return found.end()
    elif space := _SPACE.search(window):
        # Tokens are certain only from a space on, and the first of them may be in mid-sentence.
        tokens, sentence_start = split_raw(as_chars(window[space.start() :]), format)
        firsts = sentence_start[1:-1]
        starts = space.start() + tokens.start[firsts][tokens.start[firsts] > tokens.end[firsts - 1]]
        if len(starts) and (is_end or starts[0] + _LOOKAHEAD < len(window)):
            return int(starts[0])
    return len(window) if is_end else None
