"""Reading stored items as `ItemRow`s."""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.json import decode

from benchmarks.store.db import PUBLISHED, chunked, marks, query
from benchmarks.store.models import Item
from benchmarks.store.rows import ItemRow

COLUMNS = ("key", "content", "solution", "ask", "tags", "role", "parent", "cluster", "family", "bundle", "identity")
SELECT = f"SELECT {','.join(COLUMNS)}, id FROM benchmarks_item"
WITH_PARENT = (
    f"SELECT {','.join(f'i.{column}' for column in COLUMNS)}, i.id, i.dataset_id, p.content FROM benchmarks_item i "
    "LEFT JOIN benchmarks_item p ON p.dataset_id = i.dataset_id AND p.key = i.parent AND p.ask = '' WHERE i.id = %s"
)


class InContext(ItemRow):
    """An item with what is needed to show it."""

    dataset_id: int = 0
    context: dict[str, Any] = {}  # the parent's content


def throughout(dataset_id: int) -> str:
    """A condition for reading a whole dataset. Following the index of names would jump all over the table."""
    first, last = (
        f"(SELECT {end}(id + 0) FROM benchmarks_item WHERE dataset_id = {dataset_id:d})" for end in ("min", "max")
    )
    return f"id BETWEEN {first} AND {last} AND dataset_id + 0 = {dataset_id:d}"


def _fields(row: Sequence[Any]) -> tuple[Any, ...]:
    return (row[0], decode(row[1]), decode(row[2]), row[3], decode(row[4]), *row[5:12])


def load(item_id: int) -> InContext:
    rows = query(WITH_PARENT, [item_id])
    if not rows:
        raise Item.DoesNotExist
    [row] = rows
    item = InContext(*_fields(row))
    item.dataset_id, item.context = row[12], decode(row[13] or "{}")
    return item


def with_keys(dataset_id: int, keys: Sequence[str]) -> Iterator[ItemRow]:
    """Every item under these keys, published or not."""
    for chunk in chunked(keys):
        for row in query(f"{SELECT} WHERE dataset_id = %s AND key IN ({marks(chunk)})", [dataset_id, *chunk]):
            yield ItemRow(*_fields(row))


def every(dataset_id: int, where: str = PUBLISHED, params: Sequence[Any] = (), order: str = "id") -> Iterator[ItemRow]:
    """No cursor stays open, so the caller may write meanwhile."""
    within = f"dataset_id = {dataset_id:d}" if params else throughout(dataset_id)
    ids = query(f"SELECT id FROM benchmarks_item WHERE {within} AND {where} ORDER BY {order}", params)
    for chunk in chunked(item_id for (item_id,) in ids):
        for row in query(f"{SELECT} WHERE id IN ({marks(chunk)}) ORDER BY {order}", chunk):
            yield ItemRow(*_fields(row))
