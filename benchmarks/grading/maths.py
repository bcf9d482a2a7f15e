"""The number or formula that a reply gives, and whether it has the key's value."""

import re
from collections.abc import Iterator

from benchmarks.grading import formulas, symbolic
from benchmarks.grading.numbers import SCALES, Number, read_number, tidied
from benchmarks.grading.stated import edge_lines, statements
from benchmarks.grading.values import ABOUT, Finder

LONGEST_ENDING = 2000  # of a reply that states nothing, which is searched for its last number
UNREAD_WORDS = re.compile(r"\b(?:or|plus|minus|times|over|root|squared|cubed|least|most)\b")
ASKS_FOR_A_SCALE = re.compile(r"(?i)\b(?:in|how many) (thousand|million|billion|dozen)")


def is_maths(key: str) -> bool:
    is_in_words = re.match(r"[a-zA-Z]{3,}[ ,-]", key) and not re.search(r"\d", key)
    return not is_in_words and formulas.is_formula(tidied(key))


def stated_value(reply: str, key: str, question: str = "") -> str | None:
    """The number or formula that the reply gives, spelt as it is stored. None if it gives none, or several."""
    finder = Finder(key, question)
    scale = ASKS_FOR_A_SCALE.search(question)
    if scale and finder.number and finder.number.value < SCALES[scale[1].lower()]:
        reply = reply.replace(f" {scale[1].lower()}", "")  # asked how many dozen, "5 dozen" is 5
    found = next((value for value in _readings(reply, finder) if value is not None), None)
    return found or None


def _readings(reply: str, finder: Finder) -> Iterator[str | None]:
    """From the surest way to find the answer to the least sure."""
    for statement in statements(reply):
        yield finder.opening(statement.text)
        if not statement.may_be_a_heading:
            yield finder.in_prose(statement.text)
    yield finder.alone(reply)
    for line in edge_lines(reply):
        if "=" not in line:
            yield finder.alone(line)
    yield finder.in_prose(reply[-LONGEST_ENDING:])


def is_right(value: str, key: str) -> bool | None:
    """None if the value is a formula that cannot be read."""
    given, right = read_number(value), read_number(key)
    if given and right:
        return given.equals(right)
    value = _digits(given) if given else formulas.as_latex(value)
    key = _digits(right) if right else formulas.as_latex(tidied(key))
    return value.replace(" ", "") == key.replace(" ", "") or symbolic.equal(key, value)


def why_unclear(entry: str, key: str) -> str:
    """What to tell a person whose entry could be read as something that they did not mean. Empty if it is clear."""
    wants_a_number = read_number(key) is not None
    text = ABOUT.sub("", tidied(entry[: 2 * formulas.MOST_CHARACTERS]), 1).rstrip(". ")
    if re.fullmatch(r"-?[1-9]\d{0,2}\.\d\d0", text):
        return f"That could be {text.rstrip('0').rstrip('.')} or {text.replace('.', '')}. Please type the one you mean."
    if re.fullmatch(r"[\d.,]+[mb]", text) and wants_a_number:
        return f"The {text[-1]} could be a unit or stand for zeros. Please type the whole number in digits."
    finder = Finder(key)
    value = finder.alone(entry)
    mentions = finder.mentions(text)
    if formulas.HAS_LOOSE_ENDS.search(text) or not formulas.is_well_formed(text):
        value = None
    elif value is None and len(mentions) == 1 and not UNREAD_WORDS.search(text):
        value = finder.in_prose(entry)
    is_unworked = wants_a_number and value and not read_number(value) and re.search(r"\d ?[-+*×x/] ?\d", value)
    if value and not is_unworked:
        return ""
    if wants_a_number:
        return "Please give one number, such as 12, -3.5 or 3/8."
    return "Please give one number or formula, such as 3/8, 2*sqrt(3) or x^2 + 1."


def _digits(number: Number) -> str:
    return str(Number(number.value)) + (r"\%" if number.unit == "%" else "")
