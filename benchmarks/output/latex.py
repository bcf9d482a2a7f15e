"""A report as a LaTeX document with booktabs tables."""

import re
import unicodedata

from benchmarks.analysis.estimates import Report
from benchmarks.output.layout import Cell, Heading, View, views

PREAMBLE = r"""\documentclass{article}
\usepackage[T1]{fontenc}
\usepackage[margin=2cm]{geometry}
\usepackage{booktabs,graphicx,iftex}
% pdfLaTeX has no glyphs for most scripts, and prints the code point instead.
\newcommand{\glyph}[1]{\ifPDFTeX{[U+#1]}\else\symbol{"#1}\fi}
\newcommand{\fitwidth}[1]{\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{#1}}
\begin{document}
"""
SPECIAL = {
    **{character: "\\" + character for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "−": "$-$",
    "∞": r"$\infty$",
    "–": "--",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "’": "'",
    "‘": "`",
    "“": "``",
    "”": "''",
    "—": "---",
    "`": r"\textasciigrave{}",
}


def escape(text: str) -> str:
    def one(character: str) -> str:
        accented = ord(character) < 0x180 and re.match("[0-9A-F]{4} ", unicodedata.decomposition(character))
        if " " <= character <= "~" or accented or character in "ßæÆøØłŁ":
            return SPECIAL.get(character, character)
        return SPECIAL.get(character) or rf"\glyph{{{ord(character):04X}}}"

    return "".join(map(one, " ".join(text.split())))


def document(report: Report) -> str:
    tables = []
    for view in views(report):
        tables += [_table(piece) for piece in view.pieces(most_columns=6, most_rows=40)]
    heading = rf"\section*{{{escape(report.dataset)}}}" + f"\n{escape(report.credit)}\n\n"
    return PREAMBLE + heading + "\n".join(tables) + "\\end{document}\n"


def _stacked(top: str, mark: str, beside: str, below: str) -> str:
    top = escape(top)
    if mark:
        top += rf"\textsuperscript{{{mark}}}"
    if beside:
        top += rf" {{\scriptsize {escape(beside)}}}"
    return rf"\shortstack[r]{{{top}\\\scriptsize {escape(below)}}}" if below else top


def _heading(heading: Heading) -> str:
    return _stacked(heading.name, heading.mark, "", heading.detail)


def _cell(cell: Cell) -> str:
    return _stacked(cell.value, cell.mark, cell.interval, cell.extra)


def _table(view: View) -> str:
    notes = "".join(rf" \textsuperscript{{{mark}}}{escape(note)}" for mark, note in view.notes)
    lines = [
        r"\begin{table}[!ht]\centering",
        rf"\caption{{{escape(view.title)}. {escape(view.about)}{notes}}}\smallskip",
        rf"\fitwidth{{\begin{{tabular}}{{l{'r' * len(view.columns)}}}\toprule",
        " & ".join([escape(view.corner), *map(_heading, view.columns)]) + r" \\ \midrule",
    ]
    for name, cells in view.rows:
        lines.append(" & ".join([escape(str(name)), *map(_cell, cells)]) + r" \\")
    lines.append(r"\bottomrule\end{tabular}}")
    lines.append(r"\end{table}")
    return "\n".join(lines) + "\n"
