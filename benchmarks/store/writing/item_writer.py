from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from django.db import transaction
from msgspec.json import decode

from benchmarks.errors import UserError
from benchmarks.store import items
from benchmarks.store.db import insert_many, marks, query, to_json
from benchmarks.store.item_changes import ItemChange, corrected_by
from benchmarks.store.links import Links
from benchmarks.store.rows import ItemRow, Role
from benchmarks.store.writing.sources import Sources
from benchmarks.store.writing.summary import Summary

COLUMNS = (*items.COLUMNS, "digest", "dataset_id", "batch", "first_source_id", "second_source_id")


class StoredItem(NamedTuple):
    """Enough to tell that a row says nothing new."""

    id: int
    digest: str
    batch: int
    role: str = ""
    tags: str = ""  # JSON
    cluster: str = ""
    identity: str = ""


class ItemWriter:
    """Adds items to a pending batch, and notes where a row differs from an item that is already stored."""

    def __init__(self, dataset_id: int, batch: int, links: Links, sources: Sources, summary: Summary) -> None:
        self.dataset_id = dataset_id
        self.batch = batch
        self.links = links
        self.sources = sources
        self.summary = summary
        self.changes: dict[int, ItemChange] = {}
        self.digests_seen: dict[int, str] = {}  # by id, of the first row for each earlier item
        self.identities_seen: set[str] = set()  # that those had
        self._new_identities: dict[str, str] = {}  # with the keys of the changed items that will have them

    def aliases(self, names: Iterable[str]) -> dict[str, str]:
        return dict(self._look_up("alias", "name, key", "name", names))

    def twins(self, identities: Iterable[str]) -> dict[str, str]:
        """The key of the first item with each identity."""
        wanted = list(identities)
        stored = self._look_up("item", "identity, key", "identity", wanted, "AND NOT (identity = '') ORDER BY id DESC")
        twins = {identity: self._new_identities[identity] for identity in wanted if identity in self._new_identities}
        return twins | dict(stored)

    def add(self, rows: Sequence[ItemRow], are_made: bool = False) -> None:
        """Items that `are_made` from what is stored correct nothing: they only fill gaps."""
        stored = self._stored(rows)
        merging = [row for row in rows if row.merge]
        twins = self.twins(row.identity for row in merging)
        aliases = self.aliases(row.key for row in merging)
        new_items = []
        new_aliases = []
        differing: dict[int, ItemRow] = {}
        for row in rows:
            found = stored.get((row.key, row.ask))
            twin = twins.get(row.identity) if row.merge else None
            if aliases.get(row.key, twin) != twin:
                raise UserError(
                    f"{row.place}: {row.key} is a second name of the item {aliases[row.key]}, which differs from this "
                    f"row. To correct that item, call it {aliases[row.key]}. Otherwise give this row a new id."
                )
            if twin and row.key == row.identity:  # it has no name of its own to remember
                continue
            if not found and twin and twin != row.key:
                if row.key not in aliases:
                    aliases[row.key] = twin
                    new_aliases.append((self.dataset_id, self.batch, row.key, twin))
                    self.summary.remark("items merged into an earlier one that asks the same", row.key)
            elif not found:
                digest = row.digest()
                stored[row.key, row.ask] = StoredItem(0, digest, self.batch)
                twins.setdefault(row.identity, row.key)
                self.summary.items[row.role] += 1
                new_items.append(self._columns(row, digest))
            elif not are_made and self._may_differ(row, found):
                differing[found.id] = row

        self._note_changes(differing)
        if new_items or new_aliases:
            with transaction.atomic():
                insert_many("benchmarks_item", COLUMNS, new_items)
                insert_many("benchmarks_alias", ("dataset_id", "batch", "name", "key"), new_aliases)

    def _look_up(self, table: str, columns: str, by: str, values: Iterable[str], also: str = "") -> list[tuple]:
        wanted = list({value for value in values if value})
        if not wanted:
            return []
        sql = f"SELECT {columns} FROM benchmarks_{table} WHERE dataset_id = %s AND {by} IN ({marks(wanted)}) {also}"
        return query(sql, [self.dataset_id, *wanted])

    def _stored(self, rows: Sequence[ItemRow]) -> dict[tuple[str, str], StoredItem]:
        """By the rows' own keys and asks."""
        columns = f"key, ask, {', '.join(StoredItem._fields)}"
        keys = {row.key for row in rows}
        stored = {(key, ask): StoredItem(*rest) for key, ask, *rest in self._look_up("item", columns, "key", keys)}
        mirrored = {self.links.mirror_key(row.key): row.key for row in rows if (row.key, row.ask) not in stored}
        for key, ask, *rest in self._look_up("item", columns, "key", mirrored):
            stored.setdefault((mirrored[key], ask), StoredItem(*rest))
        return stored

    def _may_differ(self, row: ItemRow, stored: StoredItem) -> bool:
        """Of several rows for one item, the first gives its tags."""
        digest = row.digest()
        first_digest = stored.digest if stored.batch == self.batch else self.digests_seen.get(stored.id)
        if first_digest and digest != first_digest:
            raise UserError(f"{row.place}: {row.key} comes twice in this import, with different content.")
        if first_digest or stored.role == Role.WITHDRAWN:
            return False

        self.digests_seen[stored.id] = digest
        self.identities_seen.add(stored.identity)
        if stored.role == Role.RETIRED:
            self.summary.remark("items that were retired, and stay so", row.key)
        stored_tags = decode(stored.tags) if row.tags else {}
        has_other_tags = any(stored_tags.get(name, "") != value for name, value in row.tags.items())
        if digest != stored.digest or has_other_tags or row.cluster not in ("", stored.cluster):
            return True
        self._count_as_stored(row)
        return False

    def _note_changes(self, differing: dict[int, ItemRow]) -> None:
        for stored in items.with_ids(differing):
            change = ItemChange(stored, corrected_by(stored, differing[stored.id]))
            if not change.earlier_fields():
                self._count_as_stored(stored)
                continue
            self.changes[stored.id] = change
            if change.after.identity != stored.identity:
                self._new_identities[change.after.identity] = stored.key

    def _count_as_stored(self, row: ItemRow) -> None:
        if not row.ask:
            self.summary.remark("items already stored")

    def _columns(self, row: ItemRow, digest: str) -> tuple[Any, ...]:
        tags = {name: value for name, value in row.tags.items() if value}
        about = [self.sources.id_of_subject(name) for name in self.links.sources_in(row)]
        first_source, second_source, *_ = [*about, None, None]
        return (
            row.key,
            to_json(row.content),
            to_json(row.solution),
            row.ask,
            to_json(tags),
            str(row.role),
            row.parent,
            row.cluster,
            row.family,
            row.bundle,
            row.identity,
            digest,
            self.dataset_id,
            self.batch,
            first_source,
            second_source,
        )
