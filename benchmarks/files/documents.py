"""A file that readers can look into, as JSON or as a table, whatever it was saved as."""

import csv
import gzip
import io
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from itertools import dropwhile, islice
from pathlib import Path
from typing import Any, TextIO, TypeVar

from benchmarks import limits
from benchmarks.errors import UserError, some
from benchmarks.files import r_tables
from benchmarks.files.records import Record, as_text, parse_json, slug
from benchmarks.files.workbooks import open_workbook

DELIMITED = {".csv", ".tsv", ".txt"}
LINES = {".jsonl", ".ndjson"}
SUFFIXES = {*DELIMITED, *LINES, ".json", ".xlsx", ".eval"}
HEAD_ROWS = 30  # how far below the top a header may stand
TOO_WIDE = f"a table may have {limits.COLUMNS:,} columns"

csv.field_size_limit(limits.RECORD_BYTES)
T = TypeVar("T")
Cells = Sequence[Any]
Grid = Callable[[], Iterator[Cells]]  # each call reads the rows from the top


@dataclass
class Table:
    document: "Document"
    columns: list[str]
    records: Callable[[], Iterator[Record]]

    def __iter__(self) -> Iterator[Record]:
        return self.records()

    def has(self, column: str) -> bool:
        """`a|b` asks for either."""
        return any(option in self.columns for option in column.split("|"))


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
            table = Table(self, columns, records)
            missing = [column for column in required if not table.has(column)]
            if not missing:
                return table
            if len(missing) == 1 and len(required) > 1:
                self.nearly[missing[0].partition("|")[0]] = len(required)
        return None

    def headerless(self, fits: Callable[[Cells], bool]) -> Iterator[Cells] | None:
        """The rows of a table without a header, if its first rows all fit, below any title."""
        for grid, head in self._heads:
            first_rows = list(_below_title(head))
            if first_rows and all(map(fits, first_rows)):
                return _below_title(grid())
        return None

    def columns(self) -> list[str]:
        """The likeliest header, for telling the user what was found."""
        headers = [columns for columns, _ in self._candidates]
        widest = max(headers, key=lambda header: len(set(header)), default=[])
        return [name for name in widest if name]

    def _open(self) -> TextIO:
        most = limits.WHOLE_FILE_BYTES if self.suffix == ".json" else limits.FILE_BYTES
        is_packed = self.path.suffix.lower() == ".gz"
        stat = self.path.stat()
        size = _unpacked_size(self.path, stat.st_mtime_ns, most) if is_packed else stat.st_size
        if size > most:
            advice = "save it as JSON Lines" if self.suffix == ".json" else "split it"
            raise UserError(f"a {self.suffix} file may hold {most // limits.MB:,} MB; {advice}")
        binary = gzip.GzipFile(self.path) if is_packed else self.path.open("rb")
        return io.TextIOWrapper(binary, encoding="utf-8-sig", newline="")

    def _begin_row(self, line_number: int) -> None:
        self.spot = f"line {line_number}"
        self._row_size = 0

    def _lines(self) -> Iterator[str]:
        with self._open() as file:
            self._begin_row(1)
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
            size += len(line)
            if size > limits.RECORD_BYTES:
                return
            self._begin_row(number)

    def _column(self, cell: Any) -> str:
        name = slug(as_text(cell)[:200])
        if self.renames.get(name):
            return self.renames[name]
        if name in self.renames.values():  # it bears our name, and gives way to the one that the user chose for it
            return f"their_{name}"
        return name

    @cached_property
    def _candidates(self) -> list[tuple[list[str], Callable[[], Iterator[Record]]]]:
        """Each row that could be a header, with the records that would then follow."""
        candidates: list[tuple[list[str], Callable[[], Iterator[Record]]]] = []
        if self.suffix in LINES or self.suffix == ".json":
            first_records = Record()
            for record in islice(self._objects(), HEAD_ROWS):
                first_records.update(record)
            candidates.append((list(first_records), self._objects))
        for grid, head in self._heads:
            for index, row in enumerate(head):
                columns = [self._column(cell) for cell in row[: limits.COLUMNS]]
                candidates.append((columns, partial(self._below, grid, index, columns)))
        self.spot = ""
        return candidates

    @cached_property
    def _heads(self) -> list[tuple[Grid, list[Cells]]]:
        """Each sheet, or the text as each separator would divide it, with its first rows."""
        heads: list[tuple[Grid, list[Cells]]] = []
        if self.suffix == ".xlsx":
            sheets = [self._sheet(name, rows) for name, rows in open_workbook(self.path)]
            for sheet in sheets:
                heads.append((sheet, list(islice(sheet(), HEAD_ROWS))))
        elif self.suffix in DELIMITED:
            lines = list(self._first_lines())
            is_from_r = bool(lines and r_tables.HEADER.fullmatch(lines[0]))
            for mark in ",;\t|":
                rows = csv.reader(lines, delimiter=mark, skipinitialspace=True)
                heads.append((self._delimited(mark, is_from_r), list(islice(rows, HEAD_ROWS))))
        return heads

    def _sheet(self, name: str, rows: Grid) -> Grid:
        def grid() -> Iterator[Cells]:
            for number, row in enumerate(rows(), 1):
                self.spot = f"sheet {name!r}, row {number}"
                yield row

        return grid

    def _delimited(self, mark: str, is_from_r: bool) -> Grid:
        def grid() -> Iterator[Cells]:
            lines = r_tables.in_plain_spelling(self._lines(), mark) if is_from_r else self._lines()
            reader = csv.reader(lines, delimiter=mark, strict=True, skipinitialspace=True)
            for row in reader:
                yield row
                self._begin_row(reader.line_num + 1)

        return grid

    def _below(self, grid: Grid, header_index: int, columns: list[str]) -> Iterator[Record]:
        rows = islice(grid(), header_index, None)
        header = next(rows)
        if any(header[limits.COLUMNS :]):
            raise UserError(TOO_WIDE)
        twice = {name for name in columns if name and columns.count(name) > 1}
        if twice:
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
                self._begin_row(number)
        elif isinstance(self.json, list):
            for number, value in enumerate(self.json, 1):
                self.spot = f"record {number}"
                yield value


def _below_title(rows: Iterable[Cells]) -> Iterator[Cells]:
    filled = (_without_empty_end(row) for row in rows if any(row))
    return dropwhile(lambda row: len(row) < 3, filled)


def _without_empty_end(row: Cells) -> Cells:
    end = len(row)
    while not row[end - 1]:
        end -= 1
    return row[:end]


@lru_cache(maxsize=1024)
def _unpacked_size(path: Path, modified: int, most: int) -> int:
    """Counted only until it passes `most`, and once for each version of a file, which is opened many times."""
    with gzip.open(path) as file:
        while file.read(limits.MB) and file.tell() <= most:
            pass
        return file.tell()


def reads_table(*required: str) -> Callable[[Callable[[Table], T]], Callable[[Document], T | None]]:
    """Makes a reader of a function that takes a table with these columns."""

    def decorate(read: Callable[[Table], T]) -> Callable[[Document], T | None]:
        def reader(document: Document) -> T | None:
            table = document.table(*required)
            return read(table) if table else None

        return reader

    return decorate
