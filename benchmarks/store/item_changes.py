"""A correction of a stored item: what differs, and writing it."""

import json
from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple

from django.db import connection
from msgspec.structs import replace

from benchmarks.store.db import to_json
from benchmarks.store.history import Corrected
from benchmarks.store.rows import ItemRow, Role

FIELDS = ("content", "solution", "tags", "cluster", "parent", "identity")
NAMES = {"answers": "key", "output": "key", "label": "key", "rule": "grader", "choices": "options"}
LONGEST_EXCERPT = 60
LEAD = 20  # characters that are shown before the first that differs


class ItemChange(NamedTuple):
    before: ItemRow
    after: ItemRow

    def earlier_fields(self) -> dict[str, Any]:
        """Those that differ, as they were."""
        return {name: getattr(self.before, name) for name in FIELDS if self._differs(name)}

    @property
    def is_reworded(self) -> bool:
        return self._differs("content") or self._differs("parent")

    @property
    def affects_grades(self) -> bool:
        return self._differs("content") or self._differs("solution")

    @property
    def only_adds_tags(self) -> bool:
        return self.earlier_fields().keys() == {"tags"} and self.before.tags.items() <= self.after.tags.items()

    def sorts(self) -> Iterator[Corrected]:
        if self._differs("solution"):
            yield Corrected.KEY
        if self.is_reworded:
            yield Corrected.WORDING
        if self._differs("cluster") or not self.before.tags.items() <= self.after.tags.items():
            yield Corrected.GROUPING

    def differences(self) -> Iterator[str]:
        before, after = self
        yield from _differences(before.content, after.content)
        yield from _differences(before.solution, after.solution, unsaid=["chance"])  # which follows from the rest
        yield from (f"tag {text}" for text in _differences(before.tags, after.tags, names={}))
        for name in ("cluster", "parent"):
            if self._differs(name):
                yield difference(name, getattr(before, name), getattr(after, name))

    def _differs(self, name: str) -> bool:
        return bool(getattr(self.before, name) != getattr(self.after, name))


def corrected_by(stored: ItemRow, row: ItemRow) -> ItemRow:
    """The stored item with all that a file's row says of it. Tags and a cluster that the file lacks stay."""
    tags = {name: value for name, value in (stored.tags | row.tags).items() if value}
    item = replace(stored, content=row.content, parent=row.parent, tags=tags, cluster=row.cluster or stored.cluster)
    item.solution = with_rulings(row.solution, stored)
    if ItemChange(stored, item).affects_grades:
        item.identity = row.identity  # but not its family, by which slots know who has seen it
    item.place = row.place
    return item


def with_rulings(solution: dict[str, Any], stored: ItemRow) -> dict[str, Any]:
    """What the researcher decided here is in no file: a check's label, and accepted spellings."""
    if stored.role == Role.CHECK and not solution:
        return stored.solution
    if "accepted" in stored.solution:
        return solution | {"accepted": stored.solution["accepted"]}
    return solution


def following(copy: ItemRow, change: ItemChange) -> ItemRow:
    """A copy takes each corrected value, unless it has one of its own there."""
    content = dict(copy.content)
    for name in content.keys() & {*change.before.content, *change.after.content}:
        if (content[name] or None) == (change.before.content.get(name) or None):
            content[name] = change.after.content.get(name, type(content[name])())
    tags = change.after.tags if copy.tags == change.before.tags else copy.tags
    parent = change.after.parent if copy.parent == change.before.parent else copy.parent
    return replace(copy, content=content, tags=tags, parent=parent)


def write(items: Collection[ItemRow]) -> None:
    """The caller holds a transaction."""
    rows = []
    for item in items:
        values = [getattr(item, name) for name in FIELDS]
        rows.append(
            [*(to_json(value) if isinstance(value, dict) else value for value in values), item.digest(), item.id]
        )
    with connection.cursor() as cursor:
        assignments = ", ".join(f"{name} = %s" for name in FIELDS)
        cursor.executemany(f"UPDATE benchmarks_item SET {assignments}, digest = %s WHERE id = %s", rows)


def difference(name: str, before: Any, after: Any) -> str:
    old, new = _as_text(before), _as_text(after)
    start = 0
    if max(len(old), len(new)) > LONGEST_EXCERPT:
        start = max(_length_in_common(old, new) - LEAD, 0)
    return f"{name} {_excerpt(old, start)} becomes {_excerpt(new, start)}"


def _length_in_common(old: str, new: str) -> int:
    for index, (first, second) in enumerate(zip(old, new, strict=False)):
        if first != second:
            return index
    return min(len(old), len(new))


def _differences(
    before: Mapping[str, Any], after: Mapping[str, Any], names: Mapping[str, str] = NAMES, unsaid: Collection[str] = ()
) -> Iterator[str]:
    for name in dict.fromkeys([*before, *after]):
        if before.get(name) != after.get(name) and name not in unsaid:
            yield difference(names.get(name, name), before.get(name), after.get(name))


def _as_text(value: Any) -> str:
    if isinstance(value, list) and all(isinstance(entry, str) for entry in value):
        return "; ".join(value)
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _excerpt(text: str, start: int) -> str:
    if not text:
        return "(nothing)"
    opening = "..." if start else ""
    ending = "..." if len(text) > start + LONGEST_EXCERPT else ""
    return repr(opening + text[start : start + LONGEST_EXCERPT] + ending)
