"""A report as a file."""

import base64
import io
import re
from collections.abc import Callable
from pathlib import Path

import msgspec
from django.contrib.staticfiles import finders
from django.template.loader import render_to_string

from benchmarks.analysis.estimates import COLUMNS, Report
from benchmarks.errors import UserError
from benchmarks.output import latex
from benchmarks.output.layout import views
from benchmarks.output.sheets import write_csv, write_workbook

EMPTY = "There are no answers to report yet. Import some, or run a study."


def as_text(report: Report) -> bytes:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    console = Console(file=(file := io.StringIO()), width=400, markup=False, emoji=False, highlight=False)
    console.print(report.dataset, report.credit, *([] if report.tables else [EMPTY]), sep="\n")
    for view in views(report):
        console.print(f"\n{view.title.upper()}\n{view.about}")
        for piece in view.pieces(10 if not any(cell.interval for cell in view.rows[0][1]) else 5):
            table = Table(piece.corner, box=box.SIMPLE_HEAD, show_edge=False)
            for column in piece.columns:
                table.add_column(
                    "\n".join(filter(None, [str(column._replace(detail="")), column.detail])), justify="right"
                )
            for name, cells in piece.rows:
                table.add_row(
                    str(name), *(str(cell._replace(extra=cell.extra and f"\n{cell.extra}")) for cell in cells)
                )
            console.print("", table)
        for note in view.note_lines():
            console.print(note)
    return re.sub(r"(?m) +$|[\x00-\x09\x0b-\x1f\x7f-\x9f]", "", file.getvalue()).encode()


def as_markdown(report: Report) -> bytes:
    def text(value: object) -> str:
        return re.sub(r"([\\`*_|&$~!]|<(?! )|\](?=\())", r"\\\1", " ".join(str(value).split()))

    def line(*cells: object) -> str:
        return "| " + " | ".join(map(text, cells)) + " |"

    lines = [f"# {text(report.dataset)}", "", text(report.credit), *([] if report.tables else ["", EMPTY])]
    for view in views(report):
        lines += ["", f"## {text(view.title)}", "", text(view.about), "", line(view.corner, *view.columns)]
        lines += ["|---|" + "--:|" * len(view.columns), *(line(name, *cells) for name, cells in view.rows)]
        lines += [f"\n{text(note)}" for note in view.note_lines()]
    return "\n".join([*lines, ""]).encode()


def _record_rows(report: Report) -> list:
    return [COLUMNS, *(list(record.values()) for record in report.records())]


def as_csv(report: Report) -> bytes:
    write_csv(file := io.BytesIO(), _record_rows(report))
    return file.getvalue()


def as_workbook(report: Report) -> bytes:
    sheets = [("estimates", _record_rows(report))]
    for number, view in enumerate(views(report), 1):
        rows = [[view.corner, *map(str, view.columns)], *([str(name), *map(str, cells)] for name, cells in view.rows)]
        rows += [[], [view.title], [view.about], *([note] for note in view.note_lines())]
        sheets.append((re.sub(r"[^\w ]", "", f"{number} {view.title}")[:31], rows))
    write_workbook(file := io.BytesIO(), sheets)
    return file.getvalue()


def as_html(report: Report) -> bytes:
    sections = [
        (view, view.plot and "data:image/png;base64," + base64.b64encode(plot(report, "png", index)).decode())
        for index, view in enumerate(views(report))
    ]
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
    "json": lambda report: msgspec.json.format(msgspec.json.encode(list(report.records()))) + b"\n",
    "md": as_markdown,
    "tex": lambda report: latex.document(report).encode(),
    "xlsx": as_workbook,
    "html": as_html,
    "png": lambda report: plot(report, "png"),
    "pdf": lambda report: plot(report, "pdf"),
}


def render(report: Report, file_format: str) -> bytes:
    return FORMATS[file_format](report)
