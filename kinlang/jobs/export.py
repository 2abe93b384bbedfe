"""Write a store's results in the formats of other tools."""

from __future__ import annotations

import os
import unicodedata
from typing import TYPE_CHECKING

from kinlang.collector import without_collection
from kinlang.errors import KinlangError
from kinlang.io.files import Location, suffix_of, write_chunks
from kinlang.io.stores.cognate_run import KIND as COGNATES
from kinlang.io.stores.cognate_run import CognateRun
from kinlang.io.stores.store import Store

if TYPE_CHECKING:
    from kinlang.io.stores.tagged_corpus import TaggedCorpus

# The suffixes of each format, for each kind of store.
FORMATS = {
    COGNATES: {
        "tsv": [".tsv"],
        "xlsx": [".xlsx"],
        "edictor": [],
        "lingpy": [".qlc"],
        "cldf": [".json", ".cldf"],
        "nexus": [".nex", ".nexus"],
        "beast": [],
        "newick": [".nwk", ".newick"],
        "laws": [],
        "doubts": [],
    },
    "tagged corpus": {"conllu": [".conllu"], "vertical": [".vert", ".vrt"]},
    "tagger": {"tnt": [".lex", ".123"]},
}
TAKE_SETS = ("edictor", "lingpy", "cldf", "nexus", "beast")


def format_of(output: Location) -> str | None:
    suffix = suffix_of(output)
    return next(
        (name for formats in FORMATS.values() for name, suffixes in formats.items() if suffix in suffixes),
        None,
    )


@without_collection()
def export(
    store: Location,
    output: Location,
    format: str | None = None,
    *,
    sets: str | None = None,
    nfc: bool = False,
) -> None:
    """Write a store as a file, in the format that the file's suffix implies unless `format` names one.

    A cognate run becomes `tsv`, `xlsx`, `edictor` or `lingpy`, `cldf`, `nexus`, `beast`, `newick`, `laws` or
    `doubts`; `sets` names a column to write in place of the found sets. A tagged corpus becomes `conllu` or
    `vertical`, normalised if `nfc` is set. A TnT model becomes `tnt`.
    """
    source, chosen = Store.open(store), format.lower() if format else format_of(output)
    if not (formats := FORMATS.get(kind := source.record["kind"])):
        raise KinlangError(f"{store} is part of another store. Export that one.")
    if chosen is None and suffix_of(output) == ".html":
        raise KinlangError(f"to write {output}, use `kinlang report`")
    if chosen not in formats:
        cause = (
            f"it cannot be written as {chosen}" if chosen else f"the name {output} does not tell the format"
        )
        choices = (name + "".join(f" ({one})" for one in suffixes[:1]) for name, suffixes in formats.items())
        raise KinlangError(f"{store} is a {kind} store, and {cause}. Use --format {', '.join(choices)}.")
    if sets is not None and chosen not in TAKE_SETS:
        raise KinlangError(f"--sets is for the formats {', '.join(TAKE_SETS)}")
    if nfc and kind != "tagged corpus":
        raise KinlangError("--nfc is for a tagged corpus")
    # Each kind's writers are imported only if they are needed: the tagger's start numba.
    if kind == COGNATES:
        from kinlang.jobs.cognates.export import export_run

        export_run(CognateRun(source), output, chosen, sets)
    elif chosen == "tnt":
        from kinlang.io.stores.tagger import load_tagger
        from kinlang.io.tnt_files import write_tnt

        stem, suffix = os.path.splitext(output)
        write_tnt(load_tagger(source), stem if suffix.lower() in formats[chosen] else str(output))
    else:
        from kinlang.io.stores.tagged_corpus import TaggedCorpus

        write_corpus(TaggedCorpus(source), output, chosen, nfc)


def write_corpus(corpus: TaggedCorpus, output: Location, format: str, nfc: bool = False) -> None:
    from kinlang.io.corpora.writing import as_conllu, as_vertical

    chunks = (chunk.data for chunk in (as_conllu if format == "conllu" else as_vertical)(corpus))
    normalised = (unicodedata.normalize("NFC", str(chunk, "utf-8")).encode() for chunk in chunks)
    write_chunks(output, normalised if nfc else chunks)
