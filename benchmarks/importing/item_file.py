"""Items exactly as they are stored, one JSON object each. For moving a dataset, and for practice and check items."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import msgspec

from benchmarks.errors import UserError
from benchmarks.importing.documents import Document, Table
from benchmarks.importing.records import Record
from benchmarks.items import COLUMNS
from benchmarks.rows import ItemRow, Role

if TYPE_CHECKING:
    from benchmarks.kind import Kind


def read_items(document: Document, kind: "Kind") -> Iterator[ItemRow] | None:
    table = document.table("kind", "key", "content")
    return _rows(table, kind) if table and next(iter(table), Record()).get("kind") == kind.name else None


def _rows(table: Table, kind: "Kind") -> Iterator[ItemRow]:
    for record in table:
        if record["kind"] != kind.name:
            raise UserError("the file holds items of more than one kind")
        blank = ItemRow("", {})
        item = msgspec.convert([record.get(column, getattr(blank, column)) for column in COLUMNS], ItemRow)
        item.role = Role(item.role)
        kind.check(item)
        yield item
