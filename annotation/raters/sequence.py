"""What a rater is shown next."""

import random

from annotation.raters import assignment
from annotation.raters.rater import Ending, Progress, Rater, Stage
from annotation.studies.models import Study
from benchmarks.store.rows import Role

ATTENTION_CHECK = 0  # in `Progress.checks`, in place of an item's id

NEXT_ONE = " Here is the next one."

WITHDRAWN = "The researcher has withdrawn the item that you were on. You did nothing wrong."

PREVIOUS_WITHDRAWN = "The researcher has corrected or withdrawn your previous item, so your answer stays."

CORRECTED = "The researcher has just corrected this item. Please read it again before you answer."


def catch_up_with_corrections(rater: Rater) -> bool:
    """True if what is on the rater's screen had been corrected or removed, and they now get something else."""
    progress = rater.progress
    step_before = progress.step
    if progress.correcting and progress.previous and rater.is_outdated(progress.previous):
        progress.notice = ("", PREVIOUS_WITHDRAWN)
        progress.previous = None
        progress.correcting = False
        progress.step += 1
    showing = progress.on_screen
    if showing and rater.is_gone(showing.item):
        progress.notice = ("", WITHDRAWN + NEXT_ONE)
        progress.step += 1
        assignment.drop_slot(showing.slot)
        if rater.stage == Stage.PRACTICE:
            next_practice(rater)
        else:
            next_task(rater)
    elif showing and rater.is_outdated(showing):
        progress.notice = ("", CORRECTED)
        progress.step += 1
        assignment.show_corrected(rater, showing)
    return progress.step != step_before


def plan_checks(rater: Rater) -> dict[int, int]:
    """Checks of different families, and attention checks, at random places among the items."""
    rules = rater.rules
    families = random.sample(rules.checks, rules.protocol.checks or 0)
    checks = [random.choice(family) for family in families]
    checks += [ATTENTION_CHECK] * rules.protocol.attention_checks
    places = random.sample(range(rules.quota + len(checks)), len(checks))
    return dict(zip(places, checks, strict=True))


def next_practice(rater: Rater) -> None:
    rules = rater.rules
    progress = rater.progress
    progress.showing = None
    while progress.practised < len(rules.practice) and not rater.is_in_use(rules.practice[progress.practised]):
        progress.practised += 1
    if progress.practised < len(rules.practice):
        rater.stage = Stage.PRACTICE
        assignment.show(rater, rules.practice[progress.practised], Role.PRACTICE)
    elif rules.protocol.practice and rules.page.questions(rules.protocol):
        rater.stage = Stage.QUESTIONS
    else:
        next_task(rater)


def next_task(rater: Rater) -> None:
    rater.stage = Stage.TASK
    rater.progress.showing = None
    if rater.study_state == Study.State.CLOSED:
        end(rater, Ending.COMPLETE)
        return
    if _show_check(rater) or _show_item(rater):
        return
    end(rater, Ending.COMPLETE)
    if rater.rules.protocol.demographics or rater.rules.protocol.closing_comment:
        rater.stage = Stage.SURVEY  # they have already earned their pay


def _show_check(rater: Rater) -> bool:
    """False if none is due."""
    progress = rater.progress
    while progress.done in progress.checks:
        planned = progress.checks[progress.done]
        if planned == ATTENTION_CHECK:
            rater.stage = Stage.ATTENTION
            progress.previous = None
            return True
        check = assignment.unseen_check(rater, planned)
        if check:
            assignment.show(rater, check, Role.CHECK)
            return True
        _drop_due_check(progress)
    return False


def _drop_due_check(progress: Progress) -> None:
    """The rater's share is now a step shorter, so the later checks move up."""
    earlier = {place: check for place, check in progress.checks.items() if place < progress.done}
    later = {place - 1: check for place, check in progress.checks.items() if place > progress.done}
    progress.checks = earlier | later


def _show_item(rater: Rater) -> bool:
    """False if the rater has done their share, or the study has nothing more for them."""
    if rater.progress.rated >= rater.rules.quota:
        return False
    lease = assignment.next_lease(rater)
    if not lease:
        return False
    assignment.show(rater, lease.item, Role.SCORED, lease.slot)
    return True


def end(rater: Rater, ending: Ending) -> None:
    rater.stage = Stage.END
    rater.ending = ending
    if rater.progress.notice:
        tone, text = rater.progress.notice
        rater.progress.notice = (tone, text.removesuffix(NEXT_ONE))
    assignment.release(rater)
