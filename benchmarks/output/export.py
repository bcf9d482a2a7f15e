"""One row per answer, in the plain answers table's columns. Only the columns named here can leave."""

from collections.abc import Iterator
from datetime import UTC, datetime
from functools import lru_cache
from itertools import chain
from typing import IO, Any

import msgspec

from benchmarks.output.sheets import write_csv, write_workbook
from benchmarks.store.db import one_moment, stream
from benchmarks.store.models import Dataset, Source
from benchmarks.store.rows import Who

FORMATS = ("csv", "jsonl", "xlsx")
COLUMNS = (
    *("ask", *Who, "rater", "attempt", "budget", "answer", "status", "correct", "stored_correct", "included"),
    *(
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
    ),
    *("overruled", "former", "audit", "audit_chance"),
)
SQL = """
    SELECT i.key, i.ask, {rater}, a.attempt, a.value, a.status, a.score, a.verdict, r.included,
           a.confidence, a.confidence_before, a.seconds, a.explanation, a.raw, i.role,
           a.protocol_version, a.created, a.detail, a.overruled, a.former, a.audit, a.audit_chance
    FROM benchmarks_answer a JOIN benchmarks_item i ON i.id = a.item_id
    LEFT JOIN benchmarks_respondent r ON r.id = a.respondent_id
    WHERE a.source_id = %s AND i.dataset_id = %s AND NOT a.superseded
      AND a.batch NOT IN (SELECT id FROM benchmarks_pendingimport)
    ORDER BY a.id
"""


@one_moment()
def export(dataset: Dataset, file_format: str, file: IO[bytes], renamed: bool = False) -> None:
    """With `renamed`, people get new pseudonyms: an imported file may have named them by their platform ids."""
    header = (*dataset.kind.name_columns(""), *map(str, COLUMNS))
    if file_format == "jsonl":
        encoder = msgspec.json.Encoder()
        for row in _rows(dataset, renamed, as_json=True):
            file.write(encoder.encode(dict(zip(header, row, strict=True))) + b"\n")
    elif file_format == "csv":
        write_csv(file, chain([header], _rows(dataset, renamed)))
    else:
        write_workbook(file, [("answers", chain([header], _rows(dataset, renamed)))])


def _rows(dataset: Dataset, renamed: bool, as_json: bool = False) -> Iterator[tuple[Any, ...]]:
    name_columns = dataset.kind.name_columns

    @lru_cache(maxsize=1000)
    def cell(stored: str | None) -> Any:
        if stored is None:
            return None
        value = msgspec.json.decode(stored)
        return value if as_json or isinstance(value, str) else msgspec.json.encode(value, order="sorted").decode()

    for source in Source.objects.filter(dataset=dataset):
        names = [source.name if source.who == who else None for who in Who]
        for rows in stream(
            SQL.format(rater="'rater-' || r.id" if renamed and source.who != Who.MODEL else "r.name"),
            [source.id, dataset.id],
        ):
            for key, ask, rater, attempt, value, status, score, verdict, included, *rest in rows:
                *rest, created, detail, overruled, former, audit, audit_chance = rest
                yield (
                    *name_columns(key).values(),
                    *(ask, *names, rater, attempt if source.cuttable else None, source.attempts, cell(value), status),
                    *(score, verdict, included is None or bool(included), *rest),
                    created and datetime.fromtimestamp(created, UTC).isoformat(timespec="seconds"),
                    cell(detail),
                    dataset.kind_name,
                    *(overruled, cell(former), audit, audit_chance),
                )
