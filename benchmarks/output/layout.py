"""Estimates arranged as the tables that people read. Every printed format shows these."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from benchmarks.analysis.estimates import ALL, Estimate, Report, Table
from benchmarks.errors import counted

FORMATS = {
    "percent": "{:.1f}",
    "points": "{:+.1f}",
    "count": "{:,.0f}",
    "decimal": "{:.3f}",
    "tenths": "{:.1f}",
    "whole": "{:.0f}",
}


class Cell(NamedTuple):
    value: str = ""
    interval: str = ""
    extra: str = ""
    mark: str = ""  # of a note

    def __str__(self) -> str:
        return " ".join(filter(None, [self.value, self.interval, self.extra, self.mark and f"({self.mark})"]))


class Heading(NamedTuple):
    name: str
    detail: str = ""
    mark: str = ""

    def __str__(self) -> str:
        return ", ".join(filter(None, [self.name, self.detail])) + (self.mark and f" ({self.mark})")


class View(NamedTuple):
    title: str
    about: str
    corner: str
    columns: list[Heading]
    rows: list[tuple[Heading, list[Cell]]]
    notes: list[tuple[str, str]]
    plot: bool

    def note_lines(self) -> list[str]:
        return [f"({mark}) {note}" if mark else note for mark, note in self.notes]

    def pieces(self, most_columns: int, most_rows: int = 10**9) -> Iterator["View"]:
        for left in range(0, len(self.columns), most_columns):
            for top in range(0, len(self.rows), most_rows):
                rows = [(name, cells[left : left + most_columns]) for name, cells in self.rows[top : top + most_rows]]
                yield self._replace(columns=self.columns[left : left + most_columns], rows=rows)


def views(report: Report) -> list[View]:
    return [view(table, table.by or report.by) for table in report.tables]


def view(table: Table, by: str) -> View:
    down, across = table.down, table.across
    table = replace(table, rows=[row for row in table.rows if row.printed])
    if {row.attempts for row in table.rows} <= {1, None}:
        down, across = (tuple(field for field in fields if field != "attempts") or fields for fields in (down, across))
    grouped = any(row.group != ALL for row in table.rows)
    if down == ("group",) and not grouped:
        down, across = across, ("metric",)
    elif grouped and "group" not in down + across:
        down += ("group",)
    notes: dict[str, str] = {}
    cells = {}
    for row in sorted(table.rows, key=lambda row: down[0] == "group" and row.group == ALL):
        mark = row.note and notes.setdefault(row.note, str(len(notes) + 1))
        cells[heading(row, down), heading(row, across)] = cell(row, mark)
    columns = list(dict.fromkeys(heading(row, across) for row in table.rows))
    names = dict.fromkeys(name for name, _ in cells)
    if set(columns) == set(names):  # a matrix
        columns = list(names)
    if len(cells) > 1 and {found.mark for found in cells.values()} == {"1"}:  # a note on the whole table needs no mark
        cells, notes = {key: found._replace(mark="") for key, found in cells.items()}, dict.fromkeys(notes, "")
    rows = [(name, [cells.get((name, column), Cell()) for column in columns]) for name in names]
    for index, column in enumerate(columns):  # a note on every cell of a column is marked once, in its heading
        marks = {line[index].mark for _, line in rows}
        if len(rows) > 1 and len(marks) == 1:
            columns[index] = column._replace(mark=marks.pop())
            for _, line in rows:
                line[index] = line[index]._replace(mark="")
    corner = (by if down[0] == "group" else "measure" if down[0] == "metric" else "source").replace("_", " ")
    title = f"{table.title}: {table.ask.replace('_', ' ')}" if table.ask else table.title
    footnotes = [(mark, note[0].upper() + note[1:] + ".") for note, mark in notes.items()]
    return View(title, table.about, corner.capitalize(), columns, rows, footnotes, bool(table.plot))


def heading(row: Estimate, fields: tuple[str, ...]) -> Heading:
    def label(field: str) -> str:
        match field:
            case "metric":
                return row.metric.label
            case "attempts":
                return counted(row.attempts, "attempt") if row.attempts else ""
            case "versus" if field != fields[0]:
                return row.versus and f"{'vs' if row.metric.style == 'points' else 'by'} {row.versus}"
            case "group" if row.group == ALL:
                return "All"
        return getattr(row, field)

    return Heading(label(fields[0]), ", ".join(filter(None, map(label, fields[1:]))))


def cell(row: Estimate, mark: str) -> Cell:
    style = row.metric.style

    def number(value: float) -> str:
        text = FORMATS[style].format(value * (100 if style in ("percent", "points") else 1))
        return text.lstrip("+-") if not text.strip("+-0.") else text.replace("-", "−")

    if not math.isfinite(row.value):
        return Cell("–", mark=mark)
    interval = "" if math.isnan(row.low) else f"[{number(row.low)}, {number(row.high)}]".replace("inf", "∞")
    extra = [row.beside] if row.beside else []
    if math.isfinite(row.p) and row.group == ALL:
        extra.append("p < .001" if row.p < 0.001 else f"p = {row.p:.3f}".replace("0.", ".", 1))
    if style == "points" and row.versus and row.items and row.group == ALL:
        extra.append(counted(row.items, "item"))
    return Cell(number(row.value) + "%" * (style == "percent"), interval, ", ".join(extra), mark)
