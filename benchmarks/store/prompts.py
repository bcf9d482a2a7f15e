"""A prompt is an item, and a model's response is its answer to it."""

from collections.abc import Iterator

from benchmarks.store import items
from benchmarks.store.models import Item
from benchmarks.store.rows import ItemRow, Role, digest


def prompt_item(text: str, tags: dict[str, str] | None = None) -> ItemRow:
    return ItemRow(f"p-{digest(text)[:12]}", {"text": text}, tags=tags or {}, role=Role.SUBJECT)


def stored_prompts(dataset_id: int) -> Iterator[ItemRow]:
    subjects = items.every(Item.objects.throughout(dataset_id).prompts())
    return (item for item in subjects if item.content.keys() == {"text"})
