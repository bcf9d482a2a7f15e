"""Settings checked against a msgspec schema, with messages for people."""

import difflib
import re
from collections.abc import Mapping
from typing import Any, TypeVar, get_origin

import msgspec

from benchmarks.errors import UserError

S = TypeVar("S", bound=msgspec.Struct)


def parse(fields: Mapping[str, Any], schema: type[S], what: str, strict: bool = True) -> S:
    """A list may be written as text, with commas. Without `strict`, so may any value be text."""
    known = {field.name: field.type for field in msgspec.structs.fields(schema)}
    for name in fields.keys() - known:
        likely = difflib.get_close_matches(name, known, 1)
        hint = f"Did you mean `{likely[0]}`?" if likely else f"The settings are: {', '.join(known)}"
        raise UserError(f"`{name}` is not a setting of {what}. {hint}")
    values = dict(fields)
    for name, value in fields.items():
        if isinstance(value, str) and get_origin(known[name]) is list:
            values[name] = re.findall(r"[^,\s]+", value)
    try:
        return msgspec.convert(values, schema, strict=strict)
    except msgspec.ValidationError as error:
        if str(error).endswith("`$.name`"):
            raise UserError("`name` takes up to 80 letters, digits, spaces and . _ + -") from None
        raise UserError(re.sub(r"(.*) - at `\$\.(.*)`", r"`\2`: \1", str(error))) from None
