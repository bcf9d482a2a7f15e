"""Opening a workbook. Its reader holds each sheet as a full rectangle, so the file is measured first."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, reduce
from pathlib import Path
from typing import Any

from benchmarks import limits
from benchmarks.errors import UserError
from benchmarks.files.archives import open_zip, read_member

FILLED_CELL = re.compile(rb"""<(?:\w++:)?c\b(?:[^<>]*?\sr=["']([A-Za-z]++)(\d++))?+[^<>]*+(?<!/)>(?=\s*+<[^/])""")
ROW_NUMBER = re.compile(rb"""<(?:\w++:)?row\b[^<>]*?\sr=["'](\d++)""")
SHARED_TEXT = re.compile(rb"""t=["']s["'][^<>]{0,99}+>\s*+<[\w:]*v>(\d++)""")


def open_workbook(path: Path) -> Iterator[tuple[str, Callable[[], Iterator[Sequence[Any]]]]]:
    from python_calamine import CalamineError, CalamineWorkbook

    _check_size(path, path.stat().st_mtime_ns)
    try:
        workbook = CalamineWorkbook.from_path(path)
        for name in workbook.sheet_names:
            if (sheet := workbook.get_sheet_by_name(name, load_merged_cells=False)).start:
                yield name, sheet.iter_rows
    except CalamineError as error:
        raise UserError(f"this is not a readable workbook ({error})") from None


@lru_cache(maxsize=1024)  # an import opens each file several times
def _check_size(path: Path, modified: int) -> None:
    with open_zip(path, limits.WHOLE_FILE_BYTES) as archive:
        parts = {name.lower(): read_member(archive, name) for name in set(archive.namelist())}
    sheets = [part for part in parts.values() if b"sheetData" in part]
    if (cells := sum(map(_span, sheets))) > limits.SHEET_CELLS:
        raise UserError(
            f"its sheets span {cells:,} cells, and a workbook may span {limits.SHEET_CELLS:,}; "
            "delete any stray cell far from the table, or save the table as CSV"
        )
    # A text is stored once, but the reader copies it into each cell that uses it.
    sizes = [len(text) for text in re.split(rb"<(?:\w++:)?si\b", parts.get("xl/sharedstrings.xml", b""))[1:]]
    used = (sizes[int(use[1])] for sheet in sheets for use in SHARED_TEXT.finditer(sheet))
    if max(sizes, default=0) * cells > limits.SHEET_TEXT_BYTES and sum(used) > limits.SHEET_TEXT_BYTES:
        raise UserError(f"its cells hold more than {limits.SHEET_TEXT_BYTES // limits.MB} MB; save the table as CSV")


def _span(sheet: bytes) -> int:
    """The cells from A1 to the last row and column that hold anything."""
    columns, height = set(), 0
    for start in range(0, len(sheet), limits.MB):  # in overlapping pieces, to keep the lists short
        found = FILLED_CELL.findall(sheet, start, start + limits.MB + 1000)
        columns |= {column for column, _ in found}
        height = max([height, *(int(row or 0) for _, row in found)])
    width = max((reduce(lambda n, letter: 26 * n + letter % 32, column[:9], 0) for column in columns), default=0)
    if b"" in columns:  # a cell without an address follows the one before it
        height = max([height, sheet.count(b"row>"), *map(int, ROW_NUMBER.findall(sheet))])
        width += max(row.count(b"<c") + row.count(b":c") for row in sheet.split(b"row>"))
    return width * height
