"""Finding code and formulas, inside which no sign is Markdown. Each pattern stops at the next of its own delimiters,
so that the search takes time in proportion to the text."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

COVER = "\ufffc"
OPENING = re.compile(r"\\.|`+|~~~+|\$+")
FENCE = re.compile(r"(?P<fence>`{3,}|~{3,})(?P<language>[\w+#. -]*)\r?\n")
CODE = re.compile(r"(?<![0-9A-Za-z])(`{1,3})(?P<inside>[^`\n]+)\1(?![`0-9A-Za-z])")
FORMULAS = {
    r"\(": re.compile(r"\\\((?P<inside>(?:[^\\`]|\\[^()])++)\\\)"),
    r"\[": re.compile(r"\\\[(?P<inside>(?:[^\\`]|\\[^\[\]])++)\\\]"),
    "$$": re.compile(r"\$\$(?P<inside>(?:[^\\$`]|\\[\s\S])++)\$\$(?![$\d])"),
    "$": re.compile(
        r"(?:(?<![0-9A-Za-z])\$|\$(?=[\\^_]))(?P<inside>(?:[^\\$`\n]|\\.)++)\$(?=(?:th|st|nd|rd|s)\b|[^0-9A-Za-z{]|\Z)"
    ),
}
CITATION = re.compile(r"(?<=[^\n])\\\[\^?\w+\\\]")  # such as \[1\] inside a line, with Markdown's escapes
COMMAND = re.compile(r"\\(?:text[a-z]*|mbox|mathrm|operatorname|begin|end)\s*\{[^{}]*\}|\\[A-Za-z]+")
TWO_WORDS = re.compile(r"(?<![\w^])[^\W\d_A-Z]{3,}+[,.:]?\s+[^\W\d_]{2,}|\b[^\W\d_]{2,}+[,.:]?\s+[^\W\d_A-Z]{3,}")
LONE_WORD = re.compile(r"[\s/][^\W\d_]{2,}+(?![\w(])")
LATEX_SIGN = re.compile(r"\\[A-Za-z{]|[\^_]")


class Stretch(NamedTuple):
    kind: Literal["fenced", "code", "formula", "display"]
    start: int
    end: int
    inside: tuple[int, int]  # without its delimiters
    language: tuple[int, int] = (0, 0)


def find(text: str) -> Iterator[Stretch]:
    opening = OPENING.search(text)
    while opening:
        found = _fenced(text, opening) or _code(text, opening) or _formula(text, opening)
        if found:
            yield found
        opening = OPENING.search(text, found.end if found else opening.end())


def covered(text: str, stretches: list[Stretch]) -> str:
    """The text at its own length, with these stretches blanked out."""
    pieces = []
    position = 0
    for stretch in stretches:
        pieces += [text[position : stretch.start], COVER * (stretch.end - stretch.start)]
        position = stretch.end
    return "".join(pieces) + text[position:]


def _fenced(text: str, opening: re.Match[str]) -> Stretch | None:
    fence = FENCE.match(text, opening.start())
    if not fence:
        return None
    line_start = text.rfind("\n", 0, fence.start()) + 1
    if text[line_start : fence.start()].strip():
        return None
    sign = fence["fence"][0]
    for closing in re.compile(rf"\n[ \t]*+({sign}{{3,}}+)(?=[ \t\r]*+$)", re.MULTILINE).finditer(text, fence.end() - 1):
        if len(closing[1]) >= len(fence["fence"]):
            inside = (fence.end(), max(fence.end(), closing.start()))
            return Stretch("fenced", fence.start(), closing.end(), inside, fence.span("language"))
    return Stretch("fenced", fence.start(), len(text), (fence.end(), len(text)), fence.span("language"))


def _code(text: str, opening: re.Match[str]) -> Stretch | None:
    code = CODE.match(text, opening.start())
    if not code:
        return None
    return Stretch("code", code.start(), code.end(), code.span("inside"))


def _formula(text: str, opening: re.Match[str]) -> Stretch | None:
    delimiter = opening[0]
    if delimiter not in FORMULAS or CITATION.match(text, opening.start()):
        return None
    formula = FORMULAS[delimiter].match(text, opening.start())
    if not formula or not formula["inside"].strip():
        return None
    if TWO_WORDS.search(COMMAND.sub("+", formula["inside"])):  # typesetting would run them together
        return None
    if delimiter.startswith("$") and _is_between_prices(formula["inside"], delimiter):
        return None
    if delimiter in ("$$", r"\["):
        return Stretch("display", formula.start(), formula.end(), formula.span("inside"))
    return Stretch("formula", formula.start(), formula.end(), formula.span("inside"))


def _is_between_prices(inside: str, delimiter: str) -> bool:
    """Whether the dollar signs on both sides of this are more likely money, or a program's variables."""
    opens_with_amount = inside[0].isdigit()
    if delimiter == "$" and opens_with_amount and inside[-1].isspace():
        return True
    if LATEX_SIGN.search(inside):
        return False
    if inside.rstrip()[-1] in "-–+*/=([" and len(inside) > 1:
        return True
    if delimiter == "$" and inside != inside.strip():
        is_equation = inside[0] == inside[-1] == " " and re.fullmatch(r" [A-Za-z](?:\W.*)?", inside)
        if not is_equation:
            return True
    return not inside[0].isalpha() and bool(LONE_WORD.search(inside)) and "=" not in inside
