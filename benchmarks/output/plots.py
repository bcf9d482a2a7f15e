"""The picture that goes with a table. `Table.plot` names one of `PLOTS`."""

import io
import warnings
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.markers import CARETLEFTBASE, CARETRIGHTBASE
from matplotlib.ticker import PercentFormatter
from msgspec.structs import replace

from benchmarks.analysis.estimates import ALL, Estimate, Table

# Okabe and Ito's colours, with a shape each, so that neither colour vision nor colour printing is needed.
COLOURS = ["#0b6a72", "#e69f00", "#56b4e9", "#d55e00", "#cc79a7", "#009e73", "#0072b2", "#444444"]
MARKERS = "osD^vP<>X"
MOST_GROUPS = 60
MOST_DOTS = 500
STYLE: Any = {
    "font.size": 9,
    "text.parse_math": False,
    "pdf.fonttype": 42,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e5e5e5",
    "legend.frameon": False,
}


def picture(table: Table, file_format: str) -> bytes:
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure((7, 4), layout="constrained")
        PLOTS[table.plot](figure, figure.add_subplot(), table)
        file = io.BytesIO()
        figure.savefig(file, format=file_format, dpi=200)
    return file.getvalue()


def dots(figure: Figure, axes: Axes, table: Table) -> None:
    """The table's first metric with its intervals: a line for each group, or for each source if there are no groups."""
    listed = [row for row in table.rows if row.metric == table.rows[0].metric]
    rows = [row for row in listed if np.isfinite(row.value)]
    grouped = _has_line_per_group(rows)
    rows = [row for row in rows if grouped or row.group == ALL][:MOST_DOTS]
    lines = list(dict.fromkeys(row.group if grouped else row.source for row in rows))
    lines.sort(key=lambda line: line == ALL)
    if not grouped:
        estimated = {row.source for row in listed if row.group == ALL and np.isfinite(row.value)}
        for source in dict.fromkeys(row.source for row in listed if row.source not in estimated):
            across_and_line = axes.get_yaxis_transform()
            axes.text(0.01, len(lines), "no estimate", transform=across_and_line, va="center", color="#666666")
            lines.append(source)
    series = _by_source(rows) if grouped else {"": rows}
    edges = _edges(rows)
    for index, dotted in enumerate(series.values()):
        shift = (index - (len(series) - 1) / 2) * 0.7 / len(series)
        heights = [lines.index(row.group if grouped else row.source) + shift for row in dotted]
        _dots_with_intervals(axes, dotted, heights, edges, _look(index))
    if grouped:
        for line in range(0, len(lines), 2):
            axes.axhspan(line - 0.5, line + 0.5, color="#f4f4f2", zorder=0)
        _legend(figure, axes, series)
    axes.set_yticks(range(len(lines)), ["All" if line == ALL else line[:40] for line in lines])
    axes.set(ylim=(len(lines) - 0.5 if lines else 1, -0.5), xlabel=f"{table.rows[0].metric.label} (95% interval)")
    axes.grid(axis="x")
    if table.rows[0].metric.style == "percent":
        axes.set_xlim(-0.02, 1.02)
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    figure.set_figheight(1.2 + len(lines) * max(0.2, 0.085 * len(series)))


def curve(figure: Figure, axes: Axes, table: Table) -> None:
    """Each source's estimates over groups that are numbers."""
    series = _by_source(row for row in table.rows if np.isfinite(row.value))
    places = sorted({float(row.group) for row in table.rows})
    for index, rows in enumerate(series.values()):
        shift = (index - (len(series) - 1) / 2) * (places[-1] - places[0]) / 120
        shifted = [float(row.group) + shift for row in rows]
        axes.errorbar(shifted, [row.value for row in rows], _reach(rows), **_look(index))
    if len(places) <= 12:
        axes.set_xticks(places)
    axes.set(xlabel=table.by.capitalize(), ylabel="Accuracy (95% interval)", ylim=(-0.02, 1.02))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y")
    _legend(figure, axes, series)


def calibration(figure: Figure, axes: Axes, table: Table) -> None:
    """The bins, which come as a mean confidence and then an accuracy."""
    series = _by_source(row for row in table.rows if not row.printed)
    axes.plot([0, 1], [0, 1], color="#999999", linestyle=":", linewidth=1)
    for index, rows in enumerate(series.values()):
        confidences = [row.value for row in rows[::2]]
        accuracies = rows[1::2]
        axes.errorbar(confidences, [row.value for row in accuracies], _reach(accuracies), **_look(index))
    axes.set(xlabel="Confidence", ylabel="Share right (95% interval)", xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    axes.set_aspect("equal")
    axes.grid()
    figure.set_figheight(4.8)
    _legend(figure, axes, series)


PLOTS = {"dots": dots, "curve": curve, "calibration": calibration}


def _has_line_per_group(rows: list[Estimate]) -> bool:
    if all(row.group != ALL for row in rows):
        return True
    groups = {row.group for row in rows}
    sources = {row.source for row in rows}
    return 1 < len(groups) <= MOST_GROUPS and len(sources) <= len(COLOURS)


def _edges(rows: list[Estimate]) -> tuple[float, float]:
    """A little beyond all that is finite."""
    finite: list[float] = []
    for row in rows:
        finite += [number for number in (row.value, row.low, row.high) if np.isfinite(number)]
    if not finite:
        return 0, 0
    margin = 0.1 * (max(finite) - min(finite))
    return min(finite) - margin, max(finite) + margin


def _dots_with_intervals(
    axes: Axes, rows: list[Estimate], heights: list[float], edges: tuple[float, float], look: dict[str, Any]
) -> None:
    """An interval's open end runs to the edge, and ends in an arrowhead."""
    left, right = edges
    closed = [replace(row, low=max(row.low, left), high=min(row.high, right)) for row in rows]
    axes.errorbar([row.value for row in rows], heights, xerr=_reach(closed), linestyle="", **look)
    for row, height in zip(rows, heights, strict=True):
        if np.isinf(row.low):
            axes.plot(left, height, marker=CARETLEFTBASE, color=look["color"], ms=5)
        if np.isinf(row.high):
            axes.plot(right, height, marker=CARETRIGHTBASE, color=look["color"], ms=5)


def _by_source(rows: Iterable[Estimate]) -> dict[str, list[Estimate]]:
    series = defaultdict(list)
    for row in rows:
        series[row.source].append(row)
    return series


def _reach(rows: list[Estimate]) -> np.ndarray:
    return np.abs([[row.value - row.low for row in rows], [row.high - row.value for row in rows]])


def _look(index: int) -> dict[str, Any]:
    return {"color": COLOURS[index % len(COLOURS)], "marker": MARKERS[index % len(MARKERS)], "ms": 4, "elinewidth": 1}


def _legend(figure: Figure, axes: Axes, names: Iterable[str]) -> None:
    handles: Any = axes.containers
    figure.legend(handles, [name[:40] for name in names], loc="outside upper center", ncols=3)
