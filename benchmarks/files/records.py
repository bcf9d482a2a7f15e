"""One row of a table, with its cells read the way people and programs really write them."""

import ast
import json
import math
import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache
from typing import Any, TypeVar

from benchmarks import limits
from benchmarks.errors import UserError, quoted
from benchmarks.files.shapes import checked

T = TypeVar("T")

BLANKS = {"", "na", "n/a", "#n/a", "nan", "null", "none", "<na>"}
TRUE = {"true", "t", "yes", "y", "1", "1.0", "correct", "pass", "passed"}
FALSE = {"false", "f", "no", "n", "0", "0.0", "incorrect", "wrong", "fail", "failed"}
IDENTIFIERS = {
    "id",
    "item",
    "prompt",
    "rater",
    "judge",
    "worker",
    "sample",
    "cluster",
    "question_id",
    "answer_id",
    "turn",
}
PYTHON_WORDS = {"None": "null", "nan": "null", "inf": "Infinity", "-inf": "-Infinity", "True": "true", "False": "false"}
# A value, and the space after it if NumPy has left out the comma before the next.
PYTHON_VALUE = re.compile(r"""('(?:[^'\\]++|\\.)*+'?|"(?:[^"\\]++|\\.)*+"?|[\w.+-]++|[\]}])(\s++(?=[^,:\]}]))?""")


@lru_cache(maxsize=4096)
def slug(name: str) -> str:
    """A column name or label without its letter case and separators."""
    return re.sub(r"[\s_-]+", "_", name.strip("\ufeff \t\r\n\xa0").casefold())


def parse_json(text: str) -> Any:
    """PostgreSQL cannot store a NUL, and scraped text has them. Each becomes the replacement character."""
    if len(text) > limits.JSON_VALUES and sum(map(text.count, ",[{")) > limits.JSON_VALUES:
        raise UserError(f"a JSON file may hold {limits.JSON_VALUES:,} values; save it as JSON Lines")
    if "\\u0000" in text:
        text = re.sub(r"\\u0000|\\.", lambda escape: "\ufffd" if len(escape[0]) > 2 else escape[0], text)
    try:
        return json.loads(text)
    except json.JSONDecodeError:
        raise
    except ValueError:  # Python's limit on the length of an integer
        raise UserError("a number has thousands of digits; put it in double quotes") from None


def parse_cell(text: str) -> Any:
    """JSON, or a list or dictionary as Python and NumPy print it, which is how pandas saves one."""
    try:
        return parse_json(text)
    except json.JSONDecodeError:
        pass
    try:
        return parse_json(PYTHON_VALUE.sub(_python_value_as_json, text))
    except (ValueError, SyntaxError):  # from the parser of JSON, or that of Python's texts
        raise UserError(f"{quoted(text)} is not a JSON list or object, which puts each text in double quotes") from None


def _python_value_as_json(match: re.Match[str]) -> str:
    value, space_without_comma = match.groups()
    if value[0] in "'\"":
        value = json.dumps(ast.literal_eval(value))
    elif value.endswith("."):  # NumPy prints 1.0 as 1.
        value += "0"
    else:
        value = PYTHON_WORDS.get(value, value)
    return f"{value}," if space_without_comma else value


def numbered(entries: dict[str, T]) -> list[T]:
    """The values under keys such as `sentence2` and `sentence10`, whatever order they were saved in."""
    return [entries[key] for key in sorted(entries, key=lambda key: (len(key), key))]


def as_index(text: str) -> int | None:
    """The number, if the text is nothing but digits and few enough to count anything."""
    return int(text) if text.isdecimal() and len(text) < 100 else None


def whole(text: str) -> str:
    """pandas writes 12 as 12.0 if its column has a gap."""
    return text[:-2] if text.endswith(".0") and text[:-2].isdecimal() else text


def as_text(value: Any) -> str:
    match value:
        case str():
            return value
        case None:
            return ""
        case float() if math.isnan(value):
            return ""
        case float() if value.is_integer():
            return str(int(value))
        case bool() | list() | dict():
            return json.dumps(value, ensure_ascii=False)
    return str(value)


class Record(dict[str, Any]):
    def text(self, column: str) -> str:
        value = self.get(column)
        if value is None:
            return ""
        if type(value) is not str:
            value = as_text(value)
        text = value.strip().replace("\r\n", "\n")
        if ".0" in text and column in IDENTIFIERS:
            text = whole(text)
        return text if text.isascii() else unicodedata.normalize("NFC", text)  # or files would not join on their text

    def name(self, column: str) -> str:
        text = self.text(column)
        if not text:
            raise UserError(f"`{column}` is empty")
        return text

    def optional(self, column: str) -> str:
        """Text in a column where R's NA and the like can only mean "nothing"."""
        if column not in self:
            return ""
        text = self.text(column)
        return "" if text.casefold() in BLANKS else text

    def number(self, column: str, low: float = 0, high: float = math.inf) -> float | None:
        text = self.optional(column)
        if not text:
            return None
        if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
            raise UserError(f"`{column}` is {quoted(text)}, whose comma could mark decimals or thousands; use a point")
        try:
            number = float(text.replace(",", ".").removesuffix("%"))
        except ValueError:
            raise UserError(f"`{column}` is {quoted(text)}, which is not a number") from None
        if text.endswith("%"):
            number /= 100
        if not (low <= number <= high and math.isfinite(number)):
            wanted = f"from {low:g} to {high:g}" if high < math.inf else f"{low:g} or more"
            raise UserError(f"`{column}` is {quoted(text)}, but must be {wanted}")
        return number

    def integer(self, column: str, default: int, low: int = 0, high: float = math.inf) -> int:
        number = self.number(column, low, high)
        if number is not None and not number.is_integer():
            raise UserError(f"`{column}` is {number:g}, which is not a whole number")
        return default if number is None else int(number)

    def flag(self, column: str) -> bool | None:
        text = self.optional(column).casefold()
        if not text:
            return None
        if text not in TRUE and text not in FALSE:
            raise UserError(f"`{column}` is {quoted(self.text(column))}; write true or false")
        return text in TRUE

    def verdict(self, column: str) -> float | None:
        text = self.optional(column).casefold()
        if text in TRUE:
            return 1.0
        if text in FALSE:
            return 0.0
        return self.number(column, 0, 1)

    def texts(self, column: str) -> list[str]:
        """A list, or else the cell as a list of one."""
        value = self.get(column)
        if value is None:
            return []
        if not isinstance(value, list):
            text = self.text(column)
            value = parse_cell(text) if looks_like_list(text) else [text]
        entries = [as_text(entry).strip() for entry in value]
        return [entry for entry in entries if entry]

    def nested(self, column: str, shape: type[T]) -> T:
        """A list or an object of this shape. A table that is not JSON holds it as text."""
        if column not in self:
            raise UserError(f"`{column}` is missing")
        value = self[column]
        if isinstance(value, str):
            try:
                value = parse_cell(value)
            except UserError as error:
                raise UserError(f"`{column}`: {error}") from None
        return checked(value, shape, f"`{column}`")

    def tags(self, used: Collection[str]) -> dict[str, str]:
        """The columns that have no other meaning. A spreadsheet's row numbers are not one of them."""
        return {
            column: whole(self.text(column))
            for column in self
            if column and column not in used and not column.startswith("unnamed:")
        }


def looks_like_list(text: str) -> bool:
    return bool(re.match(r"""\[\s*+(["'{\]]|[-\d.,\s]++\]$)""", text)) and text.endswith("]")
