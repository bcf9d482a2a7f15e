"""A cache that is bounded by bytes, as one text may be a thousand times as long as another."""

import sys
from collections.abc import Callable, Hashable
from functools import wraps
from threading import Lock
from typing import TypeVar

from cachetools import LRUCache

from benchmarks import limits

Html = TypeVar("Html", bound=str)
ENTRY_BYTES = 600  # the tuples, and their places in the cache's own tables


def kept(megabytes: int) -> Callable[[Callable[..., Html]], Callable[..., Html]]:
    """For a function from a text, and small further arguments, to HTML."""

    def decorate(render: Callable[..., Html]) -> Callable[..., Html]:
        cache: LRUCache = LRUCache(megabytes * limits.MB, getsizeof=lambda entry: entry[1])
        lock = Lock()

        @wraps(render)
        def render_once(text: str, *options: Hashable) -> Html:
            with lock:
                entry = cache.get((text, options))
            if entry:
                return entry[0]
            html = render(text, *options)
            size = sys.getsizeof(text) + sys.getsizeof(html) + ENTRY_BYTES
            if size <= cache.maxsize:
                with lock:
                    cache[text, options] = (html, size)
            return html

        return render_once

    return decorate
