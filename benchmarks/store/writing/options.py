"""What the user may say about an import."""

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
    hidden: bool = False
    provisional: bool = False


DEFAULTS = Options()
