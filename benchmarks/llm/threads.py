"""Threads that can be left behind. A process cannot end while a `ThreadPoolExecutor` waits for a slow reply."""

import threading
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Generic, TypeVar

T = TypeVar("T")


class Threads(Generic[T]):
    def __init__(self) -> None:
        self._futures: list[Future[T]] = []

    @property
    def busy(self) -> int:
        return len(self._futures)

    def start(self, function: Callable[[], T]) -> None:
        future: Future[T] = Future()

        def run() -> None:
            try:
                future.set_result(function())
            except Exception as error:
                future.set_exception(error)

        self._futures.append(future)
        threading.Thread(target=run, daemon=True).start()

    def finished(self, seconds: float) -> list[T]:
        """The results that are in, as soon as there is one. A function's error is raised here."""
        wait(self._futures, seconds, FIRST_COMPLETED)
        done = [future for future in self._futures if future.done()]
        results = [future.result() for future in done]
        self._futures = [future for future in self._futures if future not in done]
        return results

    def rest(self, seconds: float) -> list[T]:
        """The results of those that end well within this time."""
        done = wait(self._futures, seconds).done
        return [future.result() for future in done if not future.exception()]
