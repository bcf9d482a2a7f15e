"""Past a limit, the real command refuses in one line, with little memory."""

import gzip
import json
import struct
import subprocess
from pathlib import Path

import pytest
import xlsxwriter

from benchmarks import limits
from benchmarks.errors import UserError
from benchmarks.files.archives import open_zip, zipfile
from benchmarks.files.workbooks import open_workbook

MB = limits.MB
HEADER = b"id,question,answer\n"


def gzipped(start, block, times):
    return lambda path: path.write_bytes(gzip.compress(start) + gzip.compress(block) * times)


def zipped(method, megabytes, declared=None, flags=0):
    def write(path):
        with zipfile.ZipFile(path, "w", method) as archive, archive.open("header.json", "w") as member:
            member.writelines([b" " * MB] * megabytes)
        data = bytearray(path.read_bytes())
        entry = data.rindex(b"PK\1\2")
        data[entry + 8] |= flags
        struct.pack_into("<I", data, entry + 24, declared or megabytes * MB)
        path.write_bytes(data)

    return write


def workbook(*cells, sheets=1):
    def write(path):
        with xlsxwriter.Workbook(path) as book:
            for sheet in [book.add_worksheet() for _ in range(sheets)]:
                sheet.write_row(0, 0, ["id", "question", "answer"])
                sheet.write_blank("XFD10000", None, book.add_format({"bold": True}))
                for cell in cells:
                    sheet.write(*cell)

    return write


def without_addresses(path):
    workbook()(plain := path.with_name("plain.xlsx"))
    cell = "<c><v>1</v></c>"
    sheet = f'<worksheet><sheetData><row>{cell * 16_000}</row><row r="1000000">{cell}</row></sheetData></worksheet>'
    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(path, "w") as target:
        for name in source.namelist():
            target.writestr(name, sheet if name.endswith("sheet1.xml") else source.read(name))


CASES = {
    "far.xlsx": (workbook(("XFD1048576", "x")), "span 17,179,869,184 cells"),
    "sheets.xlsx": (workbook(("ALL6000", "x"), sheets=2), "span 12,000,000 cells"),
    "bare.xlsx": (without_addresses, "delete any stray cell"),
    "repeated.xlsx": (workbook(*((row, 0, text) for text in ["x" * 32_000] for row in range(1, 20_000))), "512 MB"),
    "large.xlsx": (zipped(zipfile.ZIP_DEFLATED, 1, 257 * MB), "expands to more than 256 MB"),
    "large.zip": (zipped(zipfile.ZIP_DEFLATED, 1, 2049 * MB), "expands to more than 2,048 MB"),
    "bzip.zip": (zipped(zipfile.ZIP_BZIP2, 1), "other than the usual Deflate"),
    "locked.zip": (zipped(zipfile.ZIP_DEFLATED, 1, flags=1), "has a password"),
    "large.eval": (zipped(zipfile.ZIP_ZSTANDARD, 257), "header.json expands to more than 256 MB"),
    "understated.eval": (zipped(zipfile.ZIP_ZSTANDARD, 1000, 100), "damaged"),
    "large.csv.gz": (gzipped(HEADER, b"\n" * MB, 2049), "may hold 2,048 MB"),
    "large.json.gz": (gzipped(b"[", b" " * MB, 257), "may hold 256 MB"),
    "values.json.gz": (gzipped(b"[", b"[]," * MB, 20), "10,000,000 values"),
    "line.csv.gz": (gzipped(HEADER, b"x" * MB, 5), "line 2: a row may hold 4 MB"),
    "line.jsonl.gz": (gzipped(b"{}\n\n", b"x" * MB, 5), "line 3: a row may hold 4 MB"),
    "cells.csv.gz": (gzipped(HEADER, b'"' + b"x" * MB + b'\n",', 600), "line 2: a row may hold 4 MB"),
    "wide.csv.gz": (gzipped(HEADER.strip(), b",x", 1000), "1,000 columns"),
    "wide.jsonl.gz": (gzipped(json.dumps(dict.fromkeys(range(1001))).encode(), b"", 0), "1,000 columns"),
    "deep.json.gz": (gzipped(b"", b"[" * MB, 1), "nested too deeply"),
    "a.tar.gz": (gzipped(b"", b"\0" * MB, 3000), "reads files that end in"),
    "a.csv.zst": (Path.touch, "reads files that end in"),
}


@pytest.mark.parametrize("name", CASES)
def test_a_file_past_a_limit_is_refused(site, tmp_path, name):
    write, message = CASES[name]
    write(tmp_path / name)
    command = ["sh", "-c", 'ulimit -d 500000 && exec "$@"', "sh", *site.command, "import", "d", tmp_path / name]
    done = subprocess.run(command, env=site.env | {"OPENBLAS_NUM_THREADS": "1"}, capture_output=True, text=True)
    [line] = done.stderr.splitlines()
    assert done.returncode == 1
    assert name in line
    assert message in line


def test_a_far_cell_that_is_only_formatted_does_not_count(tmp_path):
    workbook()(tmp_path / "a.xlsx")
    assert [list(rows()) for _, rows in open_workbook(tmp_path / "a.xlsx")] == [[["id", "question", "answer"]]]


def test_an_archive_of_too_many_files_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ARCHIVE_MEMBERS", 0)
    zipped(zipfile.ZIP_STORED, 1)(tmp_path / "a.zip")
    with pytest.raises(UserError, match="0 files"):
        open_zip(tmp_path / "a.zip")
