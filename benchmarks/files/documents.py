"""A file that readers can look into, as JSON or as a table, whatever it was saved as."""

import csv
import gzip
import io
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import dropwhile, islice, takewhile
from operator import not_
from pathlib import Path
from typing import Any, TextIO, TypeVar

from benchmarks import limits
from benchmarks.errors import UserError, some
from benchmarks.files import r_tables
from benchmarks.files.records import Record, as_text, parse_json, slug
from benchmarks.files.workbooks import open_workbook

DELIMITED, LINES = {".csv", ".tsv", ".txt"}, {".jsonl", ".ndjson"}
SUFFIXES = {*DELIMITED, *LINES, ".json", ".xlsx", ".eval"}
HEAD_ROWS = 30  # how far below the top a header may stand
TOO_WIDE = f"a table may have {limits.COLUMNS:,} columns"

csv.field_size_limit(limits.RECORD_BYTES)
T = TypeVar("T")
Grid = Callable[[], Iterator[Sequence[Any]]]


@dataclass
class Table:
    document: "Document"
    columns: list[str]
    records: Callable[[], Iterator[Record]]

    def __iter__(self) -> Iterator[Record]:
        return self.records()


@dataclass
class Document:
    path: Path
    label: str  # the file as the user knows it
    renames: Mapping[str, str] = field(default_factory=dict)  # their column name to ours
    spot: str = ""  # where reading has got to, for messages
    nearly: dict[str, int] = field(default_factory=dict)  # a column that alone was missing, and of how many
    spellings: dict[str, str] = field(default_factory=dict)  # a JSON record's keys as they were written
    _row_size: int = 0  # characters read since the last row ended

    @property
    def place(self) -> str:
        return f"{self.label}, {self.spot}" if self.spot else self.label

    @cached_property
    def suffix(self) -> str:
        return Path(self.path.name.lower().removesuffix(".gz")).suffix

    @property
    def stem(self) -> str:
        return self.path.name.partition(".")[0]

    def beside(self, name: str) -> "Document | None":
        path = self.path.with_name(name)
        return Document(path, str(Path(self.label).with_name(name))) if path.is_file() else None

    @cached_property
    def json(self) -> Any:
        if self.suffix != ".json":
            return None
        with self._open() as file:
            return parse_json(file.read())

    def table(self, *required: str) -> Table | None:
        """The first table that has these columns. `a|b` asks for either."""
        for columns, records in self._candidates:
            missing = [column for column in required if not any(option in columns for option in column.split("|"))]
            if not missing:
                return Table(self, columns, records)
            if len(missing) == 1 < len(required):
                self.nearly[missing[0].partition("|")[0]] = len(required)
        return None

    def headerless(self, fits: Callable[[Sequence[Any]], bool]) -> Iterator[Sequence[Any]] | None:
        """The rows of a table without a header, if its first rows all fit, below any title."""

        def body(rows: Iterable[Sequence[Any]]) -> Iterator[Sequence[Any]]:
            filled = (row[: len(row) - sum(1 for _ in takewhile(not_, reversed(row)))] for row in rows if any(row))
            return dropwhile(lambda row: len(row) < 3, filled)

        for grid, head in self._heads:
            if (rows := list(body(head))) and all(map(fits, rows)):
                return body(grid())
        return None

    def columns(self) -> list[str]:
        """The likeliest header, for telling the user what was found."""
        return [name for name in max((c for c, _ in self._candidates), key=lambda c: len(set(c)), default=[]) if name]

    def _open(self) -> TextIO:
        most = limits.WHOLE_FILE_BYTES if self.suffix == ".json" else limits.FILE_BYTES
        is_packed, stat = self.path.suffix.lower() == ".gz", self.path.stat()
        if (_unpacked_size(self.path, stat.st_mtime_ns, most) if is_packed else stat.st_size) > most:
            advice = "save it as JSON Lines" if self.suffix == ".json" else "split it"
            raise UserError(f"a {self.suffix} file may hold {most // limits.MB:,} MB; {advice}")
        binary = gzip.GzipFile(self.path) if is_packed else self.path.open("rb")
        return io.TextIOWrapper(binary, encoding="utf-8-sig", newline="")

    def _lines(self) -> Iterator[str]:
        with self._open() as file:
            self.spot, self._row_size = "line 1", 0
            while line := file.readline(limits.RECORD_BYTES + 1):
                self._row_size += len(line)
                if self._row_size > limits.RECORD_BYTES:
                    raise UserError(f"a row may hold {limits.RECORD_BYTES // limits.MB} MB; is a quote left open?")
                if "\0" in line:
                    raise UserError("this is not UTF-8 text, or it holds a NUL character; save it as UTF-8 without any")
                yield line

    def _first_lines(self) -> Iterator[str]:
        size = 0
        for number, line in enumerate(islice(self._lines(), 20 * HEAD_ROWS), 2):
            yield line
            if (size := size + len(line)) > limits.RECORD_BYTES:
                return
            self.spot, self._row_size = f"line {number}", 0

    def _column(self, cell: Any) -> str:
        name = slug(as_text(cell)[:200])
        # A column that bears our name gives way to the one that the user chose for it.
        return self.renames.get(name) or (f"their_{name}" if name in self.renames.values() else name)

    @cached_property
    def _candidates(self) -> list[tuple[list[str], Callable[[], Iterator[Record]]]]:
        found: list[tuple[list[str], Callable[[], Iterator[Record]]]] = []
        if self.suffix in LINES or self.suffix == ".json":
            found.append((list({name: 1 for row in islice(self._objects(), HEAD_ROWS) for name in row}), self._objects))
        for grid, head in self._heads:
            for index, row in enumerate(head):
                columns = [self._column(cell) for cell in row[: limits.COLUMNS]]
                found.append((columns, lambda g=grid, i=index, c=columns: self._below(g, i, c)))  # type: ignore[misc]
        self.spot = ""
        return found

    @cached_property
    def _heads(self) -> list[tuple[Grid, list[Sequence[Any]]]]:
        if self.suffix == ".xlsx":
            sheets: list[Grid] = [self._sheet(name, rows) for name, rows in open_workbook(self.path)]
            return [(sheet, list(islice(sheet(), HEAD_ROWS))) for sheet in sheets]
        if self.suffix in DELIMITED:
            lines = list(self._first_lines())
            return [
                (
                    self._delimited(mark, bool(lines and r_tables.HEADER.fullmatch(lines[0]))),
                    list(islice(csv.reader(lines, delimiter=mark, skipinitialspace=True), HEAD_ROWS)),
                )
                for mark in ",;\t|"
            ]
        return []

    def _sheet(self, name: str, rows: Callable[[], Iterator[Sequence[Any]]]) -> Grid:
        def grid() -> Iterator[Sequence[Any]]:
            for number, row in enumerate(rows(), 1):
                self.spot = f"sheet {name!r}, row {number}"
                yield row

        return grid

    def _delimited(self, mark: str, is_from_r: bool) -> Grid:
        def grid() -> Iterator[Sequence[Any]]:
            lines = r_tables.in_plain_spelling(self._lines(), mark) if is_from_r else self._lines()
            reader = csv.reader(lines, delimiter=mark, strict=True, skipinitialspace=True)
            for row in reader:
                yield row
                self.spot, self._row_size = f"line {reader.line_num + 1}", 0

        return grid

    def _below(self, grid: Grid, header_index: int, columns: list[str]) -> Iterator[Record]:
        rows = islice(grid(), header_index, None)
        header = next(rows)
        if any(header[limits.COLUMNS :]):
            raise UserError(TOO_WIDE)
        if twice := {name for name in columns if name and columns.count(name) > 1}:
            raise UserError(f"the header has the column {some(sorted(twice))} twice")
        width = max(index for index, name in enumerate(columns) if name) + 1
        for row in rows:
            if row == header or not any(as_text(cell).strip() for cell in row):
                continue
            if len(row) < width or any(row[width:]):
                raise UserError(
                    f"this row has {len(row)} cells and the header {width}; "
                    "a cell that holds the separator needs double quotes around it"
                )
            yield Record(zip(columns, row, strict=False))

    def _objects(self) -> Iterator[Record]:
        names: dict[str, str] = {}
        for index, value in enumerate(self._json_values()):
            if isinstance(value, dict):
                if not names.keys() >= value.keys():
                    names.update({key: self._column(key) for key in value})
                    if len(names) > limits.COLUMNS:
                        raise UserError(TOO_WIDE)
                    self.spellings.update({name: key for key, name in names.items()})
                yield Record(zip(map(names.__getitem__, value), value.values(), strict=True))
            elif index == 0:
                return
            else:
                raise UserError("expected a JSON object")

    def _json_values(self) -> Iterator[Any]:
        if self.suffix in LINES:
            for number, line in enumerate(self._lines(), 2):
                if line.strip():
                    yield parse_json(line)
                self.spot, self._row_size = f"line {number}", 0
        elif isinstance(self.json, list):
            for number, value in enumerate(self.json, 1):
                self.spot = f"record {number}"
                yield value


@lru_cache(maxsize=1024)
def _unpacked_size(path: Path, modified: int, most: int) -> int:
    """Counted only until it passes `most`, and once for each version of a file, which is opened many times."""
    with gzip.open(path) as file:
        while file.read(limits.MB) and file.tell() <= most:
            pass
        return file.tell()


def reads_table(*required: str) -> Callable[[Callable[[Table], T]], Callable[[Document], T | None]]:
    """Makes a reader of a function that takes a table with these columns."""
    return lambda read: lambda document: read(table) if (table := document.table(*required)) else None
