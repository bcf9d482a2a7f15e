"""What a job can do. Each function returns what to tell the researcher, and where to go next."""

from typing import Any

from django.urls import reverse

from annotation import model_runs, studies, uploads
from annotation.models import Study
from benchmarks.importing import catalogue, deriving, pipeline
from benchmarks.importing.summary import OnProgress

Result = tuple[list[str], str]


def import_upload(progress: OnProgress, upload: str, dataset: str, options: dict[str, Any]) -> Result:
    summary = pipeline.import_files(
        dataset, uploads.paths(upload), pipeline.Options(**options), progress, uploads.folder(upload)
    )
    return summary.lines(), reverse("report", args=[dataset])


def download(progress: OnProgress, name: str) -> Result:
    return catalogue.get(name, progress).lines(), reverse("report", args=[name])


def derive(progress: OnProgress, dataset: str, recipe: str, origin: str, settings: dict[str, Any]) -> Result:
    return deriving.derive(dataset, recipe, origin, settings, progress).lines(), reverse("items", args=[dataset])


def run_model(progress: OnProgress, dataset: str, task: str, fields: dict[str, Any]) -> Result:
    run = model_runs.prepare_for_console(dataset, task, fields)
    return run.carry_out(progress), reverse("report", args=[dataset])


def create_study(progress: OnProgress, fields: dict[str, Any]) -> Result:
    progress("Preparing the items", 0, 0)
    study = studies.create(*studies.check(fields), Study.State.DRAFT)
    return [], reverse("study", args=[study.id])


def revise_study(progress: OnProgress, study_id: int, fields: dict[str, Any], based_on: int | None = None) -> Result:
    progress("Preparing the items", 0, 0)
    studies.revise(Study.objects.get(id=study_id), studies.check(fields)[1], based_on)
    return [], reverse("study", args=[study_id])
