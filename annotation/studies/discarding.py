"""Deleting a study, in transactions so short that the raters of other studies do not notice."""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from annotation.studies.models import Assignment, Participant, ProtocolVersion, Slot, Study
from benchmarks.store.models import Answer, Respondent, Source

ROWS_A_TRANSACTION = 2000


def hide(study: Study) -> None:
    """From now on its raters are turned away, and no researcher sees it."""
    Study.objects.filter(id=study.id).update(state=Study.State.PREPARING)
    study.state = Study.State.PREPARING


def discard(study: Study) -> None:
    """Safe to run again after a crash. The caller holds the lock named "study".

    A source that has answers stays, with its respondents.
    """
    hide(study)
    _delete_in_chunks(Slot.objects.filter(study_id=study.id))
    _delete_in_chunks(Assignment.objects.filter(participant__study_id=study.id))
    for pay_list in study.paylist_set.all():
        _delete_in_chunks(pay_list.payment_set.all())
        pay_list.delete()
    _delete_in_chunks(Participant.objects.filter(study_id=study.id))
    _delete_in_chunks(ProtocolVersion.objects.filter(study_id=study.id))

    has_answers = Answer.with_pending.filter(source_id=study.source_id).exists()
    if not has_answers:
        _delete_in_chunks(Respondent.with_pending.filter(source_id=study.source_id))
    with transaction.atomic():
        Study.objects.filter(id=study.id).delete()
        if not has_answers:
            Source.with_pending.filter(id=study.source_id).delete()


def _delete_in_chunks(rows: QuerySet[Any]) -> None:
    """Each chunk is found outside its transaction, because finding it may mean reading the whole table."""
    ids = rows.order_by("id").values_list("id", flat=True)
    last_id = 0
    while chunk := list(ids.filter(id__gt=last_id)[:ROWS_A_TRANSACTION]):
        rows.model._base_manager.filter(id__in=chunk).delete()
        last_id = chunk[-1]
