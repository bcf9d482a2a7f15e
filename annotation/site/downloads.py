"""Sending a file that was written for one request."""

import codecs
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from django.http import FileResponse


def attachment(filename: str, write: Callable[[Path], object]) -> FileResponse:
    file = tempfile.TemporaryFile()  # noqa: SIM115 - the response closes it
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "download"
        write(path)
        if filename.endswith(".csv"):
            file.write(codecs.BOM_UTF8)  # without it Excel misreads every letter outside ASCII
        with path.open("rb") as written:
            shutil.copyfileobj(written, file)
    file.seek(0)
    response = FileResponse(file, as_attachment=True, filename=filename)
    response.block_size = 1 << 18
    return response
