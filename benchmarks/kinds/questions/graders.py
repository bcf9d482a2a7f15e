"""The grading rules. docs/questions.md states each of them."""

import re
import string
from collections.abc import Sequence
from typing import Any

from benchmarks.importing.records import as_text, whole
from benchmarks.kinds.questions.options import read_choice, read_probabilities
from benchmarks.kinds.questions.schema import LETTERS
from benchmarks.labels import conclusion
from benchmarks.rows import Graded, ItemRow, Status

NUMBER = re.compile(r"((?<![\w)])[-−]\$?)?(\d[\d,]*+(?:\.\d++)?|(?<![\w.])\.\d++)")
DECIMAL_COMMA = re.compile(r"-?(?:0,\d++|\d++,(?!\d{3}$)\d++)")  # a number alone, whose comma cannot mark thousands
TO_SPACES = str.maketrans(dict.fromkeys(string.punctuation + "‘’´", " "))
DELETED = str.maketrans("", "", string.punctuation)
UNREADABLE = Graded(None, 0.0, Status.UNREADABLE)


def last_number(text: str) -> str | None:
    """In its shortest spelling. The number that follows GSM8K's `####` outranks any later one."""
    if DECIMAL_COMMA.fullmatch(text):
        text = text.replace(",", ".")
    found = NUMBER.findall(text.partition("####")[2].lstrip().partition("\n")[0])[:1] or NUMBER.findall(text)
    if not found:
        return None
    sign, digits = found[-1]
    whole, _, decimals = digits.replace(",", "").partition(".")
    number = f"{whole.lstrip('0') or 0}.{decimals.rstrip('0')}".removesuffix(".")
    return f"-{number}" if sign and number != "0" else number


def is_number(text: str) -> bool:
    return bool(re.fullmatch(r"-?\$?(?:\d++|\d{1,3}(?:,\d{3})++)(?:\.\d++)?", text.strip()))


def normalised(text: str, punctuation: dict[int, Any] = TO_SPACES) -> str:
    """An answer that is all articles and punctuation stays as it is, or every such reply would match it."""
    words = text.lower().translate(punctuation)
    return " ".join(re.sub(r"\b(?:a|an|the)\b", " ", words).split() or words.split()) or text.lower()


def grade(item: ItemRow, reply: Any) -> Graded:
    rule, answers = item.solution["rule"], item.solution.get("answers", ())
    if rule in ("choice", "share"):
        return _grade_choice(reply, item.content["choices"], answers, rule == "share")
    if not (text := as_text(reply).strip()):
        return UNREADABLE
    match rule:
        case "number":
            number = last_number(text)
            return Graded(number, float(number in map(last_number, answers))) if number else UNREADABLE
        case "alias":
            aliases = set(map(normalised, answers))
            text = text if normalised(text) in aliases else conclusion(text) or text
            return Graded(text, float(normalised(text) in aliases))
        case "contains":
            line = text.partition("\n")[0].strip()
            return Graded(line, float(any(normalised(a, DELETED) in normalised(line, DELETED) for a in answers if a)))
    return Graded(text)


def _grade_choice(reply: Any, choices: Sequence[str], right: Sequence[str], by_share: bool) -> Graded:
    if shares := read_probabilities(reply, choices):
        if by_share:
            return Graded(shares, min(sum(p for p, choice in zip(shares, choices, strict=True) if choice in right), 1))
        return Graded(shares, float(choices[shares.index(max(shares))] in right), confidence=min(max(shares), 1))
    if isinstance(reply, dict) and reply.get("option") in choices:  # a text that could be mistaken for a letter
        index: int | None = choices.index(reply["option"])
    else:
        index = read_choice(as_text(reply), choices)
    if index is None:  # a bare number could count from 0 or from 1, so from a person it is refused
        return UNREADABLE._replace(score=None) if whole(as_text(reply).strip()).isdecimal() else UNREADABLE
    return Graded(LETTERS[index], float(choices[index] in right))
