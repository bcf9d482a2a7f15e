"""Estimates arranged as the tables that people read. Every printed format shows these."""

import math
from collections.abc import Iterator
from typing import NamedTuple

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
        mark = f"({self.mark})" if self.mark else ""
        return " ".join(filter(None, [self.value, self.interval, self.extra, mark]))


class Heading(NamedTuple):
    name: str
    detail: str = ""
    mark: str = ""

    def __str__(self) -> str:
        text = ", ".join(filter(None, [self.name, self.detail]))
        return f"{text} ({self.mark})" if self.mark else text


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
    printed = [row for row in table.rows if row.printed]
    down, across = _axes(table, printed)
    columns = list(dict.fromkeys(heading(row, across) for row in printed))
    if down[0] == "group":
        printed.sort(key=lambda row: row.group == ALL)  # the total comes last

    marks = _note_marks(printed)
    cells = {}
    for row in printed:
        cells[heading(row, down), heading(row, across)] = cell(row, marks.get(row.note, ""))
    if len(cells) > 1 and all(filled.mark == "1" for filled in cells.values()):
        # A note on the whole table needs no mark.
        cells = {place: filled._replace(mark="") for place, filled in cells.items()}
        marks = dict.fromkeys(marks, "")

    names = list(dict.fromkeys(name for name, _ in cells))
    if set(columns) == set(names):  # a matrix
        columns = list(names)
    rows = []
    for name in names:
        rows.append((name, [cells.get((name, column), Cell()) for column in columns]))
    _move_marks_to_headings(columns, rows)

    corner = {"group": by, "metric": "measure"}.get(down[0], "source").replace("_", " ").capitalize()
    title = f"{table.title}: {table.ask.replace('_', ' ')}" if table.ask else table.title
    footnotes = [(mark, note[0].upper() + note[1:] + ".") for note, mark in marks.items()]
    return View(title, table.about, corner, columns, rows, footnotes, bool(table.plot))


def _axes(table: Table, printed: list[Estimate]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The fields that label the rows and the columns: the table's, fitted to what varies."""
    down = table.down
    across = table.across
    if all(row.attempts in (1, None) for row in printed):
        down = _without_attempts(down)
        across = _without_attempts(across)
    is_grouped = any(row.group != ALL for row in printed)
    if down == ("group",) and not is_grouped:
        return across, ("metric",)
    if is_grouped and "group" not in down + across:
        return (*down, "group"), across
    return down, across


def _without_attempts(fields: tuple[str, ...]) -> tuple[str, ...]:
    """Unless nothing else would be left."""
    return tuple(field for field in fields if field != "attempts") or fields


def _note_marks(rows: list[Estimate]) -> dict[str, str]:
    notes = dict.fromkeys(row.note for row in rows if row.note)
    return {note: str(number) for number, note in enumerate(notes, 1)}


def _move_marks_to_headings(columns: list[Heading], rows: list[tuple[Heading, list[Cell]]]) -> None:
    """A note on every cell of a column is marked once, in its heading."""
    if len(rows) < 2:
        return
    for index, column in enumerate(columns):
        marks = {cells[index].mark for _, cells in rows}
        if len(marks) == 1:
            columns[index] = column._replace(mark=marks.pop())
            for _, cells in rows:
                cells[index] = cells[index]._replace(mark="")


def heading(row: Estimate, fields: tuple[str, ...]) -> Heading:
    details = []
    for field in fields[1:]:
        label = _label(row, field)
        if label and field == "versus":
            preposition = "vs" if row.metric.style == "points" else "by"
            details.append(f"{preposition} {label}")
        elif label:
            details.append(label)
    return Heading(_label(row, fields[0]), ", ".join(details))


def _label(row: Estimate, field: str) -> str:
    if field == "metric":
        return row.metric.label
    if field == "attempts":
        return counted(row.attempts, "attempt") if row.attempts else ""
    if field == "group" and row.group == ALL:
        return "All"
    return getattr(row, field)


def cell(row: Estimate, mark: str) -> Cell:
    if not math.isfinite(row.value):
        return Cell("–", mark=mark)
    style = row.metric.style
    value = _number(row.value, style)
    if style == "percent":
        value += "%"
    interval = ""
    if not math.isnan(row.low):
        interval = f"[{_number(row.low, style)}, {_number(row.high, style)}]".replace("inf", "∞")
    extra = [row.beside] if row.beside else []
    if math.isfinite(row.p) and row.group == ALL:
        extra.append("p < .001" if row.p < 0.001 else f"p = {row.p:.3f}".replace("0.", ".", 1))
    if style == "points" and row.versus and row.items and row.group == ALL:
        extra.append(counted(row.items, "item"))
    return Cell(value, interval, ", ".join(extra), mark)


def _number(value: float, style: str) -> str:
    if style in ("percent", "points"):
        value = value * 100
    text = FORMATS[style].format(value)
    if not text.strip("+-0."):  # what rounds to zero has no sign
        return text.lstrip("+-")
    return text.replace("-", "−")
