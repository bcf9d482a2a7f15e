"""Paragraphs, lists, headings, tables and fenced code. White space is kept by the style sheet."""

import re
from collections.abc import Callable, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from annotation.site.formatting.direction import direction_of
from annotation.site.formatting.inline import Inline
from annotation.site.formatting.literals import Stretch
from annotation.site.formatting.writer import Writer

# A list's marker is shown as it was typed, since "- 5" and "> 5" may be arithmetic and "7." an answer.
MARKER = re.compile(r"[ \t]*+(?:[-+*•>]|\d{1,9}[.)])[ \t]+(?=\S)")
HEADING = re.compile(r"(#{1,6}) ++(?=.*[^\W\d_])")
RULE = re.compile(r"-{3,}\s*")
BORDER = re.compile(r"(?<!\\)\|")
COLUMN_RULE = re.compile(r":?-+:?")


class Line(NamedTuple):
    start: int
    end: int
    signs: str  # its text, with code and formulas blanked out


def write_plain(page: Writer) -> None:
    for lines in _between_blank_lines(page.text):
        _write_paragraphs(page, lines, page.copy)


def write_formatted(page: Writer) -> None:
    inline = Inline(page)
    for lines in _between_blank_lines(inline.signs):
        _write_block(inline, lines)


def _between_blank_lines(text: str) -> list[list[Line]]:
    lines = []
    start = 0
    for whole in text.split("\n"):
        signs = whole.removesuffix("\r")
        lines.append(Line(start, start + len(signs), signs))
        start += len(whole) + 1
    return [list(run) for is_blank, run in groupby(lines, lambda line: not line.signs.strip()) if not is_blank]


def _write_block(inline: Inline, lines: list[Line]) -> None:
    page = inline.page
    for kind, run in groupby(zip(_kinds(inline, lines), lines, strict=True), lambda pair: pair[0]):
        alike = [line for _, line in run]
        if kind == "table":
            _write_table(inline, alike)
        elif kind == "item":
            _write_list(inline, alike)
        elif kind == "rule":
            page.add_for_signs("<hr>")
        elif kind == "heading":
            for line in alike:
                _write_heading(inline, line)
        elif kind == "fenced":
            for fenced in inline.within(alike[0].start, alike[-1].end):
                _write_fenced(page, fenced)
        else:
            _write_paragraphs(page, alike, inline.write)


def _kinds(inline: Inline, lines: list[Line]) -> list[str]:
    kinds = [_kind(inline, line, stands_alone=len(lines) == 1) for line in lines]
    first = 0
    for has_borders, run in groupby(lines, lambda line: "|" in line.signs):
        rows = list(run)
        if has_borders and _is_table(rows):
            kinds[first : first + len(rows)] = ["table"] * len(rows)
        first += len(rows)
    return kinds


def _kind(inline: Inline, line: Line, stands_alone: bool) -> str:
    stretches = inline.within(line.start, line.end)
    if stretches and stretches[0].kind == "fenced":
        return "fenced"
    if MARKER.match(line.signs):
        return "item"
    if stands_alone and RULE.fullmatch(line.signs):
        return "rule"
    heading = HEADING.match(line.signs)
    # "# of days" is a count, and one `#` among other lines is a program's comment.
    if heading and not line.signs[heading.end()].islower() and (stands_alone or heading[1] != "#"):
        return "heading"
    return "text"


def _direction(lines: Sequence[Line]) -> str:
    return direction_of(" ".join(line.signs for line in lines))


def _write_paragraphs(page: Writer, lines: list[Line], write: Callable[[int, int], None]) -> None:
    for direction, run in groupby(lines, lambda line: direction_of(line.signs)):
        page.add(f'<p dir="{direction}">')
        for number, line in enumerate(run):
            if number:
                page.add("\n")
            write(line.start, line.end)
        page.add("</p>")


def _write_heading(inline: Inline, line: Line) -> None:
    inline.page.add_for_signs(f'<p class="heading" dir="{_direction([line])}">')  # it is not one of the page's
    inline.write(line.end - len(line.signs.lstrip("#").lstrip(" ")), line.end)
    inline.page.add("</p>")


def _write_list(inline: Inline, lines: list[Line]) -> None:
    page = inline.page
    page.add(f'<ul dir="{_direction(lines)}">')
    for line in lines:
        marker = MARKER.match(inline.signs, line.start)
        marker_end = marker.end() if marker else line.start
        page.add("<li><span>")
        page.copy(line.start, marker_end)
        page.add("</span><span>")
        inline.write(marker_end, line.end)
        page.add("</span></li>")
    page.add("</ul>")


def _write_fenced(page: Writer, fenced: Stretch) -> None:
    page.add_for_signs('<pre dir="ltr" tabindex="0">')  # it scrolls
    if page.text[slice(*fenced.language)].strip():
        page.add("<small>")
        page.copy(*fenced.language)
        page.add("</small>")
    page.add("<code>")
    page.copy(*fenced.inside)
    page.add("</code></pre>")


def _cells(row: Line) -> list[Line]:
    borders = [-1, *(border.start() for border in BORDER.finditer(row.signs)), len(row.signs)]
    cells = []
    for before, after in pairwise(borders):
        padded = row.signs[before + 1 : after]
        start = row.start + after - len(padded.lstrip())
        cells.append(Line(start, start + len(padded.strip()), padded.strip()))
    if not cells[0].signs:
        del cells[0]
    if cells and not cells[-1].signs:
        del cells[-1]
    return cells


def _is_table(rows: list[Line]) -> bool:
    """In a row with too many cells, some `|` is not a border."""
    if len(rows) < 2:
        return False
    rules = _cells(rows[1])
    if not rules or not all(COLUMN_RULE.fullmatch(rule.signs) for rule in rules):
        return False
    return all(len(_cells(row)) <= len(rules) for row in rows)


def _alignment(rule: str) -> str:
    if not rule.endswith(":"):
        return ""
    return ' class="center"' if rule.startswith(":") else ' class="right"'


def _write_table(inline: Inline, rows: list[Line]) -> None:
    page = inline.page
    header, rules, *body = rows
    alignments = [_alignment(rule.signs) for rule in _cells(rules)]
    direction = _direction(rows)
    if _direction([header]) == "rtl":  # the cells below may all be Latin names
        direction = "rtl"
    page.add_for_signs(f'<table dir="{direction}" tabindex="0">')  # it scrolls
    for row in (header, *body):
        page.add("<tr>")
        for cell, alignment in zip(_cells(row), alignments, strict=False):
            tag = "th" if row is header and cell.signs else "td"
            # A cell has its own direction, or "-5" would read "5-" in an Arabic table.
            page.add(f'<{tag}{alignment}><span dir="{_direction([cell])}">')
            inline.write(cell.start, cell.end)
            page.add(f"</span></{tag}>")
        page.add("</tr>")
    page.add("</table>")
