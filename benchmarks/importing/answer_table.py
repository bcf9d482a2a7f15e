"""The plain answers table, which serves every kind and is also what `export` writes."""

from collections.abc import Iterator
from typing import Any

from benchmarks import limits
from benchmarks.errors import UserError, quoted
from benchmarks.files.documents import DELIMITED, Document, Table
from benchmarks.files.records import Record, slug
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
    if not table:
        return None
    is_an_audit_sheet = table.has("audit") and table.has("reply") and not table.has("stored_correct")
    return None if is_an_audit_sheet else _rows(table, kind)


def _rows(table: Table, kind: KindRules) -> Iterator[AnswerRow]:
    is_export = "stored_correct" in table.columns  # whose `correct` is our own grade, to be worked out again
    guards_formulas = is_export and table.document.suffix in DELIMITED
    verdict_column = "stored_correct" if is_export else "correct"
    for record in table:
        if guards_formulas:
            record = Record({column: cell.removeprefix("'") for column, cell in record.items()})
        verdict = record.verdict(verdict_column)
        reply = record.get("answer")
        if not isinstance(reply, list | dict):
            reply = record.text("answer")
            if not reply and verdict is not None:  # only the verdict was kept
                reply = None
        key = kind.key_of(record)
        source, who = source_of(record)
        row = AnswerRow(key, reply, source, who, verdict=verdict, cuttable=False)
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
    row.was_removed = "removed" in record
    row.referred_to = _object(record, "referred_to")
    row.exported_score = record.verdict("correct") if row.was_removed else None
    row.is_withdrawn = record.optional("role") == Role.WITHDRAWN
    row.ruling = record.verdict("correct") if record.optional("overruled") else None
    row.former = _object(record, "former") or None
    row.audit = record.optional("audit") or None
    row.audit_chance = record.number("audit_chance", 0, 1)


def _object(record: Record, column: str) -> dict[str, Any]:
    cell = record.get(column)
    if isinstance(cell, dict):
        return cell
    if record.optional(column) in ("", "[]"):  # R writes an empty object as a list
        return {}
    return record.nested(column, dict[str, Any])


def source_of(record: Record) -> tuple[str, str]:
    """The name of the model or the people who answered, and which of those it is. Either may be empty."""
    source = None
    for who in WHO_COLUMNS:
        name = record.optional(who) if who in record else ""
        if not name:
            continue
        if source:
            raise UserError("this row names both a model and people")
        source = (name, who)
    if source:
        return source
    return "", Who.PEOPLE if record.text("rater") else ""
