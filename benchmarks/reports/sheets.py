"""Rows to CSV and workbooks, in which users' text stays text."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import IO, Any

from benchmarks.errors import UserError

# The apostrophe is guarded too, so that taking one off always gives back the original.
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")


def write_csv(file: IO[bytes], rows: Iterable[Sequence[Any]]) -> None:
    text = io.TextIOWrapper(file, encoding="utf-8", newline="")
    csv.writer(text).writerows(
        ["'" + cell if type(cell) is str and cell.startswith(FORMULA_STARTS) else cell for cell in row] for row in rows
    )
    text.detach()


def write_workbook(file: IO[bytes], sheets: Iterable[tuple[str, Iterable[Sequence[Any]]]]) -> None:
    import xlsxwriter

    with xlsxwriter.Workbook(file, {"constant_memory": True}) as workbook:
        bold = workbook.add_format({"bold": True})
        for name, rows in sheets:
            sheet = workbook.add_worksheet(name)
            sheet.freeze_panes(1, 1)
            sheet.set_column(0, 40, 20)
            for top, row in enumerate(rows):
                for left, cell in enumerate(row):
                    if cell is None or cell == "":
                        continue
                    write = sheet.write_string if isinstance(cell, str) else sheet.write
                    if write(top, left, cell, None if top else bold):
                        raise UserError(
                            f"Row {top + 1:,} does not fit a workbook, which holds 1,048,576 rows and 32,767 "
                            "characters in a cell. Use CSV or JSON Lines."
                        )
