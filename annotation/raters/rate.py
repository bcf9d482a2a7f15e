"""A limit on each rater's requests. It goes by their cookie, never by address: a classroom shares one."""

import time
from collections import Counter
from functools import lru_cache

REQUESTS_A_MINUTE = 3000


@lru_cache(maxsize=1)
def _counts(minute: int) -> Counter[int]:
    return Counter()


def seconds_to_wait(cookie: str) -> int:
    if not cookie:
        return 0
    minute, second = divmod(int(time.monotonic()), 60)
    counts = _counts(minute)
    counts[hash(cookie)] += 1
    return 60 - second if counts[hash(cookie)] > REQUESTS_A_MINUTE else 0
