"""Heavy work for a researcher's request runs in other processes, at low priority, so that raters never wait on it."""

import gc
import multiprocessing
import os
import pickle
import signal
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from typing import Any, TypeVar

import django
from django.conf import settings
from django.db import connections

from annotation.site.children import die_with_parent

T = TypeVar("T")
IDLE_SECONDS = 600  # after which the processes end, and their memory is given back
PATIENCE_SECONDS = 2  # after which a page shows that it is working, and asks again
DIED = "The process that was working on this ended, perhaps because it ran out of memory."

_lock = threading.RLock()
_pool: ProcessPoolExecutor | None = None
_timer: threading.Timer | None = None


def start_in_background() -> None:
    die_with_parent()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C reaches every process; this one ends with its parent
    if hasattr(os, "nice"):
        os.nice(10)
    gc.set_threshold(100_000)
    django.setup()


def _run(function: Callable[..., T], *args: Any) -> T:
    try:
        return function(*args)
    finally:
        connections.close_all()


def _stop() -> None:
    global _pool
    with _lock:
        if _pool:
            _pool.shutdown(wait=False)
        _pool = None


def offload(function: Callable[..., T], *args: Any) -> "Future[T]":
    global _pool, _timer
    if not settings.OFFLOAD:
        future: Future[T] = Future()
        future.set_result(function(*args))
        return future
    with _lock:
        if _timer:
            _timer.cancel()
        _timer = threading.Timer(IDLE_SECONDS, _stop)
        _timer.daemon = True
        _timer.start()
        _pool = _pool or ProcessPoolExecutor(2, multiprocessing.get_context("spawn"), start_in_background)
        try:
            return _pool.submit(_run, function, *args)
        except BrokenExecutor:
            _stop()
            return offload(function, *args)


def run_pickled(call: bytes) -> None:
    """A job's process starts here. Unpickling imports its work, which has to wait until Django is set up."""
    start_in_background()
    pickle.loads(call)()
