"""A model's run, briefed as a study briefs its raters."""

from collections.abc import Collection, Mapping
from typing import Any

from django.conf import settings as site

from annotation.quality import auditing
from annotation.studies.models import Slot, Study
from benchmarks import schemas
from benchmarks.errors import UserError
from benchmarks.kinds.registry import KINDS
from benchmarks.llm.endpoint import check_url
from benchmarks.llm.posing import Briefing
from benchmarks.llm.running import Run
from benchmarks.llm.settings import TASKS
from benchmarks.store.models import Dataset
from benchmarks.store.rehearsal import rehearse
from benchmarks.store.writing.batch import add_rows


def prepare(dataset: str, task: str, fields: Mapping[str, Any], key_endpoints: Collection[str] | None = None) -> Run:
    settings = schemas.parse(fields, TASKS[task], f"`{task}`", strict=False)
    briefing = _briefing(dataset, fields.get("study", ""))
    check_url(settings.base_url)
    found = _dataset_for(dataset, task)
    return Run(found, KINDS[found.kind_name].plan(found, settings, briefing), key_endpoints)


def _dataset_for(name: str, task: str) -> Dataset:
    """A dataset of responses goes to the kind that has this task."""
    if task not in KINDS[Dataset.named(name).kind_name].model_tasks:
        add_rows(name, next(kind for kind in KINDS.values() if task in kind.model_tasks), ())
    return Dataset.named(name)


def prepare_for_console(dataset: str, task: str, fields: Mapping[str, Any]) -> Run:
    """The key is the operator's, not the researcher's. Their list is read now, and not when the job was queued."""
    return prepare(dataset, task, fields, site.KEY_ENDPOINTS)


def forecast(dataset: str, task: str, fields: Mapping[str, Any], key_endpoints: Collection[str] | None) -> str:
    """Preparing a run makes the items to be answered, and may settle the dataset's kind. None of that is kept."""
    return rehearse(lambda: prepare(dataset, task, fields, key_endpoints).forecast())


def _briefing(dataset: str, name: str) -> Briefing:
    studies = Study.ready().filter(dataset__name=dataset).order_by("id")
    if name:
        study = studies.filter(name=name).last()
    else:
        audits = auditing.studies_of(Dataset.named(dataset))
        study = studies.exclude(id__in=[audit.id for audit in audits]).last()
    if name and not study:
        raise UserError(f"{dataset} has no study named {name!r}.")
    if not study:
        return Briefing()
    item_ids = list(Slot.objects.filter(study=study).values_list("item_id", flat=True).distinct()) if name else None
    return study.rules.page.brief(study.rules.protocol)._replace(item_ids=item_ids)
