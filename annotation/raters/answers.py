"""From a rater's form to a stored answer."""

from django.http import QueryDict

from annotation.raters.rater import Conduct, Rater
from annotation.studies.page import Incomplete, Showing, number_field, text_field
from benchmarks.store.db import execute
from benchmarks.store.rows import MISSING, Role, Status, digest
from benchmarks.store.writing.single import Given, Occasion, add_answer

GRACE_SECONDS = 2
MOST_COUNTED_CHARACTERS = 10**7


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


def read(rater: Rater, showing: Showing, form: QueryDict) -> Given:
    page = rater.rules.page
    protocol = rater.rules.protocol
    item = rater.item(showing.item)
    attempt = Given(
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


def store(rater: Rater, showing: Showing, attempt: Given) -> None:
    occasion = Occasion(
        item_id=showing.item,
        source_id=rater.rules.source_id,
        respondent_id=rater.respondent_id,
        time=rater.now,
        showing=showing.id,
        attempt=showing.attempt,
        protocol_version=rater.rules.version,
        confidence_before=showing.confidence_before,
    )
    add_answer(occasion, attempt)


def close(rater: Rater, showing: Showing, status: str) -> None:
    execute(
        "UPDATE annotation_assignment SET ended = %s, ending = %s WHERE id = %s", [rater.now, str(status), showing.id]
    )


def note_conduct(conduct: Conduct, attempt: Given, form: QueryDict) -> None:
    """By the button that was pressed, so that always voting for the left shows too."""
    press = digest(attempt.status, form.get("answer"))
    conduct.run = conduct.run + 1 if press == conduct.last_press else 1
    conduct.last_press = press
    conduct.longest_run = max(conduct.longest_run, conduct.run)
    conduct.pasted += attempt.detail.get("pasted", 0)
    conduct.untyped += attempt.detail.get("untyped", 0)
