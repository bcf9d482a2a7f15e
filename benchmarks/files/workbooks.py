"""Opening a workbook. Its reader holds each sheet as a full rectangle, so the file is measured first."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from benchmarks import limits
from benchmarks.errors import UserError
from benchmarks.files.archives import open_zip, read_member

FILLED_CELL = re.compile(rb"""<(?:\w++:)?c\b(?:[^<>]*?\sr=["']([A-Za-z]++)(\d++))?+[^<>]*+(?<!/)>(?=\s*+<[^/])""")
ROW_NUMBER = re.compile(rb"""<(?:\w++:)?row\b[^<>]*?\sr=["'](\d++)""")
SHARED_TEXT = re.compile(rb"""t=["']s["'][^<>]{0,99}+>\s*+<[\w:]*v>(\d++)""")

Rows = Callable[[], Iterator[Sequence[Any]]]


def open_workbook(path: Path) -> Iterator[tuple[str, Rows]]:
    from python_calamine import CalamineError, CalamineWorkbook

    _check_size(path, path.stat().st_mtime_ns)
    try:
        workbook = CalamineWorkbook.from_path(path)
        for name in workbook.sheet_names:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            if sheet.start:
                yield name, partial(_rows, sheet.iter_rows)
    except CalamineError as error:
        raise UserError(f"this is not a readable workbook ({error})") from None


def _rows(iter_rows: Rows) -> Iterator[Sequence[Any]]:
    try:
        yield from iter_rows()
    except OverflowError:
        raise UserError(
            "the next row has a date or a duration that is too large; format that cell as a number"
        ) from None


@lru_cache(maxsize=1024)  # an import opens each file several times
def _check_size(path: Path, modified: int) -> None:
    with open_zip(path, limits.WHOLE_FILE_BYTES) as archive:
        parts = {name.lower(): read_member(archive, name) for name in set(archive.namelist())}
    sheets = [part for part in parts.values() if b"sheetData" in part]
    cells = sum(map(_span, sheets))
    if cells > limits.SHEET_CELLS:
        raise UserError(
            f"its sheets span {cells:,} cells, and a workbook may span {limits.SHEET_CELLS:,}; "
            "delete any stray cell far from the table, or save the table as CSV"
        )
    # A text is stored once, but the reader copies it into each cell that uses it.
    shared_texts = re.split(rb"<(?:\w++:)?si\b", parts.get("xl/sharedstrings.xml", b""))[1:]
    sizes = [len(text) for text in shared_texts]
    could_be_too_much = max(sizes, default=0) * cells > limits.SHEET_TEXT_BYTES
    if could_be_too_much and sum(_text_bytes(sheet, sizes) for sheet in sheets) > limits.SHEET_TEXT_BYTES:
        raise UserError(f"its cells hold more than {limits.SHEET_TEXT_BYTES // limits.MB} MB; save the table as CSV")


def _text_bytes(sheet: bytes, sizes: list[int]) -> int:
    total = 0
    for use in SHARED_TEXT.finditer(sheet):
        index = _number(use[1])
        if index >= len(sizes):
            raise UserError("this is not a readable workbook (a cell refers to a text that it lacks)")
        total += sizes[index]
    return total


def _span(sheet: bytes) -> int:
    """The cells from A1 to the last row and column that hold anything."""
    columns: set[bytes] = set()
    height = 0
    for start in range(0, len(sheet), limits.MB):  # in overlapping pieces, to keep the lists short
        addresses = FILLED_CELL.findall(sheet, start, start + limits.MB + 1000)
        columns |= {column for column, _ in addresses}
        rows = {row for _, row in addresses if row}
        height = max(height, max(map(_number, rows), default=0))
    width = max(map(_column_number, columns), default=0)
    if b"" in columns:  # a cell without an address follows the one before it
        last_numbered = max(map(_number, ROW_NUMBER.findall(sheet)), default=0)
        height = max(height, sheet.count(b"row>"), last_numbered)
        width += max(row.count(b"<c") + row.count(b":c") for row in sheet.split(b"row>"))
    return width * height


def _number(digits: bytes) -> int:
    if len(digits) > 100:
        raise UserError("this is not a readable workbook (a row or a text has an impossible number)")
    return int(digits)


def _column_number(letters: bytes) -> int:
    """A is 1 and AA is 27, in either letter case."""
    number = 0
    for letter in letters[:9]:
        number = 26 * number + letter % 32
    return number
