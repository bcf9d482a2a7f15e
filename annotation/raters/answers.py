"""From a rater's form to a stored answer."""

from typing import Any

from django.http import QueryDict
from msgspec import Struct

from annotation.raters.rater import Conduct, Rater
from annotation.studies.page import Incomplete, Showing, number_field, text_field
from benchmarks.store.db import execute, to_json
from benchmarks.store.rows import MISSING, Role, Status, digest

GRACE_SECONDS = 2
MOST_COUNTED_CHARACTERS = 10**7


class Attempt(Struct):
    status: str
    value: Any = None
    score: float | None = None
    overruled: str | None = None
    raw: str = ""
    seconds: float | None = None
    explanation: str = ""
    confidence: float | None = None
    detail: dict[str, Any] = {}


def _seconds(rater: Rater, showing: Showing, form: QueryDict) -> float:
    """The browser's monotonic clock leaves out the network and any absence, but is believed only up to our own."""
    elapsed = max(rater.now - showing.shown, 0)
    seconds = number_field(form, "seconds", elapsed + 1)
    return round(elapsed if seconds is None else seconds, 2)


def time_limit(rater: Rater, showing: Showing) -> int:
    return 0 if showing.role == Role.PRACTICE else rater.rules.protocol.time_limit


def is_late(rater: Rater, showing: Showing, form: QueryDict) -> bool:
    limit = time_limit(rater, showing)
    if not limit:
        return False
    return form.get("status") == Status.TIMED_OUT or _seconds(rater, showing, form) > limit + GRACE_SECONDS


def read(rater: Rater, showing: Showing, form: QueryDict) -> Attempt:
    page = rater.rules.page
    protocol = rater.rules.protocol
    item = rater.item(showing.item)
    attempt = Attempt(
        str(form.get("status") or Status.ANSWERED),
        seconds=_seconds(rater, showing, form),
        explanation=text_field(form, "explanation"),
        confidence=number_field(form, "confidence", 1),
        detail=page.detail(form, showing, protocol),
    )
    attempt.detail |= _circumstances(showing, form)
    if is_late(rater, showing, form):
        attempt.status = Status.TIMED_OUT
        attempt.score = 0.0
        attempt.confidence = None
    elif attempt.status == Status.ANSWERED:
        reply = page.read(item, form, showing, protocol)
        graded = page.kind.grade(item, reply)
        if graded.status != Status.ANSWERED:
            raise Incomplete(f"Please answer with {page.kind.answers_to(item)}.")
        attempt.value = graded.value
        attempt.score = graded.score
        attempt.overruled = graded.overruled
        if isinstance(reply, str) and reply != graded.value:
            attempt.raw = reply
    elif not _is_way_out(rater, attempt.status):
        raise Incomplete("Please give an answer.")
    elif attempt.status not in MISSING and item.solution:
        attempt.score = 0.0
    return attempt


def _is_way_out(rater: Rater, status: str) -> bool:
    return status in rater.rules.page.ways_out or (status == Status.SKIPPED and rater.can_skip)


def _circumstances(showing: Showing, form: QueryDict) -> dict[str, int | list[int] | list[float]]:
    """What every kind keeps with an answer, where there is anything to keep."""
    circumstances: dict[str, int | list[int] | list[float]] = {
        "pasted": int(number_field(form, "pasted", MOST_COUNTED_CHARACTERS) or 0),
        "untyped": int(number_field(form, "untyped", MOST_COUNTED_CHARACTERS) or 0),
        "reloads": showing.reloads,
        "order": showing.order,
    }
    return {name: value for name, value in circumstances.items() if value}


def store(rater: Rater, showing: Showing, attempt: Attempt) -> None:
    execute(
        "INSERT INTO benchmarks_answer (item_id, source_id, respondent_id, showing, attempt, status, value, score, "
        "raw, seconds, explanation, confidence, confidence_before, detail, created, protocol_version, overruled) "
        "VALUES (%s,%s,%s,%s,%s,%s,%s,%s,%s,%s,%s,%s,%s,%s,%s,%s,%s)",
        [
            *(showing.item, rater.rules.source_id, rater.respondent_id, showing.id, showing.attempt),
            *(str(attempt.status), None if attempt.value is None else to_json(attempt.value), attempt.score),
            *(attempt.raw, attempt.seconds, attempt.explanation, attempt.confidence, showing.confidence_before),
            *(to_json(attempt.detail) if attempt.detail else None, rater.now, rater.rules.version),
            attempt.overruled,
        ],
    )


def supersede(showing: Showing) -> None:
    execute("UPDATE benchmarks_answer SET superseded = TRUE WHERE showing = %s AND NOT superseded", [showing.id])


def close(rater: Rater, showing: Showing, status: str) -> None:
    execute(
        "UPDATE annotation_assignment SET ended = %s, ending = %s WHERE id = %s", [rater.now, str(status), showing.id]
    )


def note_conduct(conduct: Conduct, attempt: Attempt, form: QueryDict) -> None:
    """By the button that was pressed, so that always voting for the left shows too."""
    press = digest(attempt.status, form.get("answer"))
    conduct.run = conduct.run + 1 if press == conduct.last_press else 1
    conduct.last_press = press
    conduct.longest_run = max(conduct.longest_run, conduct.run)
    conduct.pasted += attempt.detail.get("pasted", 0)
    conduct.untyped += attempt.detail.get("untyped", 0)
