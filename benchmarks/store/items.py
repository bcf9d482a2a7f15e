"""Reading stored items as `ItemRow`s."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from msgspec.json import decode

from benchmarks.store.db import PUBLISHED, chunked, marks, query
from benchmarks.store.models import Item, ItemQuerySet
from benchmarks.store.rows import ItemRow

COLUMNS = ("key", "content", "solution", "ask", "tags", "role", "parent", "cluster", "family", "bundle", "identity")
SELECT = f"SELECT {','.join(COLUMNS)}, id FROM benchmarks_item"
WITH_PARENT = f"""
    SELECT {",".join(f"i.{column}" for column in COLUMNS)}, i.id, i.dataset_id, p.content,
           i.first_source_id, i.second_source_id, i.revision
    FROM benchmarks_item i
    LEFT JOIN benchmarks_item p ON p.dataset_id = i.dataset_id AND p.key = i.parent AND p.ask = ''
    WHERE i.id = %s AND i.{PUBLISHED}
"""
# A part of every vote's step. The sum keeps the planner to the items' index.
WRITTEN = f"""
    SELECT a.source_id, a.value FROM benchmarks_item i JOIN benchmarks_answer a ON a.item_id = i.id
    WHERE i.dataset_id = %s AND i.key = %s AND i.ask = '' AND a.source_id + 0 IN (%s, %s)
      AND a.value IS NOT NULL AND NOT a.superseded AND a.{PUBLISHED}
    ORDER BY a.id DESC
"""


class InContext(ItemRow):
    """An item with what is needed to show it."""

    dataset_id: int = 0
    context: dict[str, Any] = {}  # the parent's content
    source_ids: tuple[int | None, int | None] = (None, None)  # of those that it is about
    revision: int = 0


def written_by(item: InContext) -> list[Any]:
    """What each of its sources wrote in answer to its parent, or None. Of several samples, the first."""
    by_source = dict(query(WRITTEN, [item.dataset_id, item.parent, *item.source_ids]))
    return [decode(by_source[source]) if source in by_source else None for source in item.source_ids]


def _fields(row: Sequence[Any]) -> tuple[Any, ...]:
    return (row[0], decode(row[1]), decode(row[2]), row[3], decode(row[4]), *row[5:12])


def load(item_id: int) -> InContext:
    rows = query(WITH_PARENT, [item_id])
    if not rows:
        raise Item.DoesNotExist
    [row] = rows
    item = InContext(*_fields(row))
    item.dataset_id = row[12]
    item.context = decode(row[13] or "{}")
    item.source_ids = row[14], row[15]
    item.revision = row[16]
    return item


def with_keys(dataset_id: int, keys: Iterable[str]) -> Iterator[ItemRow]:
    """Every item under these keys, published or not."""
    for chunk in chunked(keys):
        for row in query(f"{SELECT} WHERE dataset_id = %s AND key IN ({marks(chunk)})", [dataset_id, *chunk]):
            yield ItemRow(*_fields(row))


def with_ids(item_ids: Iterable[int]) -> Iterator[ItemRow]:
    """In the order given. No cursor stays open, so the caller may write meanwhile."""
    for chunk in chunked(item_ids):
        by_id = {row[-1]: row for row in query(f"{SELECT} WHERE id IN ({marks(chunk)})", chunk)}
        yield from (ItemRow(*_fields(by_id[item_id])) for item_id in chunk if item_id in by_id)


def every(chosen: ItemQuerySet, order: Sequence[str] = ("id",)) -> Iterator[ItemRow]:
    return with_ids(list(chosen.order_by(*order).values_list("id", flat=True)))
