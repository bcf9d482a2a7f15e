import re
import sys
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from benchmarks.errors import UserError
from benchmarks.progress import OnProgress

COMMAND_LINE = "command line"  # who did it, in a dataset's history
BINARY_FORMATS = ("xlsx", "png", "pdf", "zip")


def say(lines: Iterable[str], file: IO[str] | None = None) -> None:
    for line in lines:
        print(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", line), file=file)  # names from a file must not steer the terminal


@contextmanager
def progress_bar() -> Iterator[OnProgress]:
    """On standard error: a bar on a terminal; otherwise a line for each step, and one every few seconds."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import MofNCompleteColumn, Progress

        columns = (*Progress.get_default_columns()[:2], MofNCompleteColumn())
        with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task("Starting", total=None)
            yield lambda step, done, total: bar.update(task, description=step, completed=done, total=total or None)
        return
    printed: dict[str, float] = {}

    def line(step: str, done: int, total: int) -> None:
        name = step.partition(" (")[0]
        if name not in printed or time.monotonic() - printed[name] > 5:
            printed[name] = time.monotonic()
            print(_progress_in_words(step, done, total), file=sys.stderr)

    yield line


def _progress_in_words(step: str, done: int, total: int) -> str:
    if not done:
        return step
    return f"{step}: {done:,} of {total:,}" if total else f"{step}: {done:,}"


def format_for(chosen: str | None, output: Path | None, formats: Collection[str], default: str) -> str:
    suffix = output.suffix[1:].lower() if output else ""
    file_format = chosen or (suffix if suffix in formats else default)
    if file_format in BINARY_FORMATS and not output and sys.stdout.isatty():
        raise UserError(f"The {file_format} format needs --output FILE.")
    return file_format


@contextmanager
def destination(path: Path | None) -> Iterator[IO[bytes]]:
    """Standard output, or a file that appears whole or not at all."""
    if not path:
        yield sys.stdout.buffer
    elif path.exists() and not path.is_file():
        with path.open("wb") as file:
            yield file
    elif not path.parent.is_dir():
        raise UserError(f"{path}: there is no folder {path.parent}.")
    else:
        draft = path.with_name(f".{path.name}.part")
        try:
            with draft.open("wb") as file:
                yield file
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
