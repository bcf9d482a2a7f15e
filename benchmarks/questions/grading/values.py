"""Reading a piece of text as one value of the sort that a key asks for."""

import re

from benchmarks.questions.grading import formulas
from benchmarks.questions.grading.numbers import Number, read_number, tidied, unit_named

SEVERAL = ""  # what a reply gives that offers several answers

EQUALS = re.compile(r"(?<![<>!])=|≈|\\approx|\\equiv")
ROUGHLY = re.compile(r"≈|\\approx")
ASSIGNMENT = re.compile(r"(?:^|(?<=, ))[a-z](?:_\{?\d\}?)? ?= ?")
HAS_SUBSTANCE = re.compile(r"\d|\\[a-zA-Z]|π|∞|\bpi\b|\binf|[a-z][-+*/^=] ?[a-z]|[a-z] [-+*/=] [a-z]")
ABOUT = re.compile(r"(?i)(?:(?:about|approx(?:imately|\.)?|around|roughly|exactly|it['’]?s|it is|≈|=) ?)+")
ASIDE = re.compile(r"(?<=\S) \((?:[^()]|\([^()]*+\))*+\)(?! ?[-+*/^=×(\\])")
WANTS_AN_OPERAND = re.compile(r"(?:[-+*/^=×,]|\\[a-z]+|sqrt|\bis)$")
SIDE_BY_SIDE = re.compile(r"\d[\d,.]*+%?(?:(?: ?- ?| )\d[\d,.]*+%?)++")
IN_A_LIST = re.compile(r",? (?:and|or) | ?,(?!\d{3}(?!\d)) ?")
UNIT_AT_THE_END = re.compile(r" ([a-z]{2,3}) ?(?:\^\{?[23]\}?)?$")
ASKS_FOR_A_UNIT = re.compile(r"(?i)\bhow many (?:total |more )?(\w+)")


class Key:
    """Its form says what one answer looks like: a pair of roots is one, and so is an equation.

    The methods that read a value return it as it is stored, or `SEVERAL`, or None if there is none.
    """

    def __init__(self, text: str, question: str = "") -> None:
        self.text = text
        self.question = question
        self.number = read_number(text)
        if self.number and not self.number.unit:
            asked = ASKS_FOR_A_UNIT.search(question)
            if asked:
                self.number = self.number._replace(unit=unit_named(asked[1].lower()))
        formula = "" if self.number else tidied(text)
        self.is_a_list = len(listed(formula)) > 1
        self.is_a_tuple = formula.startswith("(") and "," in formula
        self.is_a_relation = bool(re.search(r"[=<>≤≥]|\\[lg]eq?\b", formula))
        self.variables = "".join(re.findall(r"(?<![a-zA-Z\\])[a-z](?![a-z])", formula))

    def alone(self, text: str) -> str | None:
        """A text that is the value and nothing else, but for a unit or an aside."""
        if len(text) > formulas.MOST_CHARACTERS:
            return None
        if self.number and "\n" not in text:
            number = read_number(text)
            if number:
                return self.spelt(number)
        text = tidied(text).rstrip(". ")
        lead = ABOUT.match(text)
        if lead:
            text = text[lead.end() :]
        text = self.without_asides(text)
        if self.variables:  # or the t of "4 t" would be taken for a unit
            text = re.sub(rf"(?<=\d) (?=[{self.variables}]\b)", "", text)
        if self.is_a_list:
            text = IN_A_LIST.sub(", ", text)
        if read_number(text) or formulas.is_all_maths(text):
            return self.value(text)
        return None

    def value(self, text: str) -> str | None:
        """Of a text that is known to be maths."""
        if "x" not in self.variables:
            text = re.sub(r"(?<=[\d)}]) x (?=[\w(\\])", " * ", text)
        if not self.is_a_relation and len(ASSIGNMENT.findall(text)) > 1:  # "x = 2, y = 3"
            text = ASSIGNMENT.sub("", text)
            text = f"({text})" if self.is_a_tuple else text
        if not self.is_a_relation and not self.is_a_list:
            text = self.result(text)
        number = read_number(text)
        if number:
            return self.spelt(number)
        ending = UNIT_AT_THE_END.search(text)
        if ending and unit_named(ending[1]):
            text = text[: ending.start()]
        is_a_section_number = re.search(r"\.\d+\.\d", text)
        if not text or is_a_section_number or not formulas.is_well_formed(text):
            return None
        if self.number and not HAS_SUBSTANCE.search(text):
            return None
        if (self.number and SIDE_BY_SIDE.fullmatch(text)) or (not self.is_a_list and len(listed(text)) > 1):
            return SEVERAL
        return text

    def result(self, working: str) -> str:
        """The last side of a chain of equations. Of "2/3 ≈ 0.67", the side that is written as the key is."""
        exact = EQUALS.split(ROUGHLY.split(working)[0])[-1].strip()
        if re.fullmatch(r"-?[\d.,]+", self.text) or not HAS_SUBSTANCE.search(exact):
            return EQUALS.split(working)[-1].strip()
        return exact

    def spelt(self, number: Number) -> str:
        keeps_its_unit = number.unit == "%" or (self.number and self.number.unit)
        return str(number if keeps_its_unit else number._replace(unit=""))

    def without_asides(self, text: str) -> str:
        """The working in "18 (9 x 2)". In "2 (x + 1)" the brackets multiply, and "(or 19)" is a second answer."""

        def replacement(aside: re.Match[str]) -> str:
            inside = aside[0][2:-1]
            if inside.startswith("or "):
                return f" {inside}"
            is_an_operand = WANTS_AN_OPERAND.search(text, max(aside.start() - 9, 0), aside.start())
            is_a_factor = not self.number and formulas.is_all_maths(inside) and not EQUALS.match(inside)
            return aside[0] if is_an_operand or is_a_factor else ""

        return ASIDE.sub(replacement, text)


def listed(text: str) -> list[str]:
    """Split at the commas that are outside brackets and numbers."""
    parts, depth, start = [], 0, 0
    for mark in re.finditer(r"[(\[{}\])]|,(?!\d{3}(?!\d))", text):
        if mark[0] != ",":
            depth += 1 if mark[0] in "([{" else -1
        elif depth <= 0:
            parts.append(text[start : mark.start()].strip())
            start = mark.end()
    return [part for part in (*parts, text[start:].strip()) if part]
