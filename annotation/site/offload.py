"""Heavy work for a researcher's request runs in other processes, at low priority, so that raters never wait on it."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from importlib import import_module
from typing import Any, TypeVar

import django
from django.conf import settings
from django.db import connections

from annotation.site.children import die_with_parent

T = TypeVar("T")
IDLE_SECONDS = 600  # after which the processes end, and their memory is given back
MOST_KEPT = 32
PATIENCE_SECONDS = 2  # after which a page shows that it is working, and asks again
DIED = "The process that was working on this ended, perhaps because it ran out of memory."

_kept: dict[tuple, Future] = {}
_erasures_seen = 0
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


def forget_kept() -> None:
    with _lock:
        _kept.clear()


def _forget_after_an_erasure() -> None:
    """Erasures are counted in the database, because another server may have done one."""
    from annotation.models import Erasure  # a new process imports this module before Django is set up

    global _erasures_seen
    with _lock:
        erasures = Erasure.objects.count()
        if erasures != _erasures_seen:
            _erasures_seen = erasures
            forget_kept()


def kept(function: Callable[..., T], args: tuple, state: Callable[[], str], as_of: str) -> tuple["Future[T]", str]:
    """As `offload`, but done once for each state of the data. An earlier state, `as_of`, is served while it is kept."""
    _forget_after_an_erasure()
    if (function, args, as_of) not in _kept:
        as_of = state()
    with _lock:
        future = _kept.pop((function, args, as_of), None)
        if not future or (future.done() and future.exception()):
            future = offload(function, *args)
        _kept[function, args, as_of] = future
        if len(_kept) > MOST_KEPT:
            del _kept[next(iter(_kept))]
    return future, as_of


def run_job(job_id: int) -> None:
    """A job's process starts here, because `jobs` cannot be imported until Django is set up."""
    start_in_background()
    import_module("annotation.jobs").run(job_id)
