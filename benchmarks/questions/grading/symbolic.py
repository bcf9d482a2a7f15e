"""Comparing formulas in processes of their own, which bounds the time that a reply can take and keeps SymPy out."""

import json
import subprocess
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import lru_cache
from pathlib import Path
from typing import IO, cast

MOST_PROCESSES = 3

_pool = ThreadPoolExecutor(MOST_PROCESSES)
_idle: list["Comparer"] = []
_starting = threading.Lock()  # starting several at once would only make each take longer
_may_wait = ContextVar("may_wait", default=True)


class Undecided(Exception):
    """The comparison is under way. Ask again once `comparison` is done."""

    def __init__(self, comparison: "Future[bool | None]") -> None:
        self.comparison = comparison


@contextmanager
def without_waiting() -> Iterator[None]:
    """For a caller that holds a lock: `equal` raises `Undecided` where it would wait."""
    token = _may_wait.set(False)
    try:
        yield
    finally:
        _may_wait.reset(token)


def equal(key: str, formula: str) -> bool | None:
    """Both are LaTeX. None if the formula cannot be read, or not within the time limit."""
    comparison = _comparison(key, formula)
    if not comparison.done() and not _may_wait.get():
        raise Undecided(comparison)
    if comparison.exception():
        _comparison.cache_clear()
    return comparison.result()


def warm_up() -> None:
    """Start a process now, since that takes a second, for a formula that is yet to be typed."""
    if not _starting.locked() and not any(comparer.is_running for comparer in _idle):
        _pool.submit(_start_one)


@lru_cache(maxsize=10_000)
def _comparison(key: str, formula: str) -> "Future[bool | None]":
    return _pool.submit(_compare, key, formula)


def _compare(key: str, formula: str) -> bool | None:
    for _ in range(2):  # an idle process may have ended just now
        comparer = _take()
        verdict = comparer.ask(json.dumps([key, formula]))
        if verdict:
            _idle.append(comparer)
            return json.loads(verdict)
        comparer.close()
    return None


def _take() -> "Comparer":
    while True:
        try:
            comparer = _idle.pop()
        except IndexError:
            _start_one()
            continue
        if comparer.is_running:
            return comparer
        comparer.close()


def _start_one() -> None:
    with _starting:
        if not any(comparer.is_running for comparer in _idle):
            _idle.append(Comparer())


class Comparer:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", Path(__file__).with_name("algebra.py")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        self.requests, self.verdicts = cast(IO[str], self.process.stdin), cast(IO[str], self.process.stdout)
        if not self.verdicts.readline():
            self.close()
            raise RuntimeError("The process that compares formulas did not start. Is math-verify installed?")

    @property
    def is_running(self) -> bool:
        return self.process.poll() is None

    def ask(self, line: str) -> str:
        """Empty if the process has ended."""
        with suppress(BrokenPipeError):
            print(line, file=self.requests, flush=True)
        return self.verdicts.readline()

    def close(self) -> None:
        self.process.kill()
        self.process.communicate()
