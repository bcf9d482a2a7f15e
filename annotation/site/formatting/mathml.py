"""LaTeX as MathML, or nothing where the result might say something else.

The converter passes on whatever the formula holds, links and styles included, and skips what it cannot read. So its
tree is written out here from a list of what browsers draw, and is checked against the formula.
"""

import re
import unicodedata
from collections import Counter
from html import escape
from xml.etree.ElementTree import Element

from annotation.site.formatting.caching import kept

# A macro can multiply its own length. `%` hides the rest of its line, and `x^10` is not what its writer meant.
REFUSED = re.compile(r"\\(?:[a-z]*def|let|(?:re)?new[a-z]+|provide[a-z]+|Declare[A-Za-z]+)\b|(?<!\\)[%#$]|\^\d\d")
ALIGNED = re.compile(r"(\\(?:begin|end))\{align(?:ed)?\}")  # a plain `align` would be given numbers
NOT_CONTENT = re.compile(
    r"\\begin\{array\}\s*\{[lcr ]*\}|\\(?:begin|end)\{[A-Za-z]+\*?\}|\\(?:left|right)\.|\\[A-Za-z]+|\\[^%$#&]"
)
CONTENT = re.compile(r"[^\W_]|[-+=<>/*!|(),.:;%$#]")
SAME_SIGNS = str.maketrans("−∗∣∶", "-*|:")
CHARACTER_REFERENCE = re.compile(r"&#x([0-9A-Fa-f]{1,6});")
ESCAPED_SIGN = re.compile(r"\\([%$#&_\xa0])")

LEAVES = {"mi", "mn", "mo", "mtext", "mspace"}
ROWS = {"mrow", "mstyle", "msqrt", "menclose", "mtable", "mtr", "mtd"}
CHILDREN = {"mfrac": 2, "mroot": 2, "msub": 2, "msup": 2, "munder": 2, "mover": 2, "msubsup": 3, "munderover": 3}
SWITCHES = ("accent", "accentunder", "displaystyle", "fence", "largeop", "movablelimits", "separator", "stretchy")
ATTRIBUTES = dict.fromkeys(SWITCHES, "true|false") | {
    "columnalign": "left|center|right",
    "columnspacing": r"[\d.em ]*",
    "rowspacing": r"\d(\.\d+)?(pt|em|ex)",
    "form": "prefix|infix|postfix",
    "linethickness": "0",
    "mathvariant": "normal|bold|italic|bold-italic",
    "maxsize": r"[0-2](\.\d+)?em",
    "minsize": r"[0-2](\.\d+)?em",
    "notation": "box",
    "scriptlevel": "[01]",
    "width": r"[0-2](\.\d+)?em|negativethinmathspace",
}
BARS = {"mover": "overline", "munder": "underline"}  # drawn by the style sheet: few fonts can stretch a bar
BAR = "&#x02015;"
LONG = 16  # characters, from which a formula may have to scroll on a phone


class Unfaithful(Exception):
    pass


@kept(megabytes=2)
def typeset(latex: str, is_display: bool) -> str:
    """Empty if the formula has to be shown as it was typed."""
    from latex2mathml.converter import convert_to_element

    if REFUSED.search(latex) or not _is_balanced(latex):
        return ""
    try:
        tree = convert_to_element(ALIGNED.sub(r"\1{align*}", latex), display="block" if is_display else "inline")
    except Exception:  # its errors share no base class, and include IndexError and RecursionError
        return ""
    try:
        mathml = "".join(map(_written, tree))
        shown = "".join(_text_of(element) for element in tree.iter())
    except (Unfaithful, RecursionError):
        return ""
    if not shown.strip() or _content(NOT_CONTENT.sub("", latex)) - _content(shown):
        return ""
    focus = ' tabindex="0"' if len(shown) >= LONG else ""
    style = ' displaystyle="true"' if is_display else ""
    return f'<span class="formula" dir="ltr"{focus}><math{style}>{mathml}</math></span>'


def _is_balanced(latex: str) -> bool:
    depth = 0
    for sign in re.findall(r"\\.|[{}]", latex):
        if sign == "{":
            depth += 1
        elif sign == "}":
            depth -= 1
        if depth < 0:
            return False
    return depth == 0


def _content(text: str) -> Counter[str]:
    return Counter(CONTENT.findall(unicodedata.normalize("NFKC", text).translate(SAME_SIGNS)))


def _text_of(element: Element) -> str:
    text = element.text or ""
    if text == "&":  # of an environment that the converter does not know
        raise Unfaithful
    text = ESCAPED_SIGN.sub(r"\1", text.replace("&#x000A0;", "\xa0"))
    if re.search(r"[\\{]", text):  # a command that it does not know
        raise Unfaithful
    return CHARACTER_REFERENCE.sub(_character, text)


def _character(reference: re.Match[str]) -> str:
    code = int(reference[1], 16)
    if code > 0x1FFFF or unicodedata.category(chr(code)) in ("Cc", "Cs"):
        raise Unfaithful
    return chr(code)


def _written(element: Element) -> str:
    tag = element.tag
    if tag not in LEAVES and tag not in ROWS and CHILDREN.get(tag) != len(element):
        raise Unfaithful
    if tag in BARS and element[1].text == BAR:
        return f'<mrow class="{BARS[tag]}">{_written(element[0])}</mrow>'
    attributes = ""
    for name, value in element.items():
        if name not in ATTRIBUTES or not re.fullmatch(ATTRIBUTES[name], value):
            raise Unfaithful
        attributes += f' {name}="{value}"'
    inside = escape(_text_of(element), quote=False) + "".join(map(_written, element))
    if tag == "menclose":  # Chromium has no such element
        return f'<mrow class="boxed">{inside}</mrow>'
    if tag == "mo" and inside == ".":  # a decimal point, which an operator's spacing would set apart
        tag = "mn"
    if tag == "mo" and inside == "|":  # a browser would space the opening bar of |x| as it does in "a | b"
        attributes += ' lspace="0.05em" rspace="0.05em"'
    if tag == "mi" and len(inside) > 1 and inside.isalpha():  # without space, `\sin x` would read as "sinx"
        attributes += ' class="function"'
    return f"<{tag}{attributes}>{inside}</{tag}>"
