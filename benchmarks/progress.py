"""How long work says how far it has got."""

from collections.abc import Callable

OnProgress = Callable[[str, int, int], None]  # what is being done, how much of it, and of how much (0: unknown)


def quietly(step: str, done: int, total: int) -> None:
    pass
