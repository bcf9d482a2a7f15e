"""Grading stored answers again, from the text that was kept with each."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from django.db import connection, transaction
from msgspec.json import decode

from benchmarks.errors import UserError, counted
from benchmarks.progress import OnProgress, quietly
from benchmarks.store import items
from benchmarks.store.db import chunked, exclusively, marks, query, to_json
from benchmarks.store.kind_rules import KindRules
from benchmarks.store.models import Answer, Dataset, Item
from benchmarks.store.rows import AnswerRow, Graded, ItemRow, Role, Status, Who

# Any other status says how an answer ended, whatever its text.
REPLIES = """
    SELECT a.id, a.item_id, s.who, a.value, a.score, a.status, a.overruled, a.raw, a.verdict, a.detail
    FROM benchmarks_answer a JOIN benchmarks_source s ON s.id = a.source_id
    WHERE a.item_id IN ({}) AND NOT a.superseded
      AND (a.status = 'answered' OR (a.status = 'unreadable' AND a.raw <> ''))
"""


class NewGrade(NamedTuple):
    answer_id: int
    raw: str
    before: Graded
    after: Graded

    @property
    def is_a_change(self) -> bool:
        """To its score, or to its label where nothing is scored."""
        if self.before.score is None and self.after.score is None:
            return self.before.value != self.after.value
        return self.before.score != self.after.score


def new_grades(kind: KindRules, stored_items: Iterable[ItemRow], released: Collection[int] = ()) -> Iterator[NewGrade]:
    """For the answers that read otherwise now. Overruled ones are left alone, unless their ids are `released`.

    It may be slow, so call it outside a transaction.
    """
    for chunk in chunked(stored_items, 200):
        by_id = {item.id: item for item in chunk}
        for answer_id, item_id, who, value, score, status, overruled, raw, verdict, detail in query(
            REPLIES.format(marks(chunk)), list(by_id)
        ):
            if overruled and answer_id not in released:
                continue
            before = Graded(value and decode(value), score, status, overruled=overruled)
            row = AnswerRow("", before.value, who=who, verdict=verdict, raw=raw, detail=decode(detail or "{}"))
            after = _graded_again(kind, by_id[item_id], row, before)
            if after != before:
                yield NewGrade(answer_id, raw or (before.value if isinstance(before.value, str) else ""), before, after)


def _graded_again(kind: KindRules, item: ItemRow, row: AnswerRow, before: Graded) -> Graded:
    is_only_a_verdict = before.value is None and before.status == Status.ANSWERED
    if row.raw and not is_only_a_verdict:
        is_a_models = row.who == Who.MODEL
        row.reply = kind.spoken_in(item, row.raw, row.detail) if is_a_models else row.raw
    try:
        after = kind.grade_row(item, row)._replace(confidence=None)
    except UserError:  # it was accepted once, and there is nobody to send it back to
        return before
    if after.status not in (Status.ANSWERED, Status.UNREADABLE):
        return before
    # Release 0.1.0 did not keep a log's order of options, so its letters are read again only where the log agrees.
    order_is_lost = row.verdict is not None and "choices" in item.content and not row.detail
    if order_is_lost and not before.overruled and not (before.score != after.score == row.verdict):
        return before
    return after


def store(grades: Sequence[NewGrade], keep_former: bool = False) -> None:
    """The caller holds a transaction."""
    rows = []
    for new in grades:
        value, score, status, _, overruled = new.after
        former: dict[str, Any] = {"answer": new.before.value, "correct": new.before.score, "status": new.before.status}
        rows.append(
            (
                *(None if value is None else to_json(value), score, str(status), overruled),
                "" if new.raw == value else new.raw,
                to_json(former) if keep_former and new.is_a_change else None,
                new.answer_id,
            )
        )
    with connection.cursor() as cursor:
        cursor.executemany(
            "UPDATE benchmarks_answer SET value = %s, score = %s, status = %s, overruled = %s, raw = %s, "
            "former = COALESCE(former, %s) WHERE id = %s",
            rows,
        )


def upgrade(progress: OnProgress = quietly) -> list[str]:
    """Bring an earlier release's grades up to date, and say what changed. If it is stopped, it goes on next time."""
    lines = []
    with exclusively("import"):
        for dataset in Dataset.objects.filter(needs_regrading=True).order_by("name"):
            _upgrade(dataset, progress)
            if changed := Answer.objects.filter(source__dataset=dataset, former__isnull=False).count():
                lines.append(
                    f"{dataset.name}: its replies were graded again, and {counted(changed, 'grade')} changed. "
                    "An export has each earlier one under `former`."
                )
    return lines


def _upgrade(dataset: Dataset, progress: OnProgress) -> None:
    # Responses stay as they were, since people have judged them so.
    asked = items.every(dataset.id, f"role <> '{Role.SUBJECT}'")
    for index, chunk in enumerate(chunked(asked, 200)):
        progress(f"Grading {dataset.name} again", index * 200, 0)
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
