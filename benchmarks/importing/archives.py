"""Opening ZIP files, workbooks among them, within the limits on what they may expand to."""

import sys
import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from benchmarks import limits
from benchmarks.errors import UserError

if sys.version_info >= (3, 14):
    import zipfile

    from compression import zstd
else:  # Inspect compresses its logs with Zstandard
    from backports import zstd
    from backports.zstd import zipfile

DAMAGE = (zipfile.BadZipFile, zstd.ZstdError, zlib.error, EOFError, NotImplementedError)


def open_zip(path: Path, most_bytes: int = limits.ARCHIVE_BYTES) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(path)
    members = archive.infolist()
    # The reader never yields more than a member declares, so the declared sizes can be trusted.
    if len(members) > limits.ARCHIVE_MEMBERS or sum(member.file_size for member in members) > most_bytes:
        archive.close()
        raise UserError(f"it expands to more than {most_bytes // limits.MB:,} MB or {limits.ARCHIVE_MEMBERS:,} files")
    return archive


def open_workbook(path: Path) -> Iterator[tuple[str, Callable[[], Iterator[Sequence[Any]]]]]:
    from python_calamine import CalamineError, CalamineWorkbook

    open_zip(path, limits.WHOLE_FILE_BYTES).close()
    try:
        workbook = CalamineWorkbook.from_path(path)
        for name in workbook.sheet_names:
            if (sheet := workbook.get_sheet_by_name(name, load_merged_cells=False)).start:
                yield name, sheet.iter_rows
    except CalamineError as error:
        raise UserError(f"this is not a readable workbook ({error})") from None
