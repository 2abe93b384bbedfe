"""A cognate run in the formats of other tools."""

from kinlang.errors import KinlangError, log
from kinlang.io.exports.cldf import cldf_tables, write_cldf
from kinlang.io.exports.lingpy import are_numbered, lingpy_columns
from kinlang.io.exports.nexus import as_nexus
from kinlang.io.exports.spreadsheet import as_workbook
from kinlang.io.exports.tsv import write_tsv
from kinlang.io.files import Location, suffix_of, write_bytes, write_chunks
from kinlang.io.stores import reconstruction
from kinlang.io.stores.cognate_run import CognateRun
from kinlang.io.stores.store import address_digest
from kinlang.io.tables import Columns

TABLES = {
    "tsv": CognateRun.word_columns,
    "xlsx": CognateRun.word_columns,
    "laws": CognateRun.change_columns,
    "doubts": CognateRun.doubt_columns,
}


def export_run(run: CognateRun, output: Location, format: str, column: str | None) -> None:
    if run.store.record.get("selected_from") == address_digest(output):
        raise KinlangError(f"{run.store.name} holds only a part of {output}, and would replace the whole")
    if format == "newick":
        write_bytes(output, f"{run.tree().to_newick()}\n".encode())
    elif format not in TABLES:
        _export_sets(run, output, format, column)
    else:
        _write_table(output, TABLES[format](run), format)
        ids = run.store.read("words/id").tolist() if format == "tsv" else []
        if any(ids) and not are_numbered(ids):
            log.info("LingPy and EDICTOR need numbers as IDs. For them, use --format edictor.")


def _write_table(output: Location, columns: Columns, format: str) -> None:
    if format == "xlsx" or suffix_of(output) == ".xlsx":
        write_bytes(output, as_workbook(columns))
    else:
        write_tsv(output, columns)


def _export_sets(run: CognateRun, output: Location, format: str, column: str | None) -> None:
    words = run.wordlist()
    sets = run.numbered_sets(words, column)
    if format in ("nexus", "beast"):
        write_chunks(output, as_nexus(words, sets, ascertained=format == "beast"))
        return
    from kinlang.jobs.reconstruction.alignments import align_segments  # It starts numba.

    alignments = align_segments(words, sets)
    if format != "cldf":
        _write_table(output, lingpy_columns(words, sets, alignments, run.added_columns()), format)
        return
    tree, ancestors = run.tree(), run.reconstruction_of(column)
    of_word = {"Alignment": alignments} | ({"Confidence": run.confidence()} if column is None else {})
    of_set = {"Protoform": reconstruction.protoforms(ancestors, tree)} if ancestors else {}
    method = f"kinlang {run.store.record['options']['method']}" if column is None else f"the column {column}"
    write_cldf(output, *cldf_tables(words, tree, sets, of_word, of_set, method))
