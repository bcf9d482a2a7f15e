"""Checking that nested JSON has the shape that its format gives it, and saying in words where it has not."""

import re
from typing import TypeVar

import msgspec

from benchmarks.errors import UserError

T = TypeVar("T")

TYPE_NAMES = {
    "str": "text",
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "array": "a list",
    "object": "an object",
    "null": "null",
}
# msgspec writes a path as `$.field[0][...]`, where `[...]` is any value of an object.
PATH_STEP = re.compile(r"\.(?P<field>\w+)|\[(?P<index>\d+)\]|\[\.\.\.\]")


def checked(value: object, shape: type[T], what: str = "") -> T:
    """`what` names the value in a message. Leave it out for a whole file or record, which the place names."""
    try:
        return msgspec.convert(value, shape, strict=False)
    except msgspec.ValidationError as error:
        raise UserError(in_words(error, what)) from None


def without_empty(value: object, *names: str) -> object:
    """An object without those of these fields that hold nothing, which programs write as null, "", [] or {}."""
    if not isinstance(value, dict):
        return value
    return {name: field for name, field in value.items() if field or name not in names}


def in_words(error: msgspec.ValidationError, what: str = "") -> str:
    """Such as "`role` of entry 2 of `input` is null, but must be text"."""
    problem, _, path = str(error).partition(" - at `$")
    steps = [what] if what else []
    steps += [_step_in_words(step) for step in PATH_STEP.finditer(path)]
    subject = " of ".join(reversed(steps))

    missing = re.fullmatch(r"Object missing required field (`.*`)", problem)
    if missing:
        return f"{subject} has no {missing[1]}" if subject else f"{missing[1]} is missing"
    return f"{subject or 'this'} {_problem_in_words(problem)}"


def _step_in_words(step: re.Match[str]) -> str:
    if step["field"]:
        return f"`{step['field']}`"
    if step["index"]:
        return f"entry {int(step['index']) + 1}"
    return "a value"


def _problem_in_words(problem: str) -> str:
    types = re.fullmatch(r"Expected `(.*)`, got `(.*)`", problem)
    if types:
        wanted = [TYPE_NAMES.get(name, name) for name in types[1].split(" | ") if name != "null"]
        return f"is {TYPE_NAMES.get(types[2], types[2])}, but must be {' or '.join(wanted)}"
    if problem == "Expected `array` of length >= 1":
        return "is an empty list"
    length = re.match(r"Expected `array` of length (\d+)", problem)
    if length:
        return f"must be a list of {length[1]} values"
    unknown = re.fullmatch(r"Object contains unknown field (`.*`)", problem)
    if unknown:
        return f"has the unknown field {unknown[1]}"
    if problem.endswith("out of range"):
        return "is too large"
    if problem.startswith("Invalid enum value "):
        return f"cannot be {problem.removeprefix('Invalid enum value ')}"
    return f"does not fit this format ({problem})"
