"""Rows to CSV and workbooks, in which users' text stays text."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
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


def write_workbook(
    file: IO[bytes], sheets: Iterable[tuple[str, Iterable[Sequence[Any]]]], wide: Mapping[str, int] = {}
) -> None:
    """The columns named in `wide` get that many characters, and wrap their text."""
    import xlsxwriter

    with xlsxwriter.Workbook(file, {"constant_memory": True}) as workbook:
        bold = workbook.add_format({"bold": True})
        wrapped = workbook.add_format({"text_wrap": True, "valign": "top"})
        for name, rows in sheets:
            sheet = workbook.add_worksheet(name)
            sheet.freeze_panes(1, 1)
            if not wide:
                sheet.set_column(0, 40, 20)
            for top, row in enumerate(rows):
                for left, cell in enumerate(row):
                    if cell is None or cell == "":
                        continue
                    if top == 0 and cell in wide:
                        sheet.set_column(left, left, wide[cell], wrapped)
                    write = sheet.write_string if isinstance(cell, str) else sheet.write
                    if write(top, left, cell, None if top else bold):
                        raise UserError(
                            f"Row {top + 1:,} does not fit a workbook, which holds 1,048,576 rows and 32,767 "
                            "characters in a cell. Use CSV or JSON Lines."
                        )
