"""The one way from a reply to a grade, for every kind and for every file, log and run."""

from benchmarks.errors import UserError
from benchmarks.questions.grading.stated import without_reasoning
from benchmarks.store.kind_rules import KindRules
from benchmarks.store.rows import MISSING, AnswerRow, Graded, ItemRow, Status, Who


def grade(kind: KindRules, item: ItemRow, row: AnswerRow) -> Graded:
    graded = _by_rule(kind, item, row)
    return graded if row.ruling is None else graded.overruled_to(row.ruling)


def _by_rule(kind: KindRules, item: ItemRow, row: AnswerRow) -> Graded:
    wrong = 0.0 if item.solution else None
    if row.status in MISSING:
        return Graded(None, None, row.status)
    if row.status not in ("", Status.ANSWERED):
        return Graded(None, wrong, row.status)
    if row.reply is None:
        return Graded(None, row.verdict)
    reply = row.reply
    if isinstance(reply, str) and row.who == Who.MODEL and not row.is_exported:
        reply = without_reasoning(reply)
        if row.reply and not reply:
            return Graded(None, wrong, Status.UNREADABLE)
    graded = kind.grade(item, reply)
    if graded.status == Status.UNREADABLE and graded.score is None and row.who != Who.MODEL:
        raise UserError(f"{row.reply!r:.60} is not one of the answers to this item: {kind.answers_to(item)}")
    if graded.score is None and item.solution:
        return graded._replace(score=0.0 if graded.status == Status.UNREADABLE else row.verdict)
    return graded
