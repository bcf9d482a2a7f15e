"""The plain responses table."""

from collections.abc import Iterator

from benchmarks.files.documents import Document, Table
from benchmarks.store.prompts import prompt_item
from benchmarks.store.rows import AnswerRow, Remark, Row

COLUMNS = ("prompt", "model", "response")
CLAIM_COLUMNS = {"claim", "claims", "sentence"}
PROMPT_COLUMNS = {"prompt", "id", "category", "topic", ""}


def read_responses(document: Document) -> Iterator[Row] | None:
    """Also prompts alone, for a model to respond to."""
    table = document.table(*COLUMNS)
    if table:
        return _rows(table) if CLAIM_COLUMNS.isdisjoint(table.columns) else None
    table = document.table("prompt")
    return _rows(table) if table and PROMPT_COLUMNS.issuperset(table.columns) else None


def _rows(table: Table) -> Iterator[Row]:
    seen = set()
    for record in table:
        prompt = prompt_item(record.name("prompt"), record.tags([*COLUMNS, "sample", "id"]))
        if prompt.key not in seen:
            seen.add(prompt.key)
            yield prompt
        if "model" in table.columns:
            text = record.text("response")
            if not text:
                yield Remark("empty responses", record.name("model"))
            yield AnswerRow(prompt.key, text, record.name("model"), respondent=record.text("sample"))
