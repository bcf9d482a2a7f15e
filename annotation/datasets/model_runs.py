"""A model's run, briefed as a study briefs its raters."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from django.conf import settings as site

from annotation.quality import auditing
from annotation.studies.models import Slot, Study
from benchmarks import schemas
from benchmarks.errors import UserError
from benchmarks.kinds.kind import Kind
from benchmarks.kinds.registry import KINDS
from benchmarks.llm.endpoint import check_url
from benchmarks.llm.posing import Briefing
from benchmarks.llm.running import Run
from benchmarks.llm.settings import TASKS, Answering
from benchmarks.store import items
from benchmarks.store.models import Dataset, Item
from benchmarks.store.rehearsal import rehearse
from benchmarks.store.writing.batch import serving


def prepare(name: str, task: str, fields: Mapping[str, Any], key_endpoints: Collection[str] | None = None) -> Run:
    settings = schemas.parse(fields, TASKS[task], f"`{task}`", strict=False)
    check_url(settings.base_url)
    dataset = Dataset.named(name)
    study = _briefing_study(dataset, fields.get("study", ""))
    briefing = _briefing(study, is_named=bool(fields.get("study")))
    named_asks = settings.ask if isinstance(settings, Answering) else []
    kind = _kind_for(dataset, task, named_asks or briefing.asks)
    if kind not in dataset.kind.parts:
        dataset = serving(dataset, kind)
    return Run(dataset, kind.plan(dataset, settings, briefing), key_endpoints)


def _kind_for(dataset: Dataset, task: str, asks: Sequence[str]) -> Kind:
    """Of those that a dataset of responses can serve, the one that has this task and these asks."""
    kinds = [KINDS[kind.name] for kind in dataset.possible_kinds()]
    able = [kind for kind in kinds if task in kind.model_tasks]
    if not able:
        raise UserError(f"`{task}` needs models' responses to prompts, and {dataset.name} holds {dataset.kind.title}.")
    asked = Item.objects.filter(dataset=dataset, ask__in=asks).values_list("id", flat=True).first()
    if asked and task == "run":
        return KINDS[dataset.kind.part_for(items.load(asked)).name]
    knowing = [kind for kind in able if kind.questions.keys() >= set(asks)]
    return (knowing or able)[0]


def prepare_for_console(dataset: str, task: str, fields: Mapping[str, Any]) -> Run:
    """The key is the operator's, not the researcher's. Their list is read now, and not when the job was queued."""
    return prepare(dataset, task, fields, site.KEY_ENDPOINTS)


def forecast(dataset: str, task: str, fields: Mapping[str, Any], key_endpoints: Collection[str] | None) -> str:
    """Preparing a run makes the items to be answered, and may settle the dataset's kind. None of that is kept."""
    return rehearse(lambda: prepare(dataset, task, fields, key_endpoints).forecast())


def _briefing_study(dataset: Dataset, name: str) -> Study | None:
    """Without a name, the newest that is no audit."""
    studies = Study.ready().filter(dataset=dataset).order_by("id")
    if not name:
        return studies.exclude(id__in=[audit.id for audit in auditing.studies_of(dataset)]).last()
    study = studies.filter(name=name).last()
    if not study:
        raise UserError(f"{dataset.name} has no study named {name!r}.")
    return study


def _briefing(study: Study | None, is_named: bool) -> Briefing:
    if not study:
        return Briefing()
    briefing = study.rules.page.brief(study.rules.protocol)
    if not is_named:
        return briefing
    item_ids = Slot.objects.filter(study=study).values_list("item_id", flat=True).distinct()
    return briefing._replace(item_ids=list(item_ids))
