"""The plain responses table. A prompt is an item, and a model's response is its answer to it."""

from collections.abc import Iterator

from benchmarks.importing.documents import Document, Table
from benchmarks.rows import AnswerRow, ItemRow, Role, Row, digest

COLUMNS = ("prompt", "model", "response")


def prompt_item(text: str, tags: dict[str, str] | None = None) -> ItemRow:
    return ItemRow(f"p-{digest(text)[:12]}", {"text": text}, tags=tags or {}, role=Role.SUBJECT)


def read_responses(document: Document) -> Iterator[Row] | None:
    table = document.table(*COLUMNS)
    return _rows(table) if table and not {"claim", "claims", "sentence"} & set(table.columns) else None


def _rows(table: Table) -> Iterator[Row]:
    seen = set()
    for record in table:
        prompt = prompt_item(record.name("prompt"), record.tags([*COLUMNS, "sample", "id"]))
        if prompt.key not in seen:
            seen.add(prompt.key)
            yield prompt
        yield AnswerRow(prompt.key, record.text("response"), record.name("model"), respondent=record.text("sample"))
