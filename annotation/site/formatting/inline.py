"""What is formatted inside a line: emphasis, code and formulas."""

import re
from bisect import bisect_left

from annotation.site.formatting import literals
from annotation.site.formatting.mathml import typeset
from annotation.site.formatting.writer import Writer
from benchmarks import limits

# Asterisks that touch an operand are arithmetic. Chinese has no spaces, so two of them may touch its characters.
OPERAND = r"\dA-Za-zÀ-ɏͰ-Ͽ_*\\/^"
STRONG = re.compile(
    rf"(?<![{OPERAND})\]}}])(?P<signs>\*\*\*?)(?P<inside>[^\s*/](?:[^*]|\*(?!\*))*+)(?<![\s(])(?P=signs)(?![{OPERAND}(])"
)
EMPHASIS = re.compile(r"(?<![\w*\\/^)\]}.])\*(?P<inside>[\"“(]?[^\W\d_][^*=]++)(?<![\s(\\/^_])\*(?![\w*(/]|\.\w)")


class Inline:
    def __init__(self, page: Writer) -> None:
        self.page = page
        self.stretches = list(literals.find(page.text))
        self.signs = literals.covered(page.text, self.stretches)  # the text in which to look for Markdown
        self._formula_characters_left = limits.TYPESET_CHARACTERS

    def write(self, start: int, end: int) -> None:
        """A part of one line."""
        for strong in STRONG.finditer(self.signs, start, end):
            self._write_emphasis(start, strong.start())
            is_italic = strong["signs"] == "***"
            self.page.add_for_signs("<strong><em>" if is_italic else "<strong>")
            self._write_emphasis(*strong.span("inside"))
            self.page.add("</em></strong>" if is_italic else "</strong>")
            start = strong.end()
        self._write_emphasis(start, end)

    def within(self, start: int, end: int) -> list[literals.Stretch]:
        first = bisect_left(self.stretches, start, key=lambda stretch: stretch.start)
        last = bisect_left(self.stretches, end, key=lambda stretch: stretch.start)
        return self.stretches[first:last]

    def _write_emphasis(self, start: int, end: int) -> None:
        for emphasis in EMPHASIS.finditer(self.signs, start, end):
            self._write_literals(start, emphasis.start())
            self.page.add_for_signs("<em>")
            self._write_literals(*emphasis.span("inside"))
            self.page.add("</em>")
            start = emphasis.end()
        self._write_literals(start, end)

    def _write_literals(self, start: int, end: int) -> None:
        for stretch in self.within(start, end):
            self.page.copy(start, stretch.start)
            if stretch.kind == "code":
                self.page.add_for_signs('<code dir="ltr">')
                self.page.copy(*stretch.inside)
                self.page.add("</code>")
            else:
                self._write_formula(stretch)
            start = stretch.end
        self.page.copy(start, end)

    def _write_formula(self, formula: literals.Stretch) -> None:
        latex = self.page.text[slice(*formula.inside)]
        mathml = ""
        if len(latex) <= min(limits.FORMULA_CHARACTERS_SHOWN, self._formula_characters_left):
            self._formula_characters_left -= formula.end - formula.start
            mathml = typeset(latex, formula.kind == "display")
        if mathml:
            self.page.replace(formula.start, formula.end, mathml)
        else:
            self.page.add('<span dir="ltr">')
            self.page.copy(formula.start, formula.end)
            self.page.add("</span>")
