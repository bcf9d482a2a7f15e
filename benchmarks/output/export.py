"""One row per answer, in the plain answers table's columns. Only the columns named here can leave."""

from collections.abc import Iterator, Set
from datetime import UTC, datetime
from functools import lru_cache
from itertools import chain
from typing import IO, Any, NamedTuple

import msgspec

from benchmarks.output.sheets import write_csv, write_workbook
from benchmarks.store.db import one_moment, stream_values
from benchmarks.store.models import Answer, Dataset, Source, pending_batches
from benchmarks.store.rows import Role, Who

FORMATS = ("csv", "jsonl", "xlsx")
COLUMNS = (
    "ask",
    *map(str, Who),
    "rater",
    "attempt",
    "budget",
    "answer",
    "status",
    "correct",
    "stored_correct",
    "included",
    "confidence",
    "confidence_before",
    "seconds",
    "explanation",
    "raw",
    "role",
    "protocol_version",
    "answered_at",
    "detail",
    "kind",
    "overruled",
    "former",
    "audit",
    "audit_chance",
)


class Stored(NamedTuple):
    """Each field is named as its lookup from an answer."""

    id: int
    item__key: str
    item__ask: str
    item__role: str
    respondent_id: int | None
    respondent__name: str | None
    respondent__included: bool | None
    attempt: int
    value: str | None
    status: str
    score: float | None
    verdict: float | None
    confidence: float | None
    confidence_before: float | None
    seconds: float | None
    explanation: str
    raw: str
    protocol_version: int | None
    created: float | None
    detail: str | None
    overruled: str | None
    former: str | None
    audit: str | None
    audit_chance: float | None


@one_moment()
def export(
    dataset: Dataset, file_format: str, file: IO[bytes], renamed: bool = False, only: Set[int] | None = None
) -> None:
    """With `renamed`, people get new pseudonyms: an imported file may have named them by their platform ids.

    The answers to retired items are left out, unless they are among the ids in `only`.
    """
    header = (*dataset.kind.name_columns(""), *COLUMNS)
    rows = _rows(dataset, renamed, only, as_json=file_format == "jsonl")
    if file_format == "jsonl":
        encoder = msgspec.json.Encoder()
        for row in rows:
            file.write(encoder.encode(dict(zip(header, row, strict=True))) + b"\n")
    elif file_format == "csv":
        write_csv(file, chain([header], rows))
    else:
        write_workbook(file, [("answers", chain([header], rows))])


def _stored(source: Source, only: Set[int] | None) -> Iterator[Stored]:
    answers = Answer.objects.current().filter(source=source, item__dataset_id=source.dataset_id)
    answers = answers.exclude(item__batch__in=pending_batches())
    if only is None:
        answers = answers.exclude(item__role=Role.RETIRED)
    for rows in stream_values(answers.order_by("id").values_list(*Stored._fields)):
        if only is not None:
            rows = [row for row in rows if row[0] in only]
        yield from map(Stored._make, rows)


def _rows(dataset: Dataset, renamed: bool, only: Set[int] | None, as_json: bool) -> Iterator[tuple[Any, ...]]:
    name_columns = dataset.kind.name_columns

    @lru_cache(maxsize=1000)
    def cell(stored: str | None) -> Any:
        if stored is None:
            return None
        value = msgspec.json.decode(stored)
        if as_json or isinstance(value, str):
            return value
        return msgspec.json.encode(value, order="sorted").decode()

    for source in Source.objects.filter(dataset=dataset):
        names = [source.name if source.who == who else None for who in Who]
        needs_pseudonyms = renamed and source.who != Who.MODEL
        for answer in _stored(source, only):
            rater = answer.respondent__name
            if rater and needs_pseudonyms:
                rater = f"rater-{answer.respondent_id}"
            answered_at = None
            if answer.created:
                answered_at = datetime.fromtimestamp(answer.created, UTC).isoformat(timespec="seconds")
            yield (
                *name_columns(answer.item__key).values(),
                answer.item__ask,
                *names,
                rater,
                answer.attempt if source.cuttable else None,
                source.attempts,
                cell(answer.value),
                answer.status,
                answer.score,
                answer.verdict,
                answer.respondent__included in (None, True),
                answer.confidence,
                answer.confidence_before,
                answer.seconds,
                answer.explanation,
                answer.raw,
                answer.item__role,
                answer.protocol_version,
                answered_at,
                cell(answer.detail),
                dataset.kind_name,
                answer.overruled,
                cell(answer.former),
                answer.audit,
                answer.audit_chance,
            )
