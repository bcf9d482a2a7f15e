"""What each of a rater's forms does, from consent to the completion code."""

import random
from collections.abc import Callable

from django.http import QueryDict
from msgspec.structs import replace

from annotation.raters import answers, assignment, exclusion
from annotation.raters.rater import Ending, Rater, Stage
from annotation.studies.models import Participant, Study
from annotation.studies.page import Incomplete, Showing
from benchmarks.errors import counted
from benchmarks.store.models import Answer
from benchmarks.store.rows import Role, Status, digest

QUESTION_TRIES = 3
FLAGS_THAT_RETIRE = 2
ATTENTION_WORDS = ("Apple", "River", "Window", "Candle", "Mountain")


class Stale(Exception):
    """The form is from an earlier step: another tab has moved on, or the back button was used."""


def submit(rater: Rater, form: QueryDict) -> None:
    """Raises `Incomplete` or `Stale` before changing anything."""
    progress = rater.progress
    sent = digest([pair for pair in form.lists() if pair[0] != "seconds"])
    if form.get("step") != rater.step or rater.stage == Stage.END:
        if sent == progress.last_form:
            return
        raise Stale
    progress.notice = None
    STEPS[rater.stage](rater, form)
    progress.step += 1
    progress.last_form = sent


def _consent(rater: Rater, form: QueryDict) -> None:
    rules, progress = rater.rules, rater.progress
    if form.get("consent") == "no":
        return _end(rater, Ending.NO_CONSENT)
    # Holding the first item from now on means that nobody reads the instructions for nothing.
    if (rater.study_state != Study.State.OPEN and not rater.is_preview) or not assignment.lease(rater):
        rater.ending = Ending.FULL
        return None
    rater.stage, rater.ending, progress.consented = Stage.INSTRUCTIONS, "", rater.now
    checks = [
        *map(random.choice, random.sample(rules.checks, rules.protocol.checks or 0)),
        *[0] * rules.protocol.attention_checks,
    ]
    progress.checks = dict(zip(random.sample(range(rules.quota + len(checks)), len(checks)), checks, strict=True))
    return None


def _next_practice(rater: Rater, form: QueryDict) -> None:
    rules, progress = rater.rules, rater.progress
    progress.showing = None
    if progress.practised < len(rules.practice):
        rater.stage = Stage.PRACTICE
        assignment.show(rater, rules.practice[progress.practised], Role.PRACTICE)
    elif rules.protocol.practice and rules.page.questions(rules.protocol):
        rater.stage = Stage.QUESTIONS
    else:
        _next_task(rater)


def _practice(rater: Rater, form: QueryDict) -> None:
    """A practice item stays until it is solved."""
    showing = _showing(rater)
    if form.get("status"):
        raise Incomplete("Please answer this practice item to go on.")
    if rater.rules.page.prelude(form, showing, rater.rules.protocol):
        return
    why = rater.item(showing.item).solution.get("why", "")
    attempt = _attempt(rater, showing, form)
    if attempt.score == 0:
        rater.progress.notice = ("bad", f"Not quite. {why} Please try again.")
        return
    answers.close(rater, showing, attempt.status)
    rater.progress.notice = ("good", f"Your practice answer was right. {why}")
    rater.progress.practised += 1
    _next_practice(rater, form)


def _questions(rater: Rater, form: QueryDict) -> None:
    questions = rater.rules.page.questions(rater.rules.protocol)
    chosen = [form.get(f"question-{number}") for number in range(1, len(questions) + 1)]
    if not all(chosen):
        raise Incomplete("Please answer every question.")
    wrong = [
        str(n)
        for n, (question, choice) in enumerate(zip(questions, chosen, strict=True), 1)
        if choice != str(question.right)
    ]
    rater.progress.question_tries += 1
    left = QUESTION_TRIES - rater.progress.question_tries
    if not wrong:
        _next_task(rater)
    elif left:
        rater.progress.notice = (
            "bad",
            f"Please look at the instructions again: your answer to question {' and '.join(wrong)} was wrong. "
            f"You can try {counted(left, 'more time')}.",
        )
    else:
        _end(rater, Ending.NOT_UNDERSTOOD)


def _task(rater: Rater, form: QueryDict) -> None:
    rules, progress, showing = rater.rules, rater.progress, _showing(rater)
    if progress.correcting or "back" in form:
        return _correct(rater, form)
    is_answering = not form.get("status") and not answers.is_late(rater, showing, form)
    if is_answering and rules.page.prelude(form, showing, rules.protocol):
        return None
    is_first = showing.attempt == 1
    attempt = _attempt(rater, showing, form)
    answers.note_conduct(progress.conduct, attempt, form)
    is_skip = _leaves_open(rater, showing, attempt)
    if is_first and showing.role == Role.SCORED:
        (assignment.reopen if is_skip else assignment.fill)(rater, showing)
    if rules.page.gives_feedback and attempt.status == Status.ANSWERED:
        left = rules.protocol.budget - showing.attempt + 1
        if attempt.score == 0 and left:
            progress.notice = ("bad", f"That is not right. You have {counted(left, 'attempt')} left.")
            return None
        last = "was right." if attempt.score else "was not right, and that was its final attempt."
        progress.notice = ("good" if attempt.score else "bad", f"Your last answer {last} Here is the next one.")
    answers.close(rater, showing, attempt.status)
    progress.done += 1
    progress.conduct.seconds += attempt.seconds or 0
    progress.rated += showing.role == Role.SCORED
    _note_check(rater, showing, attempt)
    if attempt.status == Status.TIMED_OUT:
        progress.notice = ("", "Time ran out on the last one. Here is the next one.")
    progress.previous = None if rules.page.gives_feedback or rules.protocol.time_limit or is_skip else showing
    return _next_task(rater)


def _leaves_open(rater: Rater, showing: Showing, attempt: answers.Attempt) -> bool:
    """One person's flag does not use up a slot, or flagging everything would fill the study."""
    if attempt.status != Status.FLAGGED:
        return attempt.status == Status.SKIPPED
    flags = Answer.objects.filter(item_id=showing.item, status=Status.FLAGGED, superseded=False)
    return list(flags.values_list("source_id", flat=True)).count(rater.rules.source_id) < FLAGS_THAT_RETIRE


def _correct(rater: Rater, form: QueryDict) -> None:
    progress = rater.progress
    if not progress.previous:
        raise Incomplete("There is no earlier answer that can be changed.")
    if "back" not in form:
        showing = replace(progress.previous, attempt=1, tried=[], replaces_answer=True)
        attempt = _attempt(rater, showing, form)
        answers.close(rater, showing, attempt.status)
        _note_check(rater, showing, attempt)
        progress.previous, progress.notice = showing, ("", "Your previous answer has been changed.")
        if _leaves_open(rater, showing, attempt):
            assignment.reopen(rater, showing)
            progress.previous = None
    progress.correcting = not progress.correcting


def _note_check(rater: Rater, showing: Showing, attempt: answers.Attempt) -> None:
    progress = rater.progress
    progress.failed_checks = [failed for failed in progress.failed_checks if failed != showing.id]
    if showing.role == Role.CHECK and (attempt.score == 0 or attempt.status == Status.FLAGGED):
        progress.failed_checks.append(showing.id)
        if rater.included and len(progress.failed_checks) == rater.rules.protocol.exclude_after_failed_checks:
            exclusion.exclude(rater, f"failed {counted(len(progress.failed_checks), 'check')}")


def _showing(rater: Rater) -> Showing:
    assert rater.progress.showing
    return rater.progress.showing


def _attempt(rater: Rater, showing: Showing, form: QueryDict) -> answers.Attempt:
    attempt = answers.read(rater, showing, form)
    if attempt.value is not None and digest(attempt.value) in showing.tried:
        raise Incomplete("You have already tried exactly this answer, so it did not count as an attempt.")
    if showing.replaces_answer:
        answers.supersede(showing)
    answers.store(rater, showing, attempt)
    showing.tried = [*showing.tried[-20:], digest(attempt.value)]
    showing.attempt, showing.last, showing.replaces_answer = showing.attempt + 1, attempt.value, False
    showing.explanation, showing.confidence = attempt.explanation, attempt.confidence
    return attempt


def _next_task(rater: Rater) -> None:
    progress = rater.progress
    rater.stage, progress.showing = Stage.TASK, None
    if rater.study_state == Study.State.CLOSED:
        _end(rater, Ending.COMPLETE)
    elif check := progress.checks.get(progress.done):
        assignment.show(rater, assignment.unseen_check(rater, check), Role.CHECK)
    elif check == 0:
        rater.stage, progress.previous = Stage.ATTENTION, None
    elif progress.rated < rater.rules.quota and assignment.lease(rater):
        lease = progress.leases.pop(0)
        assignment.show(rater, lease.item, Role.SCORED, lease.slot)
    else:
        _end(rater, Ending.COMPLETE)
        if rater.rules.protocol.demographics or rater.rules.protocol.closing_comment:
            rater.stage = Stage.SURVEY  # they have already earned their pay


def attention_word(rater: Rater) -> str:
    return random.Random(rater.step).choice(ATTENTION_WORDS)


def _attention(rater: Rater, form: QueryDict) -> None:
    if form.get("answer") not in ATTENTION_WORDS:
        raise Incomplete("Please choose one.")
    rater.progress.conduct.failed_attention += form["answer"] != attention_word(rater)
    rater.progress.done += 1
    _next_task(rater)


def _survey(rater: Rater, form: QueryDict) -> None:
    given = {name: text[:200] for name in rater.rules.protocol.demographics if (text := answers.text_field(form, name))}
    comment = answers.text_field(form, "comment") if rater.rules.protocol.closing_comment else ""
    Participant.objects.filter(id=rater.id).update(demographics=given, comment=comment)
    rater.stage = Stage.END


def _end(rater: Rater, ending: Ending) -> None:
    rater.stage, rater.ending = Stage.END, ending
    if notice := rater.progress.notice:
        rater.progress.notice = (notice[0], notice[1].removesuffix(" Here is the next one."))
    assignment.release(rater)


STEPS: dict[str, Callable[[Rater, QueryDict], None]] = {
    Stage.CONSENT: _consent,
    Stage.INSTRUCTIONS: _next_practice,
    Stage.PRACTICE: _practice,
    Stage.QUESTIONS: _questions,
    Stage.TASK: _task,
    Stage.ATTENTION: _attention,
    Stage.SURVEY: _survey,
}
