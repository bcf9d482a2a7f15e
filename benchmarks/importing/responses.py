"""The plain responses table. A prompt is an item, and a model's response is its answer to it."""

from collections.abc import Iterator

from benchmarks import items
from benchmarks.importing.documents import Document, Table
from benchmarks.rows import AnswerRow, ItemRow, Remark, Role, Row, digest

COLUMNS = ("prompt", "model", "response")


def prompt_item(text: str, tags: dict[str, str] | None = None) -> ItemRow:
    return ItemRow(f"p-{digest(text)[:12]}", {"text": text}, tags=tags or {}, role=Role.SUBJECT)


def stored_prompts(dataset_id: int) -> Iterator[ItemRow]:
    subjects = items.every(dataset_id, "role = 'subject' AND parent = '' AND ask = ''")
    return (item for item in subjects if item.content.keys() == {"text"})


def read_responses(document: Document) -> Iterator[Row] | None:
    """Also prompts alone, for a model to respond to."""
    if table := document.table(*COLUMNS):
        return None if {"claim", "claims", "sentence"} & set(table.columns) else _rows(table)
    table = document.table("prompt")
    return _rows(table) if table and set(table.columns) <= {"prompt", "id", "category", "topic", ""} else None


def _rows(table: Table) -> Iterator[Row]:
    seen = set()
    for record in table:
        prompt = prompt_item(record.name("prompt"), record.tags([*COLUMNS, "sample", "id"]))
        if prompt.key not in seen:
            seen.add(prompt.key)
            yield prompt
        if "model" in table.columns:
            if not (text := record.text("response")):
                yield Remark("empty responses", record.name("model"))
            yield AnswerRow(prompt.key, text, record.name("model"), respondent=record.text("sample"))
