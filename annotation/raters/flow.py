"""What each of a rater's forms does, from consent to the completion code."""

import random
from collections.abc import Callable

from django.http import QueryDict
from msgspec.structs import replace

from annotation.raters import answers, assignment, exclusion
from annotation.raters.rater import Ending, Rater, Stage
from annotation.raters.sequence import (
    NEXT_ONE,
    catch_up_with_corrections,
    end,
    next_practice,
    next_task,
    plan_checks,
)
from annotation.studies.models import Participant, Study
from annotation.studies.page import Incomplete, Showing, text_field
from benchmarks.errors import counted
from benchmarks.store.models import Answer
from benchmarks.store.rows import Role, Status, digest
from benchmarks.store.writing.single import Given, supersede

QUESTION_TRIES = 3
FLAGS_THAT_RETIRE = 2
ATTENTION_WORDS = ("Apple", "River", "Window", "Candle", "Mountain")


class Stale(Exception):
    """The form is from an earlier step: another tab has moved on, or the back button was used."""


def submit(rater: Rater, form: QueryDict) -> None:
    """Raises `Incomplete` or `Stale` before changing anything."""
    progress = rater.progress
    sent = digest([pair for pair in form.lists() if pair[0] != "seconds"])
    if catch_up_with_corrections(rater):  # whatever the form says, it is no answer to the item that comes next
        progress.last_form = sent
        return
    if form.get("step") != rater.step or rater.stage == Stage.END:
        if sent == progress.last_form:
            return
        raise Stale
    progress.notice = None
    STEPS[rater.stage](rater, form)
    progress.step += 1
    progress.last_form = sent
    catch_up_with_corrections(rater)  # going back, or returning from there, may lead to one


def _consent(rater: Rater, form: QueryDict) -> None:
    if form.get("consent") == "no":
        end(rater, Ending.NO_CONSENT)
        return
    is_admitted = rater.study_state == Study.State.OPEN or rater.is_preview
    # Holding the first item from now on means that nobody reads the instructions for nothing.
    if not is_admitted or not assignment.lease(rater):
        rater.ending = Ending.FULL
        return
    rater.stage = Stage.INSTRUCTIONS
    rater.ending = ""
    rater.progress.consented = rater.now
    rater.progress.checks = plan_checks(rater)


def _instructions(rater: Rater, form: QueryDict) -> None:
    next_practice(rater)


def _practice(rater: Rater, form: QueryDict) -> None:
    """A practice item stays until it is solved, unless it has been retired: its key may be wrong."""
    showing = _showing(rater)
    if form.get("status"):
        raise Incomplete("Please answer this practice item to go on.")
    if rater.rules.page.prelude(form, showing, rater.rules.protocol):
        return
    why = rater.item(showing.item).solution.get("why", "")
    attempt = _attempt(rater, showing, form)
    if attempt.score != 0:
        rater.progress.notice = ("good", f"Your practice answer was right. {why}")
    elif rater.is_in_use(showing.item):
        rater.progress.notice = ("bad", f"Not quite. {why} Please try again.")
        return
    answers.close(rater, showing, attempt.status)
    rater.progress.practised += 1
    next_practice(rater)


def _questions(rater: Rater, form: QueryDict) -> None:
    wrong = []
    for number, question in enumerate(rater.rules.page.questions(rater.rules.protocol), 1):
        choice = form.get(f"question-{number}")
        if not choice:
            raise Incomplete("Please answer every question.")
        if choice != str(question.right):
            wrong.append(str(number))
    rater.progress.question_tries += 1
    tries_left = QUESTION_TRIES - rater.progress.question_tries
    if not wrong:
        next_task(rater)
    elif tries_left:
        rater.progress.notice = (
            "bad",
            f"Please look at the instructions again: your answer to question {' and '.join(wrong)} was wrong. "
            f"You can try {counted(tries_left, 'more time')}.",
        )
    else:
        end(rater, Ending.NOT_UNDERSTOOD)


def _task(rater: Rater, form: QueryDict) -> None:
    rules = rater.rules
    progress = rater.progress
    showing = _showing(rater)
    if progress.correcting or "back" in form:
        _correct(rater, form)
        return
    is_answering = not form.get("status") and not answers.is_late(rater, showing, form)
    if is_answering and rules.page.prelude(form, showing, rules.protocol):
        return

    is_first = showing.attempt == 1
    attempt = _attempt(rater, showing, form)
    answers.note_conduct(progress.conduct, attempt, form)
    is_skip = _leaves_open(rater, showing, attempt)
    if is_first and showing.role == Role.SCORED:
        if is_skip:
            assignment.reopen(rater, showing)
        else:
            assignment.fill(rater, showing)

    if rules.page.gives_feedback and attempt.status == Status.ANSWERED:
        attempts_left = rules.protocol.budget - showing.attempt + 1
        if attempt.score == 0 and attempts_left:
            progress.notice = ("bad", f"That is not right. You have {counted(attempts_left, 'attempt')} left.")
            return
        if attempt.score:
            progress.notice = ("good", "Your last answer was right." + NEXT_ONE)
        else:
            progress.notice = ("bad", "Your last answer was not right, and that was its final attempt." + NEXT_ONE)
    if attempt.status == Status.TIMED_OUT:
        progress.notice = ("", "Time ran out on the last one." + NEXT_ONE)

    _count_as_done(rater, showing, attempt)
    is_final = rules.page.gives_feedback or rules.protocol.time_limit or is_skip
    progress.previous = None if is_final else showing
    next_task(rater)


def _count_as_done(rater: Rater, showing: Showing, attempt: Given) -> None:
    progress = rater.progress
    answers.close(rater, showing, attempt.status)
    progress.done += 1
    progress.conduct.seconds += attempt.seconds or 0
    if showing.role == Role.SCORED:
        progress.rated += 1
    _note_check(rater, showing, attempt)


def _leaves_open(rater: Rater, showing: Showing, attempt: Given) -> bool:
    """One person's flag does not use up a slot, or flagging everything would fill the study."""
    if attempt.status != Status.FLAGGED:
        return attempt.status == Status.SKIPPED
    # The source is picked out here, so that the database goes by the item's index.
    flags = Answer.objects.current().filter(item_id=showing.item, status=Status.FLAGGED)
    sources = list(flags.values_list("source_id", flat=True))
    return sources.count(rater.rules.source_id) < FLAGS_THAT_RETIRE


def _correct(rater: Rater, form: QueryDict) -> None:
    progress = rater.progress
    if not progress.previous:
        raise Incomplete("There is no earlier answer that can be changed.")
    if "back" not in form:
        showing = replace(progress.previous, attempt=1, tried=[], replaces_answer=True)
        attempt = _attempt(rater, showing, form)
        answers.close(rater, showing, attempt.status)
        _note_check(rater, showing, attempt)
        progress.previous = showing
        progress.notice = ("", "Your previous answer has been changed.")
        if _leaves_open(rater, showing, attempt):
            assignment.reopen(rater, showing)
            progress.previous = None
    progress.correcting = not progress.correcting


def _note_check(rater: Rater, showing: Showing, attempt: Given) -> None:
    """Nobody fails a check that has been retired: its key may be wrong."""
    progress = rater.progress
    progress.failed_checks = [failed for failed in progress.failed_checks if failed != showing.id]
    if showing.role != Role.CHECK or not rater.is_in_use(showing.item):
        return
    if attempt.score == 0 or attempt.status == Status.FLAGGED:
        progress.failed_checks.append(showing.id)
        failures = len(progress.failed_checks)
        if rater.included and failures == rater.rules.protocol.exclude_after_failed_checks:
            exclusion.exclude(rater, f"failed {counted(failures, 'check')}")


def _showing(rater: Rater) -> Showing:
    assert rater.progress.showing
    return rater.progress.showing


def _attempt(rater: Rater, showing: Showing, form: QueryDict) -> Given:
    attempt = answers.read(rater, showing, form)
    value_digest = digest(attempt.value)
    if attempt.value is not None and value_digest in showing.tried:
        raise Incomplete("You have already tried exactly this answer, so it did not count as an attempt.")
    if showing.replaces_answer:
        supersede(showing.id)
    answers.store(rater, showing, attempt)
    showing.replaces_answer = False
    showing.attempt += 1
    showing.tried = [*showing.tried[-20:], value_digest]
    showing.last = attempt.value
    showing.explanation = attempt.explanation
    showing.confidence = attempt.confidence
    return attempt


def attention_word(rater: Rater) -> str:
    return random.Random(rater.step).choice(ATTENTION_WORDS)


def _attention(rater: Rater, form: QueryDict) -> None:
    if form.get("answer") not in ATTENTION_WORDS:
        raise Incomplete("Please choose one.")
    if form["answer"] != attention_word(rater):
        rater.progress.conduct.failed_attention += 1
    rater.progress.done += 1
    next_task(rater)


def _survey(rater: Rater, form: QueryDict) -> None:
    protocol = rater.rules.protocol
    demographics = {}
    for name in protocol.demographics:
        text = text_field(form, name)
        if text:
            demographics[name] = text[:200]
    comment = text_field(form, "comment") if protocol.closing_comment else ""
    Participant.objects.filter(id=rater.id).update(demographics=demographics, comment=comment)
    rater.stage = Stage.END


STEPS: dict[str, Callable[[Rater, QueryDict], None]] = {
    Stage.CONSENT: _consent,
    Stage.INSTRUCTIONS: _instructions,
    Stage.PRACTICE: _practice,
    Stage.QUESTIONS: _questions,
    Stage.TASK: _task,
    Stage.ATTENTION: _attention,
    Stage.SURVEY: _survey,
}
