"""Multiple choice: the order in which options may be shown, and which of them a reply picks."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from random import Random
from typing import Any

from benchmarks.errors import UserError
from benchmarks.importing.records import parse_cell, whole
from benchmarks.kinds.questions.schema import LETTERS
from benchmarks.labels import conclusion

INDEX = {letter: index for index, letter in enumerate(LETTERS)}
STAYS_LAST = re.compile(r"\b(?:all|none|any|both|neither|either) of (?:the above|these|the others|them)\b", re.I)
NAMES_OTHERS = re.compile(
    r"(?i:\b(?:options?|answers?|choices?|both|neither|only) \(?[a-e]\)?(?:,| and | or | nor |\.?$))"
    r"|\b[A-Ea-e]\)?(?:,| and| or| &) \(?[A-Ea-e]\b(?! [a-z]{3,}(?<!are)(?<!only)\b)"
    r"|(?i:\b(?:above|below|previous)\.?$)"
)
IN_USUAL_ORDER = ({"true", "false"}, {"yes", "no"})
LEADING = re.compile(r"[(\[]?([A-Z]{1,2})(?:[)\].:]|$)|[(\[]?([a-z])(?:[)\]]|\.?$)")
TRAILING = re.compile(r"(?<!not )(?<![\w(])\(?([A-Z])\)?$")


def shuffled(choices: Sequence[str], chance: Random) -> list[int]:
    """Options that name each other keep their order, and "none of the above" stays last."""
    order = list(range(len(choices)))
    free = order[: len(order) - sum(1 for _ in filter(STAYS_LAST.search, choices[-2:]))]
    if {choice.casefold() for choice in choices} in IN_USUAL_ORDER or any(
        NAMES_OTHERS.search(choices[index]) or STAYS_LAST.search(choices[index]) for index in free
    ):
        return order
    return chance.sample(free, len(free)) + order[len(free) :]


def _plain(text: str) -> str:
    return " ".join(text.casefold().split()).strip("*`\"'“”. ")


def read_choice(reply: str, choices: Sequence[str]) -> int | None:
    """A letter, an option's text, or else the reply's stated conclusion, last line, first line or last words."""
    reply = reply.strip()
    if INDEX.get(reply, len(choices)) < len(choices):
        return INDEX[reply]
    for text in (reply, whole(reply)):
        if text in choices:
            return choices.index(text)
    by_text = {_plain(choice): index for index, choice in reversed(list(enumerate(choices))) if _plain(choice)}

    def by_letter(found: re.Match[str] | None) -> int | None:
        index = INDEX.get(found[found.lastindex or 0].upper()) if found else None
        return index if index is not None and index < len(choices) else None

    stated = conclusion(reply)
    for part in filter(None, (reply * ("\n" not in reply and not stated), stated, *_edge_lines(reply))):
        part = part.strip("*`\"' ").replace("*", "")
        found = LEADING.match(part) or (re.match(r"(?:[Oo]ption )?([A-Z])\b", part) if part[:9] == stated[:9] else None)
        if (index := by_text.get(_plain(part), by_letter(found))) is not None:
            return index
    ending = _plain(reply)
    for text in sorted(by_text, key=len, reverse=True):
        before = ending.removesuffix(text)
        if before != ending and not re.search(r"(?:[\w.,-]|not )$", before[-4:]):
            return by_text[text]
    return by_letter(TRAILING.search(reply.rstrip("*`. ")[-10:]))


def _edge_lines(reply: str) -> tuple[str, str]:
    """A reply that goes through the options one by one has not chosen the first or the last of them."""
    lines = reply.splitlines() or [""]
    is_list = sum(bool(LEADING.match(line.strip("* "))) for line in lines) > 1
    return ("", "") if is_list else (lines[-1], lines[0])


def read_probabilities(reply: Any, choices: Sequence[str]) -> list[float] | None:
    """A list in the options' order, or an object keyed by their texts or letters. Logarithms will do."""
    if isinstance(reply, str) and reply.lstrip().startswith(("[", "{")):
        with suppress(UserError, RecursionError):
            reply = parse_cell(reply)
    numbers = list(reply.values()) if isinstance(reply, dict) else reply
    if not isinstance(numbers, list) or len(numbers) < 2 or not all(type(n) in (int, float) for n in numbers):
        return None
    if -1e300 < max(numbers) <= 0 > min(numbers):
        numbers = [max(number, -1e300) for number in numbers]  # JSON's integers can be too large for a float
        top = max(numbers)
        numbers = [math.exp(number - top) for number in numbers]
    if isinstance(reply, dict):
        names = choices if reply.keys() <= set(choices) else LETTERS[: len(choices)]
        given = dict(zip(reply, numbers, strict=True))
        numbers = [given.pop(name, 0) for name in names] + list(given.values())
    if len(numbers) != len(choices) or not all(0 <= number <= 100 for number in numbers) or not any(numbers):
        raise UserError(f"this question needs a probability, or its logarithm, for each of its {len(choices)} options")
    total = sum(numbers)
    return [number / (total if abs(total - 1) > 1e-6 else 1) for number in numbers]
