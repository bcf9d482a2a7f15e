"""Picking a number or formula out of a line or a sentence."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from benchmarks.grading import formulas
from benchmarks.grading.numbers import Number, read_number, tidied
from benchmarks.grading.stated import SENTENCE_END, first_sentence

SEVERAL = ""  # what a reply gives that offers several answers

EQUALS = re.compile(r"(?<![<>!])=|≈|\\approx|\\equiv")
HAS_SUBSTANCE = re.compile(r"\d|\\[a-zA-Z]|π|∞|\bpi\b|\binf|[a-z][-+*/^=] ?[a-z]|[a-z] [-+*/=] [a-z]")
ABOUT = re.compile(r"(?i)(?:(?:about|approx(?:imately|\.)?|around|roughly|exactly|it['’]?s|it is|≈|=) ?)+")
ASIDE = re.compile(r"(?<=\S) \((?:[^()]|\([^()]*+\))*+\)(?! ?[-+*/^=×(\\])")
SIDE_BY_SIDE = re.compile(r"\d[\d,.]*+%?(?:(?: ?- ?| )\d[\d,.]*+%?)++")
ALTERNATIVES = re.compile(r"(?: [^\W\d]+)?,? (?:or|to)(?: (?:maybe|perhaps|possibly|about))? ")
IN_A_LIST = re.compile(r" ?, ?|,? (?:and|or) ")
BOUND = re.compile(r"(?i)\b(?:not|more than|less than|greater than|fewer than) $")
SETTING = re.compile(r"(?i)\b(?:in|over|for|after|per|from|on|at|by|with|during|across|among|all|every)(?: the)? $")
YEAR = re.compile(r"1\d{3}|20\d\d")
ASKS_FOR_A_YEAR = re.compile(r"(?is)(?!.*\bhow (?:many|much|long|far|old)\b).*?\b(?:year|when)\b")


class Mention(NamedTuple):
    text: str
    start: int
    end: int


class Finder:
    """Each method returns the value, or `SEVERAL`, or None if it finds nothing."""

    def __init__(self, key: str, question: str = "") -> None:
        self.question = question
        self.number = read_number(key)
        # The key's form says what one answer looks like: a pair of roots is one, and so is an equation.
        self.is_a_list = not self.number and len(_listed(tidied(key))) > 1
        self.is_a_relation = not self.number and bool(re.search(r"[=<>≤≥]|\\[lg]eq?\b", key))
        self.variables = "" if self.number else "".join(re.findall(r"(?<![a-zA-Z\\])[a-z](?![a-z])", key))
        self.is_a_year = bool(YEAR.fullmatch(key) and ASKS_FOR_A_YEAR.match(question))

    def alone(self, text: str) -> str | None:
        """A text that is the value and nothing else, but for a unit or an aside."""
        if len(text) > formulas.MOST_CHARACTERS:
            return None
        text = self._with_variables_attached(text)
        if "\n" not in text and (number := read_number(text)):
            return self._spelt(number)
        text = tidied(text).rstrip(". ")
        if lead := ABOUT.match(text):
            text = text[lead.end() :]
        text = self._without_asides(text)
        if self.is_a_list:
            text = IN_A_LIST.sub(", ", text)
        if read_number(text) or formulas.is_all_maths(text):
            return self._value(text)
        return None

    def opening(self, text: str) -> str | None:
        """The value that a statement opens with."""
        sentence = first_sentence(tidied(text))
        found = self.alone(text) or self.alone(sentence)
        if found is not None:
            return found
        sentence = self._without_asides(sentence)
        mentions = self.mentions(sentence)
        if mentions and ABOUT.fullmatch(sentence[: mentions[0].start].strip() or "="):
            if "=" in sentence[mentions[0].end :] and not re.search(r"because|since|[,;:]", sentence):
                return self._among(sentence, mentions, -1)  # "9 eggs * 2 = 18"
            return self._among(sentence, mentions, 0)
        return None

    def in_prose(self, text: str) -> str | None:
        """The last value of the last sentence that has one, passing over what only sets the scene."""
        sentences = [sentence for line in text.splitlines() for sentence in SENTENCE_END.split(line)]
        has_digits = bool(re.search(r"\d", text))
        for sentence in reversed(sentences):
            if has_digits and not HAS_SUBSTANCE.search(sentence):
                continue
            if self.is_a_year:
                return self._year(tidied(text))
            bold = re.findall(r"\*\*([^*]{1,100})\*\*", sentence)
            if len(bold) == 1 and (found := self.alone(bold[0])):
                return found
            sentence = tidied(sentence)
            sentence = self._without_asides(sentence) if self.mentions(self._without_asides(sentence)) else sentence
            mentions = self.mentions(sentence)
            if mentions:
                new = [index for index, mention in enumerate(mentions) if not self._sets_the_scene(sentence, mention)]
                return self._among(sentence, mentions, new[-1] if new else -1)
        return None

    def mentions(self, sentence: str) -> list[Mention]:
        found = []
        for run in formulas.RUN.finditer(sentence):
            at = run.start()
            for part in _listed(run[0]):
                text = formulas.trimmed(part)
                at = sentence.index(text, at)
                if HAS_SUBSTANCE.search(text):
                    found.append(Mention(text, at, at + len(text)))
                at += len(text)
        return found

    def _among(self, sentence: str, mentions: Sequence[Mention], index: int) -> str | None:
        """The value of one mention, unless its neighbours offer others."""
        index %= len(mentions)
        first = last = index
        while first > 0 and self._are_joined(sentence, mentions[first - 1], mentions[first]):
            first -= 1
        while last < len(mentions) - 1 and self._are_joined(sentence, mentions[last], mentions[last + 1]):
            last += 1
        if self.is_a_list:
            return self._value(", ".join(mention.text for mention in mentions[first : last + 1]))
        if BOUND.search(sentence, 0, mentions[first].start):
            return SEVERAL
        values = [self._in_place(sentence, mention) for mention in mentions[first : last + 1]]
        return values[index - first] if _are_one(values) else SEVERAL

    def _are_joined(self, sentence: str, left: Mention, right: Mention) -> bool:
        between = sentence[left.end : right.start]
        if ALTERNATIVES.fullmatch(between) or (self.is_a_list and IN_A_LIST.fullmatch(between)):
            return True
        if between == " and " and sentence[: left.start].endswith("between "):
            return True
        # "In 1990, 18 people came" is no list, but "17, 18" is.
        is_at_the_end = not re.match(r" (?!or\b|and\b)\w", sentence[right.end : right.end + 5])
        is_a_date = YEAR.fullmatch(right.text) and not YEAR.fullmatch(left.text)
        return bool(IN_A_LIST.fullmatch(between)) and is_at_the_end and not is_a_date and "=" not in right.text

    def _in_place(self, sentence: str, mention: Mention) -> str | None:
        """With the words after it, which may be its scale or its unit."""
        after = re.match(r"(?: ?[^\W\d]+){0,2}", sentence[mention.end :])[0]  # type: ignore[index]
        result = EQUALS.split(mention.text)[-1].strip()
        if not self.is_a_relation and (number := read_number(result + after)):
            return self._spelt(number)
        return self._value(mention.text)

    def _value(self, text: str) -> str | None:
        if not self.is_a_relation and not self.is_a_list:
            *earlier, text = (side.strip() for side in EQUALS.split(text))
            if earlier and not self.number and read_number(text) and formulas.is_formula(earlier[-1]):
                text = earlier[-1] if "." in text else text  # the exact form of "2√3 ≈ 3.46"
        if number := read_number(text):
            return self._spelt(number)
        if (
            not text
            or not formulas.is_well_formed(text)
            or re.search(r"\.\d+\.\d", text)
            or (self.number and not HAS_SUBSTANCE.search(text))
        ):
            return None
        if (self.number and SIDE_BY_SIDE.fullmatch(text)) or (not self.is_a_list and len(_listed(text)) > 1):
            return SEVERAL
        return text

    def _with_variables_attached(self, text: str) -> str:
        """The t of "4 t" would be taken for a unit."""
        return re.sub(rf"(?<=\d) (?=[{self.variables}]\b)", "", text) if self.variables else text

    def _spelt(self, number: Number) -> str:
        keeps_its_unit = number.unit == "%" or (self.number and self.number.unit)
        return str(number if keeps_its_unit else Number(number.value))

    def _without_asides(self, text: str) -> str:
        """The working in "18 (9 x 2)". In "2 (x + 1)" the brackets multiply, and "(or 19)" is a second answer."""

        def replacement(aside: re.Match[str]) -> str:
            inside = aside[0][2:-1]
            if inside.startswith("or "):
                return f" {inside}"
            is_operand = re.search(
                r"(?:[-+*/^=×,]|\\[a-z]+|sqrt|\bis)$", text[max(aside.start() - 9, 0) : aside.start()]
            )
            is_factor = not self.number and formulas.is_all_maths(inside) and not EQUALS.match(inside)
            return aside[0] if is_operand or is_factor else ""

        return ASIDE.sub(replacement, text)

    def _sets_the_scene(self, sentence: str, mention: Mention) -> bool:
        """As "the 7 days" does, where the question has told of them."""
        following = re.match(r" \w+", sentence[mention.end :])
        repeated = (
            mention.text if SETTING.search(sentence, 0, mention.start) else following and mention.text + following[0]
        )
        return bool(repeated and re.search(rf"(?<![\d.]){re.escape(repeated)}(?![.,]?\d)", self.question))

    def _year(self, text: str) -> str | None:
        """A reply about a date gives it first, and goes on to others."""
        mentions = [Mention(year[0], *year.span()) for year in re.finditer(rf"\b(?:{YEAR.pattern})\b", text)]
        new = [mention for mention in mentions if mention.text not in self.question] or mentions
        if len(new) > 1 and text[new[0].end : new[1].start].strip(", ") == "or":
            return SEVERAL
        return new[0].text if new else None


def _are_one(values: Sequence[str | None]) -> bool:
    """As "1/2 or 50%" are."""
    numbers = [read_number(value or "") for value in values]
    return len(set(values)) == 1 or all(number and numbers[0] and number.equals(numbers[0]) for number in numbers)


def _listed(text: str) -> list[str]:
    """Split at the commas that are outside brackets and numbers."""
    parts, depth, start = [], 0, 0
    for mark in re.finditer(r"[(\[{}\])]|,(?!\d{3}(?!\d))", text):
        if mark[0] != ",":
            depth += 1 if mark[0] in "([{" else -1
        elif depth <= 0:
            parts.append(text[start : mark.start()].strip())
            start = mark.end()
    return [part for part in (*parts, text[start:].strip()) if part]
