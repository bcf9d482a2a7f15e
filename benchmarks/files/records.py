"""One row of a table, with its cells read the way people and programs really write them."""

import ast
import json
import math
import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache
from typing import Any

from benchmarks import limits
from benchmarks.errors import UserError, quoted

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
    return json.loads(text)


def parse_cell(text: str) -> Any:
    """JSON, or a list or dictionary as Python and NumPy print it, which is how pandas saves one."""

    def as_json(found: re.Match[str]) -> str:
        word = found[1]
        if word[0] in "'\"":
            word = json.dumps(ast.literal_eval(word))
        return PYTHON_WORDS.get(word, word) + "0" * word.endswith(".") + "," * bool(found[2])

    try:
        return parse_json(text)
    except ValueError:
        try:
            return parse_json(PYTHON_VALUE.sub(as_json, text))
        except (ValueError, SyntaxError):
            raise UserError(
                f"{quoted(text)} is not a JSON list or object, which puts each text in double quotes"
            ) from None


def numbered(entries: dict[str, Any]) -> list[Any]:
    """The values under keys such as `sentence2` and `sentence10`, whatever order they were saved in."""
    return [entries[key] for key in sorted(entries, key=lambda key: (len(key), key))]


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
        if (value := self.get(column)) is None:
            return ""
        text = (value if type(value) is str else as_text(value)).strip().replace("\r\n", "\n")
        if ".0" in text and column in IDENTIFIERS:
            text = whole(text)
        return text if text.isascii() else unicodedata.normalize("NFC", text)  # or files would not join on their text

    def name(self, column: str) -> str:
        if text := self.text(column):
            return text
        raise UserError(f"`{column}` is empty")

    def optional(self, column: str) -> str:
        """Text in a column where R's NA and the like can only mean "nothing"."""
        if column not in self:
            return ""
        text = self.text(column)
        return "" if text.casefold() in BLANKS else text

    def number(self, column: str, low: float = 0, high: float = math.inf) -> float | None:
        if not (text := self.optional(column)):
            return None
        if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
            raise UserError(f"`{column}` is {quoted(text)}, whose comma could mark decimals or thousands; use a point")
        try:
            number = float(text.replace(",", ".").removesuffix("%")) / (100 if text.endswith("%") else 1)
        except ValueError:
            raise UserError(f"`{column}` is {quoted(text)}, which is not a number") from None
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
        if text and text not in TRUE and text not in FALSE:
            raise UserError(f"`{column}` is {quoted(self.text(column))}; write true or false")
        return text in TRUE if text else None

    def verdict(self, column: str) -> float | None:
        text = self.optional(column).casefold()
        return float(text in TRUE) if text in TRUE or text in FALSE else self.number(column, 0, 1)

    def texts(self, column: str) -> list[str]:
        """A list, or else the cell as a list of one."""
        if (value := self.get(column)) is None:
            return []
        if not isinstance(value, list):
            text = self.text(column)
            value = parse_cell(text) if looks_like_list(text) else [text]
        return [entry for entry in (as_text(entry).strip() for entry in value) if entry]

    def tags(self, used: Collection[str]) -> dict[str, str]:
        """The columns that have no other meaning. A spreadsheet's row numbers are not one of them."""
        return {
            column: whole(self.text(column))
            for column in self
            if column and column not in used and not column.startswith("unnamed:")
        }


def looks_like_list(text: str) -> bool:
    return bool(re.match(r"""\[\s*+(["'{\]]|[-\d.,\s]++\]$)""", text)) and text.endswith("]")
