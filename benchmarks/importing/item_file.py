"""Items exactly as they are stored, one JSON object each. For moving a dataset, and for practice and check items."""

from collections.abc import Iterator

import msgspec

from benchmarks.errors import UserError
from benchmarks.files.documents import Document, Table
from benchmarks.files.records import Record
from benchmarks.store.design import Design
from benchmarks.store.items import COLUMNS
from benchmarks.store.kind_rules import KindRules
from benchmarks.store.rows import Credit, ItemRow, Role, Row, SourceDesign


def read_items(document: Document, kind: KindRules) -> Iterator[Row] | None:
    table = document.table("kind", "key", "content")
    return _rows(table, kind) if table and next(iter(table), Record()).get("kind") == kind.name else None


def _rows(table: Table, kind: KindRules) -> Iterator[Row]:
    for record in table:
        if record["kind"] != kind.name:
            raise UserError("the file holds items of more than one kind")
        if "credit" in record:
            yield Credit(record.text("credit"), record.text("licence"))
        for source, design in msgspec.convert(record.get("designs", {}), dict[str, Design]).items():
            yield SourceDesign(source, design)
        blank = ItemRow("", {})
        item = msgspec.convert([record.get(column, getattr(blank, column)) for column in COLUMNS], ItemRow)
        item.role = Role(item.role)
        kind.check(item)
        yield item
