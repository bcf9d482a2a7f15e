"""Items exactly as they are stored, one JSON object each. For moving a dataset, and for practice and check items."""

from collections.abc import Iterator

import msgspec

from benchmarks.errors import UserError
from benchmarks.files.documents import Document, Table
from benchmarks.files.records import Record
from benchmarks.files.shapes import checked
from benchmarks.questions.types import Question
from benchmarks.store.design import Design
from benchmarks.store.items import COLUMNS
from benchmarks.store.kind_rules import KindRules
from benchmarks.store.rows import Credit, ItemRow, OwnQuestion, Role, Row, SourceDesign

FIELD_TYPES = {field.name: field.type for field in msgspec.structs.fields(ItemRow)} | {"role": Role}


def read_items(document: Document, kind: KindRules) -> Iterator[Row] | None:
    table = document.table("kind", "key", "content")
    if not table:
        return None
    first = next(iter(table), Record())
    return _rows(table, kind) if first.text("kind") in _names_of(kind) else None


def _names_of(kind: KindRules) -> set[str]:
    return {kind.name, *(part.name for part in kind.parts)}


def _rows(table: Table, kind: KindRules) -> Iterator[Row]:
    for record in table:
        if record.name("kind") not in _names_of(kind):
            raise UserError("the file holds items of more than one kind")
        if "credit" in record:
            yield Credit(record.text("credit"), record.text("licence"))
        if "designs" in record:
            for source, design in record.nested("designs", dict[str, Design]).items():
                yield SourceDesign(source, design)
        if "questions" in record:
            for ask, question in record.nested("questions", dict[str, Question]).items():
                yield OwnQuestion(ask, msgspec.to_builtins(question))
        item = ItemRow("", {})
        for column in COLUMNS:
            if column in record:
                setattr(item, column, checked(record[column], FIELD_TYPES[column], f"`{column}`"))
        kind.check(item)
        yield item
