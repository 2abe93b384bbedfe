"""A shard's bytes as tokens, sentences and documents."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kinlang.errors import KinlangError, raise_problems
from kinlang.io.corpora.converters import to_conllu
from kinlang.io.corpora.documents import DOC_LINE, attributes_for, find_newdocs
from kinlang.io.corpora.formats import RAW, split_raw
from kinlang.io.corpora.shards import Piece
from kinlang.kernels.arrays import Bytes, Flags, Ints
from kinlang.kernels.text import conllu
from kinlang.kernels.text.strings import Strings, chain

BYTE_ORDER_MARK = "\ufeff".encode()
_FAULTS = {
    conllu.WRONG_WIDTH: "a CoNLL-U line has 10 columns, divided by tabs",
    conllu.BAD_ID: "the ID is not a number such as 3, 3-4 or 5.1",
    conllu.EMPTY_FORM: "the FORM is empty",
}


@dataclass(frozen=True)
class Passage:
    forms: Strings
    sentence_start: Ints
    documents: list[tuple[int, str]]  # the first sentence and the attributes of each that starts here
    skipped_bytes: int
    space_after: Flags | None = None  # for raw text
    source: Bytes | None = None  # for all other formats: the text as CoNLL-U


def read_passage(pieces: Sequence[Piece], skip_invalid: bool) -> Passage:
    """Read pieces that are either all raw text or all not."""
    parts = [_read_piece(piece, skip_invalid) for piece in pieces]
    if len(parts) == 1:
        return parts[0]
    forms = chain([part.forms for part in parts])
    lengths = np.concatenate([[0], *(np.diff(part.sentence_start) for part in parts)])
    sentences = np.cumsum([0, *(len(part.sentence_start) - 1 for part in parts)]).tolist()
    spaces = [part.space_after for part in parts if part.space_after is not None]
    return Passage(
        forms,
        lengths.cumsum().astype(np.int32),
        [
            (before + first, text)
            for part, before in zip(parts, sentences, strict=False)
            for first, text in part.documents
        ],
        sum(part.skipped_bytes for part in parts),
        np.concatenate(spaces) if spaces else None,
        None if spaces else forms.chars,
    )


def _read_piece(piece: Piece, skip_invalid: bool) -> Passage:
    source, data = piece.source, piece.data
    try:
        data.decode()
    except UnicodeDecodeError as error:
        if not skip_invalid:
            offset = piece.offset + error.start
            raise KinlangError(
                f"{source.file.name}, line {source.file.line_at(offset)}: "
                f"the bytes at offset {offset} are not UTF-8. "
                "Convert the file to UTF-8, or drop such bytes with --skip-invalid."
            ) from None
        data = bytearray(data.decode(errors="ignore").encode())
    skipped = len(piece.data) - len(data)
    documents = [(0, attributes_for(source.document))] if source.document and not piece.offset else []
    if source.layout.format in RAW:
        marks = list(DOC_LINE.finditer(bytes(data))) if source.layout.format == "documents" else []
        for mark in marks:
            data[mark.start() : mark.end()] = b" " * len(mark[0])
        forms, sentence_start = split_raw(np.frombuffer(data, np.uint8), source.layout.format)
        opening = [mark for mark in marks if mark[1] is not None]
        firsts = np.searchsorted(forms.start[sentence_start[:-1]], [mark.start() for mark in opening])
        documents += zip(firsts.tolist(), (mark[1].decode() for mark in opening), strict=True)
        space_after = forms.end != np.append(forms.start[1:], -1)[: len(forms.end)]
        return Passage(forms, sentence_start, documents, skipped, space_after=space_after)

    text, problems = _as_conllu(data, piece)
    fields, sentence_start, faults = conllu.scan_conllu(text)
    if problems := problems or [(int(line), _FAULTS[faults[line]]) for line in np.flatnonzero(faults)]:
        first_line = source.file.line_at(piece.offset)
        raise_problems(source.file.name, [(first_line + line, cause) for line, cause in problems])
    sentence_offsets = fields[sentence_start[:-1], 0]
    for found in find_newdocs(text):
        attributes = found[2].decode() if found[2] else attributes_for((found[1] or b"").decode())
        documents.append((int(np.searchsorted(sentence_offsets, found.start())), attributes))
    return Passage(
        conllu.column_of(text, fields, conllu.FORM), sentence_start, documents, skipped, source=text
    )


def _as_conllu(data: bytearray, piece: Piece) -> tuple[Bytes, list[tuple[int, str]]]:
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if BYTE_ORDER_MARK[:1] in data:  # Files that were joined end to end have one in the middle too.
        data = data.removeprefix(BYTE_ORDER_MARK).replace(b"\n" + BYTE_ORDER_MARK, b"\n")
    if not data.endswith(b"\n"):
        data = data + b"\n"
    if piece.source.layout.format != "conllu":
        return to_conllu(np.frombuffer(data, np.uint8), piece.source.layout)
    if data[data.rfind(b"\n", 0, -1) + 1 :][:1].isdigit():
        data = data + b"\n"
    return np.frombuffer(data, np.uint8), []
