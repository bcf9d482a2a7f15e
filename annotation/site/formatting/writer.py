"""Builds a page from stretches of a text, and marks those that it is told to."""

from bisect import bisect_right
from html import escape
from typing import NamedTuple


class Marks(NamedTuple):
    spans: tuple[tuple[int, int], ...]  # of the text, in order and apart
    opening: str = "<mark>"
    closing: str = "</mark>"


UNMARKED = Marks(())


class Writer:
    def __init__(self, text: str, marks: Marks = UNMARKED) -> None:
        self.text = text
        self.marks = marks
        self.left_out_signs = False
        self._pieces: list[str] = []

    def html(self) -> str:
        return "".join(self._pieces)

    def add(self, html: str) -> None:
        self._pieces.append(html)

    def add_for_signs(self, html: str) -> None:
        """Markup that stands for signs in the text, such as `<strong>` for two asterisks."""
        self.left_out_signs = True
        self.add(html)

    def copy(self, start: int, end: int) -> None:
        for mark_start, mark_end in self._marks_within(start, end):
            self.add(escape(self.text[start:mark_start], quote=False))
            self.add(self.marks.opening + escape(self.text[mark_start:mark_end], quote=False) + self.marks.closing)
            start = mark_end
        self.add(escape(self.text[start:end], quote=False))

    def replace(self, start: int, end: int, html: str) -> None:
        """What stands for a whole stretch is marked if any of that stretch is."""
        if self._marks_within(start, end):
            html = self.marks.opening + html + self.marks.closing
        self.add_for_signs(html)

    def _marks_within(self, start: int, end: int) -> list[tuple[int, int]]:
        spans = self.marks.spans
        if not spans or start >= end:
            return []
        found = []
        index = bisect_right(spans, start, key=lambda span: span[1])
        while index < len(spans) and spans[index][0] < end:
            mark_start, mark_end = spans[index]
            found.append((max(mark_start, start), min(mark_end, end)))
            index += 1
        return found
