"""Leaving a person out of the analysis, which can be undone and has no bearing on their pay."""

from annotation.raters import assignment
from annotation.raters.rater import Rater
from annotation.studies.models import answers_of
from benchmarks.store.models import Dataset, Respondent
from benchmarks.store.rows import Role


def exclude(rater: Rater, reason: str) -> None:
    _set(rater, False, reason)
    assignment.release(rater, filled_too=True)


def include(rater: Rater) -> None:
    if not rater.included:
        _set(rater, True, "")
        answered = answers_of(rater.id).filter(item__role=Role.SCORED).given()
        for item_id in set(answered.values_list("item_id", flat=True)):
            assignment.take_if_open(rater, item_id)
        rater.progress.leases = []


def _set(rater: Rater, included: bool, reason: str) -> None:
    rater.included = included
    Respondent.objects.filter(id=rater.respondent_id).update(included=included, reason=reason)
    Dataset.objects.get(source=rater.rules.source_id).touch()
