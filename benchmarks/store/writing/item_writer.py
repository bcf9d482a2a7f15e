from collections.abc import Iterable, Sequence

from django.db import transaction

from benchmarks.errors import UserError
from benchmarks.store import items
from benchmarks.store.db import chunked, insert_many, marks, query, to_json
from benchmarks.store.models import Item
from benchmarks.store.rows import ItemRow
from benchmarks.store.writing.summary import Summary


class ItemWriter:
    """Adds items to a pending import, passing over those that are already there."""

    def __init__(self, dataset_id: int, batch: int, summary: Summary) -> None:
        self.dataset_id, self.batch, self.summary = dataset_id, batch, summary
        self.replacements: dict[int, ItemRow] = {}
        self.regraded: dict[int, ItemRow] = {}  # those among them that ask the same, and are only graded otherwise

    def lookup(self, table: str, columns: str, by: str, values: Iterable[str], also: str = "") -> list[tuple]:
        wanted = list({value for value in values if value})
        sql = f"SELECT {columns} FROM benchmarks_{table} WHERE dataset_id = %s AND {by} IN ({marks(wanted)}) {also}"
        return query(sql, [self.dataset_id, *wanted]) if wanted else []

    def aliases(self, names: Iterable[str]) -> dict[str, str]:
        return dict(self.lookup("alias", "name, key", "name", names))

    def twins(self, identities: Iterable[str]) -> dict[str, str]:
        """The key of the first item with each identity."""
        return dict(
            self.lookup("item", "identity, key", "identity", identities, "AND NOT (identity = '') ORDER BY id DESC")
        )

    def add(self, rows: Sequence[ItemRow]) -> None:
        found = self.lookup("item", "key, ask, id, digest, batch", "key", (row.key for row in rows))
        stored = {(key, ask): rest for key, ask, *rest in found}
        merging = [row for row in rows if row.merge]
        twins = self.twins(row.identity for row in merging)
        aliases = self.aliases(row.key for row in merging)
        new, new_aliases, changed = [], [], {}
        for row in rows:
            name, twin = (row.key, row.ask), twins.get(row.identity) if row.merge else None
            if aliases.get(row.key, twin) != twin:
                raise UserError(f"{row.place}: {row.key} is already the name of another item.")
            if twin and row.key == row.identity:  # it has no name of its own to remember
                continue
            if twin and twin != row.key and name not in stored:
                if row.key not in aliases:
                    aliases[row.key] = twin
                    new_aliases.append((self.dataset_id, self.batch, row.key, twin))
                    self.summary.remark("items merged into an earlier one that asks the same", row.key)
                continue
            digest = row.digest()
            if name not in stored:
                stored[name] = [0, digest, self.batch]
                twins.setdefault(row.identity, row.key)
                self.summary.items[row.role] += 1
                new.append(self._columns(row, digest))
                continue
            item_id, stored_digest, batch = stored[name]
            if digest == stored_digest:
                if batch != self.batch and not row.ask:
                    self.summary.remark("items already stored")
            elif batch == self.batch:
                raise UserError(f"{row.place}: {row.key} comes twice in this import, with different content.")
            else:
                changed[item_id] = row
        self._replace(changed)
        if new or new_aliases:
            with transaction.atomic():
                insert_many("benchmarks_item", (*items.COLUMNS, "digest", "dataset_id", "batch"), new)
                insert_many("benchmarks_alias", ("dataset_id", "batch", "name", "key"), new_aliases)

    def _replace(self, changed: dict[int, ItemRow]) -> None:
        for stored in items.with_keys(self.dataset_id, [row.key for row in changed.values()]):
            row = changed.get(stored.id)
            if row is None:
                continue
            if not (row.identity and (row.identity, row.content) == (stored.identity, stored.content)):
                self.summary.remark("unanswered items replaced by their new content", row.key)
                continue
            if "accepted" in stored.solution:
                row.solution["accepted"] = stored.solution["accepted"]
            row.id = stored.id
            self.regraded[stored.id] = row
            is_same = row.solution == stored.solution
            self.summary.remark("items already stored" if is_same else "items given this file's grader", row.key)
        self._check_unused(changed)
        self.replacements |= changed

    def publish(self) -> None:
        self._check_unused(self.replacements)
        for item_id, row in self.replacements.items():
            Item.objects.filter(id=item_id).update(
                content=row.content,
                solution=row.solution,
                parent=row.parent,
                identity=row.identity,
                digest=row.digest(),
            )

    def _columns(self, row: ItemRow, digest: str) -> tuple:
        tags = {name: value for name, value in row.tags.items() if value}
        return (
            *(row.key, to_json(row.content), to_json(row.solution), row.ask, to_json(tags), str(row.role)),
            *(row.parent, row.cluster, row.family, row.bundle, row.identity, digest, self.dataset_id, self.batch),
        )

    def _check_unused(self, changed: dict[int, ItemRow]) -> None:
        changed = {item_id: row for item_id, row in changed.items() if item_id not in self.regraded}
        used: set[int] = set()
        for ids in chunked(changed, 10_000):  # together, because not every table that names an item has an index on it
            for relation in Item._meta.related_objects:
                rows = relation.related_model._base_manager.filter(item_id__in=ids)
                rows = rows.exclude(batch=self.batch) if hasattr(rows.model, "batch") else rows
                used.update(rows.values_list("item_id", flat=True))
        earlier = Item.with_pending.filter(dataset_id=self.dataset_id).exclude(batch=self.batch)
        for item_id, row in changed.items():
            if (
                item_id in used
                or earlier.filter(key=row.key).exclude(id=item_id).exists()
                or (row.role == "subject" and earlier.filter(parent=row.key, parent__gt="").exists())
            ):
                raise UserError(
                    f"{row.place}: {row.key} differs from the stored item of that name, which has answers or is in a "
                    "study. Nothing was changed. Import the new version under another dataset name."
                )
