"""The plain answers table, which serves every kind and is also what `export` writes."""

from collections.abc import Iterator
from typing import Any

from benchmarks import limits
from benchmarks.errors import UserError, quoted
from benchmarks.files.documents import DELIMITED, Document, Table
from benchmarks.files.records import Record, parse_cell, slug
from benchmarks.store.kind_rules import KindRules
from benchmarks.store.rows import AnswerRow, Role, Status, Who

WHO_COLUMNS = tuple(who.value for who in Who)
USUAL_COLUMNS = frozenset(["item", "test", "answer", "correct", "model", "people", "rater", "sample"])
STATUSES: dict[str, str] = {
    **{status.value: status.value for status in Status},
    "": "",
    "ok": "",
    "error": "failed",
    "timeout": "timed_out",
    "truncated": "cut_off",
    "refusal": "refused",
}


def read_answers(document: Document, kind: KindRules) -> Iterator[AnswerRow] | None:
    table = document.table("item", "answer|correct")
    is_an_audit_sheet = table and {"audit", "reply"} <= set(table.columns) and "stored_correct" not in table.columns
    return _rows(table, kind) if table and not is_an_audit_sheet else None


def _rows(table: Table, kind: KindRules) -> Iterator[AnswerRow]:
    is_export = "stored_correct" in table.columns  # whose `correct` is our own grade, to be worked out again
    for record in table:
        if is_export and table.document.suffix in DELIMITED:  # take off the guard against formulas
            record = Record({column: cell.removeprefix("'") for column, cell in record.items()})
        verdict = record.verdict("stored_correct" if is_export else "correct")
        reply = record.get("answer")
        if not isinstance(reply, list | dict):
            reply = record.text("answer") or (None if verdict is not None else "")
        row = AnswerRow(kind.key_of(record), reply, *source_of(record), verdict=verdict, cuttable=False)
        row.respondent = record.text("rater") or record.text("sample")
        if not USUAL_COLUMNS.issuperset(record):
            _read_further_columns(record, row)
        if is_export:
            _read_export_columns(record, row)
        yield row


def _read_further_columns(record: Record, row: AnswerRow) -> None:
    status = STATUSES.get(slug(record.optional("status")))
    if status is None:
        raise UserError(f"`status` is {quoted(record['status'])}; use one of {', '.join(Status)}")
    attempt = record.integer("attempt", 0, 1, limits.ATTEMPTS)
    row.ask = slug(record.optional("ask"))
    row.status = status
    row.attempt = attempt or 1
    row.cuttable = bool(attempt)
    row.budget = record.integer("budget", 0, 1, limits.ATTEMPTS)
    row.included = record.flag("included")
    row.confidence = record.number("confidence", 0, 1)
    row.confidence_before = record.number("confidence_before", 0, 1)
    row.seconds = record.number("seconds")
    row.explanation = record.text("explanation")
    row.protocol_version = record.integer("protocol_version", 0, 0, 10**6) or None
    row.raw = record.text("raw")
    row.detail = _object(record, "detail")


def _read_export_columns(record: Record, row: AnswerRow) -> None:
    row.is_exported = True
    row.is_withdrawn = record.optional("role") == Role.WITHDRAWN
    row.ruling = record.verdict("correct") if record.optional("overruled") else None
    row.former = _object(record, "former") or None
    row.audit = record.optional("audit") or None
    row.audit_chance = record.number("audit_chance", 0, 1)


def _object(record: Record, column: str) -> dict[str, Any]:
    cell = record.get(column)
    if isinstance(cell, dict):
        return cell
    return dict(parse_cell(record.text(column))) if record.optional(column) else {}


def source_of(record: Record) -> tuple[str, str]:
    named = [(name, who) for who in WHO_COLUMNS if who in record and (name := record.optional(who))]
    if len(named) > 1:
        raise UserError("this row names both a model and people")
    return named[0] if named else ("", Who.PEOPLE if record.text("rater") else "")
