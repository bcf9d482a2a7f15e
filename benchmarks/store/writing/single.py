"""An answer that a person gives here. It is written at once, inside their own transaction, so it needs no batch."""

from typing import Any

from msgspec import Struct

from benchmarks.store.db import execute, to_json
from benchmarks.store.rows import Status

INSERT = """
    INSERT INTO benchmarks_answer (
        item_id, source_id, respondent_id, created, showing, attempt, protocol_version, status, value, score,
        overruled, raw, seconds, explanation, confidence, confidence_before, detail
    ) VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s)
"""


class Given(Struct, gc=False):
    """What was said, and its grade."""

    status: str = Status.ANSWERED
    value: Any = None
    score: float | None = None
    overruled: str | None = None
    raw: str = ""
    seconds: float | None = None
    explanation: str = ""
    confidence: float | None = None
    detail: dict[str, Any] = {}


class Occasion(Struct, gc=False):
    """Who answered what, and when."""

    item_id: int
    source_id: int
    respondent_id: int
    time: float
    showing: int | None = None
    attempt: int = 1
    protocol_version: int | None = None
    confidence_before: float | None = None


def add_answer(occasion: Occasion, given: Given) -> None:
    execute(
        INSERT,
        [
            occasion.item_id,
            occasion.source_id,
            occasion.respondent_id,
            occasion.time,
            occasion.showing,
            occasion.attempt,
            occasion.protocol_version,
            str(given.status),
            None if given.value is None else to_json(given.value),
            given.score,
            given.overruled,
            given.raw,
            given.seconds,
            given.explanation,
            given.confidence,
            occasion.confidence_before,
            to_json(given.detail) if given.detail else None,
        ],
    )


def supersede(showing: int) -> None:
    execute("UPDATE benchmarks_answer SET superseded = TRUE WHERE showing = %s AND NOT superseded", [showing])
