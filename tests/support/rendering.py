"""Reading the renderer's HTML back, without using any of the renderer."""

import re
import unicodedata
from collections import Counter
from xml.etree import ElementTree

CLOSING = {"$$": "$$", "$": "$", r"\(": r"\)", r"\[": r"\]"}
NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
RULE_LINE = re.compile(r"^[ |:\r]*-[-|: \r]*$", re.MULTILINE)


def copies(page):
    """The formatted text, and then the text as typed if there is one. Fails unless the HTML is well formed."""
    readable = NOT_XML.sub(" ", page).replace("<hr>", "<hr/>")
    return list(ElementTree.fromstring(f"<page>{readable}</page>"))


def text_of(element):
    return "".join(element.itertext())


def seen(page):
    """With a line for each block."""
    return "\n".join(text_of(block) for block in copies(page)[0])


def marked_text(page, copy=0):
    return "".join(text_of(mark) for mark in copies(page)[copy].iter("mark"))


def _characters_and_formulas(element):
    if element.tag == "math":
        yield element
        return
    yield from "".join((element.text or "").split())
    for child in element:
        yield from _characters_and_formulas(child)
        yield from "".join((child.tail or "").split())


def _only_dresses(text, place):
    sign = text[place]
    if sign.isspace() or sign in "`*":
        return True
    line_start = text.rfind("\n", 0, place) + 1
    before = text[line_start:place]
    if sign in "#~":
        return not before.strip(sign + " ")
    if sign in "-:":
        return bool(RULE_LINE.match(text, line_start))
    return sign == "|" and any("|" in rule for rule in RULE_LINE.findall(text))


def _lost_from_formula(latex, math):
    latex = re.sub(r"\\begin\{array\}\{\w+\}|\\(begin|end)\{.*?\}|\\(left|right)\.|\\[a-zA-Z]+|\\.", "", latex)
    shown = unicodedata.normalize("NFKC", text_of(math)).replace("−", "-").replace("∗", "*")
    typed = re.findall(r"[^\W_]|[-+*/=<>!]", unicodedata.normalize("NFKC", latex))
    return Counter(typed) - Counter(shown)


def assert_nothing_lost(text, page):
    """Walks along both. Outside formulas the page has the text's characters in their order, less Markdown's signs."""
    text = NOT_XML.sub(" ", text)
    times = re.findall(r"(?<=[^\W_])\*+(?=[^\W_])|(?<!\S)\*+(?!\S)", text)
    assert seen(page).replace("∗", "*").count("*") >= len("".join(times)), text
    place = 0
    for shown in _characters_and_formulas(copies(page)[0]):
        if shown == "*":  # counted above
            continue
        wanted = shown if isinstance(shown, str) else tuple(CLOSING)
        while not text.startswith(wanted, place):
            assert _only_dresses(text, place), text[max(place - 40, 0) : place + 40]
            place += 1
        if isinstance(shown, str):
            place += 1
            continue
        opening = next(opening for opening in CLOSING if text.startswith(opening, place))
        formula = re.compile(rf"((?:\\.|.)+?){re.escape(CLOSING[opening])}", re.DOTALL).match(
            text, place + len(opening)
        )
        assert not _lost_from_formula(formula[1], shown), formula[1]
        place = formula.end()
    assert all(_only_dresses(text, rest) for rest in range(place, len(text))), text[place:]
    for typed in copies(page)[1:]:
        assert "".join(text_of(typed).split()) == "".join(text.split())
