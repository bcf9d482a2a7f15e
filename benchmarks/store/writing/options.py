"""What the user may say about an import."""

from typing import Literal

from msgspec import Struct


class Options(Struct, frozen=True):
    model: str = ""
    people: str = ""
    columns: dict[str, str] = {}  # ours to theirs
    attempts: int = 0
    skip_unknown: bool = False
    kind: str = ""
    grader: str = ""
    credit: str = ""
    licence: str = ""
    update: bool = False
    earlier_answers: Literal["", "keep", "drop"] = ""  # those that people gave before an update of what they saw
    hidden: bool = False
    provisional: bool = False
    origin: str = ""  # the files or the recipe. Only an import that has one enters the history
    by: str = ""


DEFAULTS = Options()
