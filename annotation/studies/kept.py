"""Results of offloaded work, kept until the data changes or somebody is erased."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from annotation.jobs.offload import offload
from annotation.studies.models import Erasure

T = TypeVar("T")
MOST_KEPT = 32

_lock = threading.RLock()
_kept: dict[tuple, Future] = {}
_erasures_seen = 0


def forget_kept() -> None:
    with _lock:
        _kept.clear()


def _forget_after_an_erasure() -> None:
    """Erasures are counted in the database, because another server may have done one."""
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
