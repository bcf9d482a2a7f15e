"""Multiple choice: the order in which options may be shown, and replies that give each a probability."""

import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from random import Random
from typing import Any

from benchmarks.errors import UserError
from benchmarks.files.records import parse_cell
from benchmarks.questions.grading.choices import LETTERS, read_choices
from benchmarks.store.rows import ItemRow

STAYS_LAST = re.compile(r"\b(?:all|none|any|both|neither|either) of (?:the above|these|the others|them)\b", re.I)
NAMES_OTHERS = re.compile(
    r"(?i:\b(?:options?|answers?|choices?|both|neither|only) \(?[a-e]\)?(?:,| and | or | nor |\.?$))"
    r"|\b[A-Ea-e]\)?(?:,| and| or| &) \(?[A-Ea-e]\b(?! [a-z]{3,}(?<!are)(?<!only)\b)"
    r"|(?i:\b(?:above|below|previous)\.?$)"
)
IN_USUAL_ORDER = ({"true", "false"}, {"yes", "no"})


def shuffled(choices: Sequence[str], chance: Random) -> list[int]:
    """Options that name each other keep their order, and "none of the above" stays last."""
    order = list(range(len(choices)))
    free = order[: len(order) - sum(1 for _ in filter(STAYS_LAST.search, choices[-2:]))]
    if {choice.casefold() for choice in choices} in IN_USUAL_ORDER or any(
        NAMES_OTHERS.search(choices[index]) or STAYS_LAST.search(choices[index]) for index in free
    ):
        return order
    return chance.sample(free, len(free)) + order[len(free) :]


def picked_among(reply: str, shown: Sequence[str]) -> dict[str, list[str]] | str:
    """For the grader. A letter means nothing apart from the order in which the options were shown."""
    picked = sorted(read_choices(reply, shown))
    return {"options": [shown[index] for index in picked]} if picked else ""


def as_shown(item: ItemRow, detail: Mapping[str, Any]) -> list[str]:
    """The options in the order in which the respondent got them."""
    choices = item.content.get("choices", [])
    return detail.get("options") or [choices[index] for index in detail.get("order", ())] or choices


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
        by_name = dict(zip(reply, numbers, strict=True))
        numbers = [by_name.pop(name, 0) for name in names] + list(by_name.values())
    if len(numbers) != len(choices) or not all(0 <= number <= 100 for number in numbers) or not any(numbers):
        raise UserError(f"this question needs a probability, or its logarithm, for each of its {len(choices)} options")
    total = sum(numbers)
    return [number / (total if abs(total - 1) > 1e-6 else 1) for number in numbers]
