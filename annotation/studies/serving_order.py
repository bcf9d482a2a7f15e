"""Which answers a study wants, and in what order."""

import hashlib
import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.json import decode

from annotation.studies import chances
from annotation.studies.protocol import Protocol
from benchmarks.store.db import stream_values
from benchmarks.store.models import Dataset, Item


class Wanted(NamedTuple):
    item_id: int
    family: int
    chance: float | None = None  # that the item had of being drawn, if the design gives one


def family_number(item_id: int, family: str) -> int:
    """Negative for a named family, so that it never meets an item's id."""
    if not family:
        return item_id
    return -1 - int.from_bytes(hashlib.blake2b(family.encode(), digest_size=7).digest())


def has_tags(tags: dict[str, str], protocol: Protocol) -> bool:
    return all(tags.get(name.casefold()) == value for name, value in protocol.only.items())


def in_rounds(dataset: Dataset, protocol: Protocol, already: Counter[int]) -> Iterator[list[Wanted]]:
    """Every item gets its first rater before any gets its second, and any beginning is a random sample.

    A study keeps the items that it began with, whatever has been imported since.
    """
    bundles = _bundles(dataset, protocol, already)
    shuffle = random.Random(protocol.seed).shuffle
    shuffle(bundles)
    if protocol.sample and not already:
        bundles = _sample(bundles, protocol.sample)
    for rounds_done in range(protocol.raters_per_item):
        if already:
            for bundle in bundles:
                yield [wanted for wanted in bundle if already[wanted.item_id] <= rounds_done]
        else:
            yield from bundles
        shuffle(bundles)


def _bundles(dataset: Dataset, protocol: Protocol, already: Counter[int]) -> list[list[Wanted]]:
    """The items that the study may use, in the order in which they were stored."""
    offered = Item.objects.throughout(dataset.id).scored().filter(ask__in=protocol.asks).order_by("id")
    chance = None if protocol.sample else 1.0
    bundles: dict[str | int, list[Wanted]] = defaultdict(list)
    for rows in stream_values(offered.values_list("id", "family", "bundle", "tags")):
        for item_id, family, bundle, tags in rows:
            if already:
                if item_id not in already:
                    continue
            elif protocol.only and not has_tags(decode(tags), protocol):
                continue
            bundles[bundle or item_id].append(Wanted(item_id, family_number(item_id, family), chance))
    return list(bundles.values())


def _sample(shuffled: list[list[Wanted]], size: int) -> list[list[Wanted]]:
    """The first bundles that together hold at least this many items."""
    chance_by_size = chances.by_bundle_size(Counter(map(len, shuffled)), size)
    drawn = []
    items_drawn = 0
    for bundle in shuffled:
        if items_drawn >= size:
            break
        chance = chance_by_size[len(bundle)]
        drawn.append([Wanted(wanted.item_id, wanted.family, chance) for wanted in bundle])
        items_drawn += len(bundle)
    return drawn
