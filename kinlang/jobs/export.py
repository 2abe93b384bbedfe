"""Write a store's results in the formats of other tools."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from kinlang.errors import KinlangError
from kinlang.io.cognate_run import CognateRun
from kinlang.io.files import Location, suffix_of, write_bytes, write_chunks
from kinlang.io.store import Store
from kinlang.io.tsv import write_tsv

if TYPE_CHECKING:
    from kinlang.io.tagged_corpus import TaggedCorpus

# The suffixes of each format, for each kind of store.
FORMATS = {
    "cognates": {"tsv": [".tsv"], "newick": [".nwk", ".newick"], "laws": [], "doubts": []},
    "tagged corpus": {"conllu": [".conllu"], "vertical": [".vert", ".vrt"]},
    "tagger": {"tnt": [".lex", ".123"]},
}
TABLES = {
    "tsv": CognateRun.word_columns,
    "laws": CognateRun.change_columns,
    "doubts": CognateRun.doubt_columns,
}


def format_of(output: Location) -> str | None:
    suffix = suffix_of(output)
    return next(
        (name for formats in FORMATS.values() for name, suffixes in formats.items() if suffix in suffixes),
        None,
    )


def export(store: Location, output: Location, format: str | None = None) -> None:
    """Write a store as a file, in the format that the file's suffix implies unless `format` names one.

    A cognate run becomes `tsv`, `newick`, `laws` or `doubts`; a tagged corpus `conllu` or `vertical`;
    and a TnT model `tnt`.
    """
    source, chosen = Store.open(store), format or format_of(output)
    if not (formats := FORMATS.get(source.record["kind"])):
        raise KinlangError(f"{store} is part of another store. Export that one.")
    if chosen not in formats:
        cause = (
            f"it cannot be written as {chosen}" if chosen else f"the name {output} does not tell the format"
        )
        choices = ", or ".join(
            f"--format {name}" + "".join(f" ({one})" for one in suffixes[:1])
            for name, suffixes in formats.items()
        )
        raise KinlangError(f"{store} is a {source.record['kind']} store, and {cause}. Use {choices}.")
    # The tagger's modules are imported only if they are needed, since they start numba.
    if chosen in TABLES:
        write_tsv(output, TABLES[chosen](CognateRun(source)))
    elif chosen == "newick":
        write_bytes(output, f"{CognateRun(source).tree().to_newick()}\n".encode())
    elif chosen == "tnt":
        from kinlang.io.tagger_store import load_tagger
        from kinlang.io.tnt_files import write_tnt

        stem, suffix = os.path.splitext(output)
        write_tnt(load_tagger(source), stem if suffix.lower() in formats[chosen] else str(output))
    else:
        from kinlang.io.tagged_corpus import TaggedCorpus

        write_corpus(TaggedCorpus(source), output, chosen)


def write_corpus(corpus: TaggedCorpus, output: Location, format: str) -> None:
    from kinlang.io.corpora.writing import as_conllu, as_vertical

    write_chunks(output, (chunk.data for chunk in (as_conllu if format == "conllu" else as_vertical)(corpus)))
