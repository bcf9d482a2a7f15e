"""Items exactly as they are stored, one JSON object each. For moving a dataset, and for practice and check items."""

from collections.abc import Iterator
from typing import IO, TYPE_CHECKING

import msgspec

from benchmarks.design import Design, design_of
from benchmarks.errors import UserError
from benchmarks.importing.documents import Document, Table
from benchmarks.importing.records import Record
from benchmarks.items import COLUMNS, every
from benchmarks.models import Dataset, Source
from benchmarks.rows import Credit, ItemRow, Role, Row, SourceDesign

if TYPE_CHECKING:
    from benchmarks.kind import Kind


def read_items(document: Document, kind: "Kind") -> Iterator[Row] | None:
    table = document.table("kind", "key", "content")
    return _rows(table, kind) if table and next(iter(table), Record()).get("kind") == kind.name else None


def _rows(table: Table, kind: "Kind") -> Iterator[Row]:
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


def write_items(dataset: Dataset, file: IO[bytes]) -> None:
    designs = {source.name: design_of(source) for source in Source.objects.filter(dataset=dataset)}
    designs = {name: design for name, design in designs.items() if design}
    first = {"credit": dataset.credit, "licence": dataset.licence, "designs": designs}
    for item in every(dataset.id):
        fields = {column: value for column in COLUMNS if (value := getattr(item, column)) or column == "content"}
        file.write(msgspec.json.encode({"kind": dataset.kind_name} | fields | first) + b"\n")
        first = {}
