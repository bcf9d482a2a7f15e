"""The output of OpenAI's batch API, for any kind. `custom_id` names the item."""

from collections.abc import Iterator
from typing import Any

from benchmarks.errors import UserError
from benchmarks.files.documents import Table, reads_table
from benchmarks.files.records import Record
from benchmarks.llm.completions import read_completion
from benchmarks.llm.failures import TITLES, Failure
from benchmarks.store.rows import AnswerRow, Remark, Status


def _response(record: Record) -> tuple[int, Any]:
    """The status and body that a call would have got."""
    response = record["response"] or {}
    status = response.get("status_code") or 200
    if record.get("error") or not response.get("body"):
        return status, {"error": record.get("error") or "The batch holds no response"}
    return status, response["body"]


def _model(record: Record) -> str:
    body = _response(record)[1]
    return body.get("model", "") if isinstance(body, dict) else ""


@reads_table("custom_id", "response")
def read_batch_output(table: Table) -> Iterator[AnswerRow | Remark]:
    usual_model = next(filter(None, map(_model, table)), "")  # a failure names none
    for record in table:
        key, model = record.name("custom_id"), _model(record) or usual_model
        status, body = _response(record)
        if _model(record) and "choices" not in body and not body.get("error"):
            raise UserError("this is not the output of a batch of chat completions")
        for index, choice in enumerate(read_completion(status, body)):
            row = AnswerRow(key, None, respondent=str(index + 1) if index else "", likely_source=model)
            if isinstance(choice, Failure):
                row.status, row.detail = Status.FAILED, choice.detail()
                yield Remark(f"failed requests ({TITLES[choice.cause].lower()})", key)
            else:
                row.reply, row.status = choice.text, choice.status
            yield row
