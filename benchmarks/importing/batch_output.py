"""The output of OpenAI's batch API, for any kind. `custom_id` names the item."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from benchmarks.errors import UserError
from benchmarks.files.documents import Table, reads_table
from benchmarks.files.records import Record
from benchmarks.files.shapes import checked
from benchmarks.llm.completions import read_completion
from benchmarks.llm.failures import TITLES, Failure
from benchmarks.store.rows import AnswerRow, Remark, Status


class Response(Struct):
    status_code: int | None = None
    body: Any = None  # as a call would have got it, which `read_completion` checks


class Body(Struct):
    model: str | None = None


def _response(record: Record) -> Response:
    response = record.nested("response", Response) if record.get("response") else Response()
    if record.get("error") or not response.body:
        response.body = {"error": record.get("error") or "The batch holds no response"}
    return response


def _model(response: Response) -> str:
    if not isinstance(response.body, dict):
        return ""
    return checked(response.body, Body, "`body` of `response`").model or ""


def _first_model(table: Table) -> str:
    for record in table:
        model = _model(_response(record))
        if model:
            return model
    return ""


@reads_table("custom_id", "response")
def read_batch_output(table: Table) -> Iterator[AnswerRow | Remark]:
    usual_model = _first_model(table)  # a failure names none
    for record in table:
        key = record.name("custom_id")
        response = _response(record)
        model = _model(response)
        if model and "choices" not in response.body and not response.body.get("error"):
            raise UserError("this is not the output of a batch of chat completions")
        for number, choice in enumerate(read_completion(response.status_code or 200, response.body), 1):
            row = AnswerRow(key, None, respondent=str(number) if number > 1 else "", likely_source=model or usual_model)
            if isinstance(choice, Failure):
                row.status = Status.FAILED
                row.detail = choice.detail()
                yield Remark(f"failed requests ({TITLES[choice.cause].lower()})", key)
            else:
                row.reply = choice.text
                row.status = choice.status
            yield row
