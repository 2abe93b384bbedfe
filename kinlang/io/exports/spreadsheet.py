"""A table as an Excel workbook, in which no cell is ever taken for a formula, a date or a link."""

import io
from typing import Any

import numpy as np

from kinlang.errors import KinlangError
from kinlang.io.tables import Columns

MOST_ROWS, LONGEST_CELL = 1_048_575, 32_767


def as_workbook(columns: Columns) -> bytes:
    from xlsxwriter import Workbook

    cells = [values.tolist() if isinstance(values, np.ndarray) else values for _, values in columns]
    is_text = [not any(isinstance(cell, int | float) for cell in column[:1]) for column in cells]
    longest = max(
        max(map(len, column), default=0) for column, text in zip(cells, is_text, strict=True) if text
    )
    if len(cells[0]) > MOST_ROWS or longest > LONGEST_CELL:
        raise KinlangError(
            f"a sheet holds {MOST_ROWS:,} rows, and {LONGEST_CELL:,} characters a cell. Export as TSV."
        )
    with Workbook(data := io.BytesIO(), {"in_memory": True}) as book:
        sheet, heading = book.add_worksheet("words"), book.add_format({"bold": True})
        # In this format, what is typed in later stays text too.
        text = book.add_format({"num_format": "@"})

        def write_text(row: int, column: int, cell: str, *format: Any) -> None:
            if cell.startswith("<r>"):  # XlsxWriter would take it for its own XML.
                sheet.write_rich_string(row, column, "<", "r", cell[2:], *format)
            else:
                sheet.write_string(row, column, cell, *format)

        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(cells[0]), len(cells) - 1)
        for at, (name, _) in enumerate(columns):
            sheet.set_column(at, at, max(len(name) + 4, 14), text if is_text[at] else None)
            write_text(0, at, name, heading)
        writers = [write_text if flag else sheet.write_number for flag in is_text]
        for number, row in enumerate(zip(*cells, strict=True), 1):
            for at, cell in enumerate(row):
                if cell != "" and cell == cell:  # NaN is unequal to itself.
                    writers[at](number, at, cell)
    return data.getvalue()
