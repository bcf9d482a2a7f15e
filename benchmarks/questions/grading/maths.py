"""The number or formula that a reply gives, and whether it has the key's value."""

import re
from collections.abc import Iterator, Sequence

from benchmarks.questions.grading import formulas, prose, symbolic
from benchmarks.questions.grading.numbers import SCALES, Number, read_number, tidied
from benchmarks.questions.grading.stated import edge_lines, first_sentence, statements
from benchmarks.questions.grading.values import ABOUT, Key, listed

LONGEST_ENDING = 2000  # of a reply that states nothing, which is searched for its last number
TWO_NUMBERS_OR_ONE = re.compile(r"-?\d+,(?!\d{3}$)\d+")  # 1,2 is 1.2 in half the world, and two roots in a problem book
IN_A_BASE = re.compile(r"(\d+)_\{?(\d+)\}?")
COLUMN_VECTOR = re.compile(r"\\begin\{[pb]matrix\}([^&]+)\\end\{[pb]matrix\}")
MATRIX = re.compile(r"\\begin\{[pb]matrix\}[^$]{1,1000}?\\end")
# What follows an answer to check it or to explain it.
AFTERWORD = re.compile(
    r"(?im)^[ *#]{0,6}(?:check|verif|to (?:check|verify)|explanation|let me know|note:|(?:here['’]s the )?breakdown)"
)
# An operator without its operand, digits that trail off, or x2 for a power.
LOOSE_ENDS = re.compile(r"[-+*/^=,] *$|^ *[*/^]|\d\.\.|(?<![a-zA-Z\d])[a-z]\d")
UNREAD_WORDS = re.compile(r"\b(?:or|plus|minus|times|over|squared|cubed|least|most)\b")
ASKS_FOR_A_SCALE = re.compile(r"(?i)\b(?:in|how many) (thousand|million|billion|dozen)")


def is_maths(key: str) -> bool:
    is_in_words = re.match(r"[a-zA-Z]{3,}[ ,-]", key) and not re.search(r"\d", key)
    return not is_in_words and formulas.is_formula(tidied(key))


def readings(keys: Sequence[str]) -> list[str]:
    """The keys, and the other ways in which the same answers are written."""
    spellings = list(keys)
    for key in keys:
        in_a_base = IN_A_BASE.fullmatch(key)
        vector = COLUMN_VECTOR.fullmatch(key)
        if TWO_NUMBERS_OR_ONE.fullmatch(key):
            spellings.append(key.replace(",", ", "))
        elif in_a_base:
            spellings.append(in_a_base[1])
        elif vector:
            spellings.append("({})".format(vector[1].replace("\\\\", ",")))
        elif key.startswith("\\{") or "\\pm" in key:
            members = listed(tidied(key).removeprefix("\\{").removesuffix("\\}"))
            signed = (member.replace("\\pm", sign) for member in members for sign in "+-")
            spellings.append(", ".join(dict.fromkeys(signed)))
    return spellings


def stated_value(reply: str, key: Key) -> str | None:
    """The number or formula that the reply gives, spelt as it is stored. None if it gives none, or several."""
    scale = ASKS_FOR_A_SCALE.search(key.question)
    if scale and key.number and key.number.value < SCALES[scale[1].lower()]:
        reply = reply.replace(f" {scale[1].lower()}", "")  # asked how many dozen, "5 dozen" is 5
    reply = MATRIX.sub(lambda matrix: " ".join(matrix[0].split()), reply)
    for value in _guesses(reply, key):
        if value is not None:
            return value or None
    return None


def _guesses(reply: str, key: Key) -> Iterator[str | None]:
    """From the surest way to find the answer to the least sure."""
    for statement in statements(reply):
        yield prose.opening_value(key, statement.text)
        if not statement.may_be_a_heading:
            yield prose.closing_value(key, statement.text)
    yield key.alone(reply)
    for line in edge_lines(reply):
        if "=" not in line:
            yield key.alone(line)
    if not reply.startswith("1. "):
        yield key.alone(first_sentence(reply[:100]))
    for part in (AFTERWORD.split(reply, 1)[0], reply):
        yield prose.closing_value(key, part[-LONGEST_ENDING:])


def is_right(value: str, key: Key) -> bool | None:
    """None if the value is a formula that cannot be read."""
    number = read_number(value)
    if number and key.number:
        return number.equals(key.number)
    in_bases = [IN_A_BASE.fullmatch(text) for text in (value, key.text)]
    if any(in_bases):  # math-verify would drop the base
        return len({match.groups() if match else None for match in in_bases}) == 1
    value = _digits(number) if number else formulas.as_latex(value)
    right = _digits(key.number) if key.number else formulas.as_latex(tidied(key.text))
    return value.replace(" ", "") == right.replace(" ", "") or symbolic.equal(right, value)


def why_unclear(entry: str, key: Key) -> str:
    """What to tell a person whose entry could be read as something that they did not mean. Empty if it is clear."""
    if entry.isdecimal() and read_number(entry):
        return ""
    text = ABOUT.sub("", tidied(entry[: 2 * formulas.MOST_CHARACTERS]), 1).removesuffix(".")
    if re.fullmatch(r"-?[1-9]\d{0,2}\.\d\d0", text):
        return f"That could be {text.rstrip('0').rstrip('.')} or {text.replace('.', '')}. Please type the one you mean."
    if key.number and re.fullmatch(r"[\d.,]+[mbk]" if key.number.unit else r"[\d.,]+[mb]", text):
        return f"The {text[-1]} could be a unit or stand for zeros. Please type the whole number in digits."
    value = None
    if formulas.is_well_formed(text) and not LOOSE_ENDS.search(text):
        value = key.alone(entry)
        if value is None and len(prose.mentions_in(text)) == 1 and not UNREAD_WORDS.search(text):
            value = prose.closing_value(key, entry)
    if not key.number:
        return "" if value else "Please give one number or formula, such as 3/8, 2*sqrt(3) or x^2 + 1."
    is_worked_out = value and (read_number(value) or not re.search(r"\d ?[-+*×x/] ?\d", value))
    return "" if is_worked_out else "Please give one number, such as 12, -3.5 or 3/8."


def _digits(number: Number) -> str:
    return str(Number(number.value)) + (r"\%" if number.unit == "%" else "")
