"""A researcher's own grade, for one answer or for everyone who gave a spelling. Each is recorded and can be undone."""

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from benchmarks.errors import UserError
from benchmarks.store import items, regrading
from benchmarks.store.db import exclusively
from benchmarks.store.items import InContext
from benchmarks.store.models import Answer, Dataset, Item, Overruling
from benchmarks.store.rows import Status, verdict_of


def can_overrule(item: InContext, answer: Answer) -> bool:
    """A give-up or a failed call is no matter of judgment, and a label has no grade."""
    is_a_reply = answer.status == Status.ANSWERED or (answer.status == Status.UNREADABLE and bool(answer.raw))
    return is_a_reply and bool(item.solution) and "label" not in item.solution and not answer.overruled


def overrule(answer_id: int, is_right: bool, by: str) -> None:
    with transaction.atomic():
        answer, item = _open_to_overruling(answer_id)
        Overruling.objects.create(item_id=item.id, answer=answer, is_right=is_right, by=by)
        answer.overruled, answer.score = verdict_of(answer.score), float(is_right)
        answer.save(update_fields=["overruled", "score"])
        _dataset_of(item).touch()


def accept_spelling(answer_id: int, by: str) -> int:
    """Right for everyone who has given it, or will. Returns how many grades change."""
    with exclusively("import"):
        answer, item = _open_to_overruling(answer_id)
        dataset = _dataset_of(item)
        spelling = dataset.kind.spelling(item, answer.value, answer.raw)
        if not spelling:
            raise UserError("Only a short written answer can be accepted for everyone.")
        item.solution["accepted"] = [*item.solution.get("accepted", ()), spelling]
        grades = list(regrading.new_grades(dataset.kind, [item]))
        with transaction.atomic():
            Overruling.objects.create(item_id=item.id, spelling=spelling, is_right=True, by=by)
            Item.objects.filter(id=item.id).update(solution=item.solution)
            regrading.store(grades)
            dataset.touch()
    return sum(grade.is_a_change for grade in grades)


def undo(overruling_id: int, by: str) -> None:
    with exclusively("import"):
        record = Overruling.objects.filter(id=overruling_id, undone=None).first()
        if not record:
            raise UserError("That has already been undone.")
        item = items.load(record.item_id)
        dataset = _dataset_of(item)
        accepted = [spelling for spelling in item.solution.pop("accepted", ()) if spelling != record.spelling]
        if accepted:
            item.solution["accepted"] = accepted
        grades = list(regrading.new_grades(dataset.kind, [item], released=_overruled_by(record, item)))
        with transaction.atomic():
            Overruling.objects.filter(id=record.id).update(undone=timezone.now(), undone_by=by)
            Item.objects.filter(id=item.id).update(solution=item.solution)
            regrading.store(grades)
            dataset.touch()


def forget_spellings(dataset: Dataset, leaving: QuerySet[Answer]) -> None:
    """Delete the spellings that only these answers gave, with their records. The caller holds the import lock.

    One that someone else gave too is as much theirs, and their grade rests on it.
    """
    answered = Item.objects.filter(id__in=leaving.values("item_id"))
    ever_accepted = Overruling.objects.filter(answer=None).values("item_id")
    concerned = answered.filter(Q(solution__has_key="accepted") | Q(id__in=ever_accepted))
    for item_id in list(concerned.values_list("id", flat=True)):
        item = items.load(item_id)
        theirs = leaving.filter(item_id=item_id)
        staying = Answer.objects.filter(item_id=item_id).exclude(id__in=theirs)
        forgotten = _spellings(dataset, item, theirs) - _spellings(dataset, item, staying)
        Overruling.objects.filter(item_id=item_id, answer=None, spelling__in=forgotten).delete()
        accepted = [spelling for spelling in item.solution.pop("accepted", ()) if spelling not in forgotten]
        if accepted:
            item.solution["accepted"] = accepted
        Item.objects.filter(id=item_id).update(solution=item.solution)


def _spellings(dataset: Dataset, item: InContext, answers: QuerySet[Answer]) -> set[str]:
    return {dataset.kind.spelling(item, value, raw) for value, raw in answers.values_list("value", "raw")}


def _overruled_by(record: Overruling, item: InContext) -> set[int]:
    if record.answer_id:
        return {record.answer_id}
    singly = Overruling.objects.filter(item_id=item.id, undone=None, answer__isnull=False).values("answer")
    answers = Answer.objects.filter(item_id=item.id, overruled__isnull=False).exclude(id__in=singly)
    kind = _dataset_of(item).kind
    return {answer.id for answer in answers if kind.spelling(item, answer.value, answer.raw) == record.spelling}


def _open_to_overruling(answer_id: int) -> tuple[Answer, InContext]:
    answer = Answer.objects.current().filter(id=answer_id).first()
    if answer:
        item = items.load(answer.item_id)
        if can_overrule(item, answer):
            return answer, item
    raise UserError("That answer has no grade to overrule, or it has been overruled already.")


def _dataset_of(item: InContext) -> Dataset:
    return Dataset.objects.get(id=item.dataset_id)
