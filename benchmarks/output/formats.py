"""A report as a file."""

import base64
import io
import re
from collections.abc import Callable, Sequence
from pathlib import Path

import msgspec
from django.contrib.staticfiles import finders
from django.template.loader import render_to_string

from benchmarks.analysis.estimates import COLUMNS, Report
from benchmarks.errors import UserError
from benchmarks.output import latex
from benchmarks.output.layout import Cell, Heading, views
from benchmarks.output.sheets import write_csv, write_workbook

EMPTY = "There are no answers to report yet. Import some, or run a study."


def as_text(report: Report) -> bytes:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    file = io.StringIO()
    console = Console(file=file, width=400, markup=False, emoji=False, highlight=False)
    console.print(report.dataset, report.credit, sep="\n")
    if not report.tables:
        console.print(EMPTY)
    for view in views(report):
        console.print(f"\n{view.title.upper()}\n{view.about}")
        _, first_row = view.rows[0]
        has_intervals = any(cell.interval for cell in first_row)
        for piece in view.pieces(most_columns=5 if has_intervals else 10):
            table = Table(piece.corner, box=box.SIMPLE_HEAD, show_edge=False)
            for column in piece.columns:
                table.add_column(_heading_on_two_lines(column), justify="right")
            for name, cells in piece.rows:
                table.add_row(str(name), *map(_cell_on_two_lines, cells))
            console.print("", table)
        for note in view.note_lines():
            console.print(note)
    return re.sub(r"(?m) +$|[\x00-\x09\x0b-\x1f\x7f-\x9f]", "", file.getvalue()).encode()


def _heading_on_two_lines(heading: Heading) -> str:
    first_line = str(heading._replace(detail=""))
    return "\n".join(filter(None, [first_line, heading.detail]))


def _cell_on_two_lines(cell: Cell) -> str:
    if cell.extra:
        cell = cell._replace(extra=f"\n{cell.extra}")
    return str(cell)


def as_markdown(report: Report) -> bytes:
    def text(value: object) -> str:
        return re.sub(r"([\\`*_|&$~!]|<(?! )|\](?=\())", r"\\\1", " ".join(str(value).split()))

    def line(*cells: object) -> str:
        return "| " + " | ".join(map(text, cells)) + " |"

    lines = [f"# {text(report.dataset)}", "", text(report.credit)]
    if not report.tables:
        lines += ["", EMPTY]
    for view in views(report):
        lines += ["", f"## {text(view.title)}", "", text(view.about), "", line(view.corner, *view.columns)]
        lines.append("|---|" + "--:|" * len(view.columns))
        lines += [line(name, *cells) for name, cells in view.rows]
        lines += [f"\n{text(note)}" for note in view.note_lines()]
    return "\n".join([*lines, ""]).encode()


def _record_rows(report: Report) -> list[Sequence[object]]:
    rows: list[Sequence[object]] = [COLUMNS]
    rows += [list(record.values()) for record in report.records()]
    return rows


def as_csv(report: Report) -> bytes:
    file = io.BytesIO()
    write_csv(file, _record_rows(report))
    return file.getvalue()


def as_json(report: Report) -> bytes:
    return msgspec.json.format(msgspec.json.encode(list(report.records()))) + b"\n"


def as_workbook(report: Report) -> bytes:
    sheets = [("estimates", _record_rows(report))]
    for number, view in enumerate(views(report), 1):
        rows: list[Sequence[object]] = [[view.corner, *map(str, view.columns)]]
        rows += [[str(name), *map(str, cells)] for name, cells in view.rows]
        rows += [[], [view.title], [view.about]]
        rows += [[note] for note in view.note_lines()]
        sheet_name = re.sub(r"[^\w ]", "", f"{number} {view.title}")[:31]  # as long as Excel allows
        sheets.append((sheet_name, rows))
    file = io.BytesIO()
    write_workbook(file, sheets)
    return file.getvalue()


def as_html(report: Report) -> bytes:
    sections = []
    for index, view in enumerate(views(report)):
        picture = ""
        if view.plot:
            picture = "data:image/png;base64," + base64.b64encode(plot(report, "png", index)).decode()
        sections.append((view, picture))
    styles = "".join(Path(str(finders.find(name))).read_text("utf-8") for name in ("evenfield.css", "console.css"))
    return render_to_string("report/file.html", {"report": report, "sections": sections, "styles": styles}).encode()


def plot(report: Report, file_format: str, index: int | None = None) -> bytes:
    """The plot of the table with this index, or else the first plot."""
    from benchmarks.output.plots import picture

    for number, table in enumerate(report.tables):
        if table.plot and index in (None, number):
            return picture(table, file_format)
    raise UserError("This report has no such plot.")


FORMATS: dict[str, Callable[[Report], bytes]] = {
    "text": as_text,
    "csv": as_csv,
    "json": as_json,
    "md": as_markdown,
    "tex": lambda report: latex.document(report).encode(),
    "xlsx": as_workbook,
    "html": as_html,
    "png": lambda report: plot(report, "png"),
    "pdf": lambda report: plot(report, "pdf"),
}


def render(report: Report, file_format: str) -> bytes:
    return FORMATS[file_format](report)
