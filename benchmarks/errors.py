from collections.abc import Iterable


class UserError(Exception):
    """A mistake that the user can mend. Its text is the whole message."""


def some(names: Iterable[object], most: int = 5) -> str:
    """The first few names, for a message."""
    listed = [str(name) for name in names]
    more = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + more


def quoted(value: object) -> str:
    text = str(value)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
