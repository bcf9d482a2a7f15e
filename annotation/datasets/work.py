"""What a job can do. Each function returns what to tell the researcher, and where to go next."""

from collections.abc import Mapping
from typing import Any

import msgspec
from django.urls import reverse

from annotation.datasets import correcting, model_runs
from annotation.jobs import queue
from annotation.jobs.models import Job
from annotation.jobs.queue import Result, runs_as_job
from annotation.site import uploads
from annotation.studies import lifecycle
from annotation.studies.models import Study
from benchmarks.importing import catalogue, pipeline
from benchmarks.kinds import deriving
from benchmarks.progress import OnProgress
from benchmarks.store.models import Dataset
from benchmarks.store.writing.options import Options


@runs_as_job
def import_upload(progress: OnProgress, upload: str, dataset: str, options: dict[str, Any]) -> Result:
    paths = uploads.paths(upload)
    summary = pipeline.import_files(
        dataset, paths, Options(**options), progress, uploads.folder(upload), correcting.release
    )
    return summary.lines(), reverse("report", args=[dataset])


@runs_as_job
def download(progress: OnProgress, name: str, by: str = "") -> Result:
    return catalogue.get(name, progress, by).lines(), reverse("report", args=[name])


@runs_as_job
def derive(
    progress: OnProgress,
    dataset: str,
    recipe: str,
    origin: str,
    settings: dict[str, Any],
    options: Mapping[str, Any] = {},
) -> Result:
    summary = deriving.derive(dataset, recipe, origin, settings, Options(**options), progress, correcting.release)
    return summary.lines(), reverse("items", args=[dataset])


@runs_as_job
def correct(progress: OnProgress, target: dict[str, Any], by: str, collected_too: bool) -> Result:
    progress("Working", 0, 0)
    lines = correcting.carry_out(correcting.Target(**target), by, collected_too)
    if Dataset.objects.filter(name=target["dataset"]).exists():
        return lines, reverse("manage", args=[target["dataset"]])
    return lines, reverse("home")


def start_correction(preview: correcting.Preview, by: str, collected_too: bool) -> Job:
    target = msgspec.to_builtins(preview.target)
    return queue.start(preview.question, correct, target=target, by=by, collected_too=collected_too)


@runs_as_job
def run_model(progress: OnProgress, dataset: str, task: str, fields: dict[str, Any]) -> Result:
    run = model_runs.prepare_for_console(dataset, task, fields)
    return run.carry_out(progress), reverse("report", args=[dataset])


@runs_as_job
def create_study(progress: OnProgress, fields: dict[str, Any]) -> Result:
    progress("Preparing the items", 0, 0)
    study = lifecycle.create(*lifecycle.check(fields), Study.State.DRAFT)
    return lifecycle.remarks(study), reverse("study", args=[study.id])


@runs_as_job
def revise_study(progress: OnProgress, study_id: int, fields: dict[str, Any], based_on: int | None = None) -> Result:
    progress("Preparing the items", 0, 0)
    lifecycle.revise(Study.objects.get(id=study_id), lifecycle.check(fields)[1], based_on)
    return [], reverse("study", args=[study_id])
