"""Grading stored answers again, from the text that was kept with each."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from django.db import connection, transaction
from msgspec.json import decode
from msgspec.structs import replace

from benchmarks.errors import UserError, counted
from benchmarks.progress import OnProgress, quietly
from benchmarks.store import items
from benchmarks.store.db import PUBLISHED, chunked, exclusively, marks, query, to_json
from benchmarks.store.item_changes import ItemChange
from benchmarks.store.kind_rules import KindRules
from benchmarks.store.models import Answer, Dataset, Item
from benchmarks.store.rows import AnswerRow, Graded, ItemRow, Role, Status, Who

# Any other status says how an answer ended, whatever its text.
REPLIES = """
    SELECT a.id, a.item_id, s.who, a.value, a.score, a.status, a.overruled, a.raw, a.verdict, a.detail, a.superseded
    FROM benchmarks_answer a JOIN benchmarks_source s ON s.id = a.source_id
    WHERE a.item_id IN ({}) AND a.{} AND (a.status = 'answered' OR (a.status = 'unreadable' AND a.raw <> ''))
"""
ITEMS_AT_ONCE = 200


class NewGrade(NamedTuple):
    answer_id: int
    raw: str
    detail: dict[str, Any]
    before: Graded
    after: Graded

    @property
    def is_a_change(self) -> bool:
        """To its score, or to its label where nothing is scored."""
        if self.before.score is None and self.after.score is None:
            return self.before.value != self.after.value
        return self.before.score != self.after.score


class StoredReply(NamedTuple):
    id: int
    item_id: int
    row: AnswerRow
    graded: Graded


def new_grades(kind: KindRules, stored_items: Iterable[ItemRow], released: Collection[int] = ()) -> Iterator[NewGrade]:
    """For the answers that read otherwise now. Overruled ones are left alone, unless their ids are `released`.

    It may be slow, so call it outside a transaction.
    """
    return after_changes(kind, (ItemChange(item, item) for item in stored_items), released)


def after_changes(
    kind: KindRules, changes: Iterable[ItemChange], released: Collection[int] = (), revived: Collection[int] = ()
) -> Iterator[NewGrade]:
    """`new_grades`, for items that are about to be corrected. `revived` are replaced answers that will count again."""
    for chunk in chunked(changes, ITEMS_AT_ONCE):
        by_id = {change.after.id: change for change in chunk}
        for answer_id, item_id, row, before in _replies(list(by_id), revived):
            change = by_id[item_id]
            detail = row.detail
            kind.links.carry_over(change.before, change.after, row)
            text = row.raw or (row.reply if isinstance(row.reply, str) else "")
            after = _graded_again(kind, change.after, row, before)
            if before.overruled and answer_id not in released:
                after = before._replace(value=after.value)
            if after != before or row.detail != detail:
                yield NewGrade(answer_id, text, row.detail, before, after)


def _replies(item_ids: list[int], revived: Collection[int]) -> Iterator[StoredReply]:
    for row in query(REPLIES.format(marks(item_ids), PUBLISHED), item_ids):
        answer_id, item_id, who, value, score, status, overruled, raw, verdict, detail, superseded = row
        if superseded and answer_id not in revived:
            continue
        graded = Graded(None if value is None else decode(value), score, status, overruled=overruled)
        answer = AnswerRow("", graded.value, who=who, verdict=verdict, raw=raw, detail=decode(detail or "{}"))
        yield StoredReply(answer_id, item_id, answer, graded)


def _graded_again(kind: KindRules, item: ItemRow, row: AnswerRow, before: Graded) -> Graded:
    is_only_a_verdict = before.value is None and before.status == Status.ANSWERED
    if row.raw and not is_only_a_verdict:
        row.reply = kind.spoken_in(item, row.raw, row.detail) if row.who == Who.MODEL else row.raw
    after = _graded_or(before, kind, item, row)

    # Release 0.1.0 did not keep a log's order of options, so its letters are read again only where the log agrees.
    order_may_be_lost = row.verdict is not None and "choices" in item.content and not row.detail
    if order_may_be_lost and not before.overruled and not (before.score != after.score == row.verdict):
        if before.value is None:
            return before
        return _graded_or(before, kind, item, replace(row, reply=before.value, is_exported=True))
    return after


def _graded_or(before: Graded, kind: KindRules, item: ItemRow, row: AnswerRow) -> Graded:
    try:
        after = kind.grade_row(item, row)._replace(confidence=None)
    except UserError:  # it was accepted once, and there is nobody to send it back to
        return before
    return after if after.status in (Status.ANSWERED, Status.UNREADABLE) else before


def store(grades: Sequence[NewGrade], keep_former: bool = False) -> None:
    """The caller holds a transaction."""
    rows = []
    for grade in grades:
        before, after = grade.before, grade.after
        former = None
        if keep_former and grade.is_a_change:
            former = to_json({"answer": before.value, "correct": before.score, "status": before.status})
        value = None if after.value is None else to_json(after.value)
        raw = "" if grade.raw == after.value else grade.raw
        detail = to_json(grade.detail) if grade.detail else None
        rows.append((value, after.score, str(after.status), after.overruled, raw, detail, former, grade.answer_id))
    with connection.cursor() as cursor:
        cursor.executemany(
            "UPDATE benchmarks_answer SET value = %s, score = %s, status = %s, overruled = %s, raw = %s, detail = %s, "
            "former = COALESCE(former, %s) WHERE id = %s",
            rows,
        )


def upgrade(progress: OnProgress = quietly) -> list[str]:
    """Bring an earlier release's grades up to date, and say what changed. If it is stopped, it goes on next time."""
    lines = []
    with exclusively("import"):
        for dataset in Dataset.objects.filter(needs_regrading=True).order_by("name"):
            _upgrade(dataset, progress)
            changed = Answer.objects.of(dataset.id).filter(former__isnull=False).count()
            if changed:
                lines.append(
                    f"{dataset.name}: its replies were graded again, and {counted(changed, 'grade')} changed. "
                    "An export has each earlier one under `former`."
                )
    return lines


def _upgrade(dataset: Dataset, progress: OnProgress) -> None:
    # Responses stay as they were, since people have judged them so.
    asked = items.every(Item.objects.throughout(dataset.id).exclude(role=Role.SUBJECT))
    for index, chunk in enumerate(chunked(asked, ITEMS_AT_ONCE)):
        progress(f"Grading {dataset.name} again", index * ITEMS_AT_ONCE, 0)
        changed = []
        for item in chunk:
            solution = dataset.kind.upgraded(item)
            if solution != item.solution:
                item.solution = solution
                changed.append(Item(id=item.id, solution=solution, digest=item.digest()))
        grades = list(new_grades(dataset.kind, chunk))
        if changed or grades:
            with transaction.atomic():
                Item.objects.bulk_update(changed, ["solution", "digest"])
                store(grades, keep_former=True)
    Dataset.objects.filter(id=dataset.id).update(needs_regrading=False)
    dataset.touch()
