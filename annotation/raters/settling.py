"""Bringing a dataset's answers up to date before they are read."""

from collections.abc import Sequence

from annotation.raters.assignment import expire_leases
from annotation.studies.models import Study
from benchmarks.store.models import Answer, Dataset, Source


def settle(dataset: Dataset) -> None:
    """Record who has left, so that the dropout bounds count them."""
    for study_id in Study.ready().filter(dataset=dataset).values_list("id", flat=True):
        expire_leases(study_id)


def state_of(dataset: Dataset, sources: Sequence[int] = ()) -> str:
    """Changes whenever the answers of these sources do; by default, of all."""
    settle(dataset)
    sources = sources or list(Source.objects.filter(dataset=dataset).values_list("id", flat=True))
    return f"{dataset.id}-{dataset.revision}-{Answer.with_pending.filter(source_id__in=sources).count()}"
