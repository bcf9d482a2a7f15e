"""Which answers a study wants, and in what order."""

import hashlib
import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.json import decode

from annotation.studies.protocol import Protocol
from benchmarks.store.db import PUBLISHED, marks, stream
from benchmarks.store.items import throughout
from benchmarks.store.models import Dataset


class Wanted(NamedTuple):
    item_id: int
    family: int


def family_number(item_id: int, family: str) -> int:
    """Negative for a named family, so that it never meets an item's id."""
    return -1 - int.from_bytes(hashlib.blake2b(family.encode(), digest_size=7).digest()) if family else item_id


def has_tags(tags: dict[str, str], protocol: Protocol) -> bool:
    return all(tags.get(name.casefold()) == value for name, value in protocol.only.items())


def in_rounds(dataset: Dataset, protocol: Protocol, already: Counter[int]) -> Iterator[list[Wanted]]:
    """Every item gets its first rater before any gets its second, and any beginning is a random sample.

    A study keeps the items that it began with, whatever has been imported since.
    """
    sql = (
        "SELECT id, family, bundle, tags FROM benchmarks_item "
        f"WHERE {throughout(dataset.id)} AND role = 'scored' AND ask IN ({marks(protocol.asks)}) "
        f"AND {PUBLISHED} ORDER BY id"
    )
    grouped: dict[str | int, list[Wanted]] = defaultdict(list)
    for rows in stream(sql, protocol.asks):
        for item_id, family, bundle, tags in rows:
            if item_id in already if already else not protocol.only or has_tags(decode(tags), protocol):
                grouped[bundle or item_id].append(Wanted(item_id, family_number(item_id, family)))
    bundles = list(grouped.values())
    shuffle = random.Random(protocol.seed).shuffle
    shuffle(bundles)
    if not already and (left := protocol.sample):
        bundles = [bundle for bundle in bundles if (left := left - len(bundle)) + len(bundle) > 0]
    for done in range(protocol.raters_per_item):
        yield from (
            ([one for one in bundle if already[one.item_id] <= done] for bundle in bundles) if already else bundles
        )
        shuffle(bundles)
