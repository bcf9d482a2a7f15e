"""The output of OpenAI's batch API, for any kind. `custom_id` names the item."""

from collections.abc import Iterator
from typing import Any

from benchmarks.importing.documents import Table, reads_table
from benchmarks.importing.records import Record
from benchmarks.rows import AnswerRow, Status


def text_and_status(choice: dict[str, Any]) -> tuple[str, str]:
    """Of one choice of a chat completion."""
    message = choice["message"]
    if message.get("refusal") or choice.get("finish_reason") == "content_filter":
        return message.get("refusal") or message.get("content") or "", Status.REFUSED
    return message.get("content") or "", Status.CUT_OFF if choice.get("finish_reason") == "length" else ""


def _body(record: Record) -> dict[str, Any]:
    return (record["response"] or {}).get("body") or {}


@reads_table("custom_id", "response")
def read_batch_output(table: Table) -> Iterator[AnswerRow]:
    model = next((name for record in table if (name := _body(record).get("model"))), "")  # a failure names none
    for record in table:
        key, body = record.name("custom_id"), _body(record)
        if record.get("error") or body.get("error") or not body:
            yield AnswerRow(key, None, status=Status.FAILED, likely_source=model)
            continue
        for index, choice in enumerate(body["choices"]):
            text, status = text_and_status(choice)
            sample = str(index + 1) * bool(index)
            yield AnswerRow(key, text, respondent=sample, status=status, likely_source=body.get("model", model))
