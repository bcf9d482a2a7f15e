from typing import Any

import msgspec
from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import urlencode

from annotation.console.forms.updating import UpdateForm
from annotation.datasets import previews, work
from annotation.jobs import queue
from annotation.jobs.models import Job
from annotation.jobs.offload import offload
from annotation.site import uploads
from benchmarks import limits
from benchmarks.errors import UserError
from benchmarks.importing.catalogue import catalogue
from benchmarks.kinds.qa.plain import WRITTEN_RULES
from benchmarks.llm.tally import BULLET
from benchmarks.store.kind_rules import all_kinds
from benchmarks.store.models import Dataset
from benchmarks.store.writing import corrections
from benchmarks.store.writing.batch import DATASET_NAME
from benchmarks.store.writing.options import Options

OUR_COLUMNS = (
    *("item", "answer", "correct", "model", "people", "rater", "test", "ask", "attempt", "confidence", "id"),
    *("question", "choices", "context", "claim", "sentence", "evidence", "extractor", "prompt", "response"),
    *("model_a", "model_b", "winner", "criterion"),
)


class ImportForm(UpdateForm):
    field_order = ["dataset", "model", "people", "attempts", "kind", "grader", "credit", "skip_unknown"]

    dataset = forms.RegexField(rf"^{DATASET_NAME}\Z", help_text="A new name, or that of the dataset to add to.")
    model = forms.CharField(required=False, help_text="Whose answers these are, if the files do not say.")
    people = forms.CharField(required=False, help_text="Or a name for the group of people who gave them.")
    attempts = forms.IntegerField(
        required=False,
        min_value=1,
        max_value=limits.ATTEMPTS,
        help_text="The budget. By default, the most in the file.",
    )
    kind = forms.ChoiceField(
        required=False,
        choices=lambda: [("", "as recognised"), *((kind.name, kind.title) for kind in all_kinds())],
    )
    grader = forms.ChoiceField(
        required=False,
        choices=[("", "as each answer suggests"), *((rule, rule) for rule in WRITTEN_RULES)],
        help_text="For questions without options.",
    )
    credit = forms.CharField(required=False, help_text="Who made the data. Shown with every report.")
    skip_unknown = forms.BooleanField(required=False, label="Pass over answers to unknown items")


def upload(request: HttpRequest) -> HttpResponse:
    name = request.POST.get("get")
    files = request.FILES.getlist("files")
    if name in catalogue():
        return redirect(
            "job", queue.start(f"Download {name}", work.download, name=name, by=request.user.get_username()).id
        )
    if files:
        dataset = request.POST.get("dataset") or str(files[0].name).partition(".")[0]
        return redirect(f"{reverse('review', args=[uploads.save(files)])}?{urlencode({'dataset': dataset})}")
    context = {"catalogue": catalogue(), "datasets": Dataset.objects.filter(hidden=False)}
    return render(request, "console/upload.html", context)


def review(request: HttpRequest, upload: str) -> HttpResponse:
    """What was recognised, with the chance to correct it."""
    data = request.POST or request.GET
    form = ImportForm(data, label_suffix="")
    mapping = [pair for pair in zip(data.getlist("ours"), data.getlist("theirs"), strict=False) if all(pair)]
    valid = form.is_valid()
    chosen: dict[str, Any] = {name: value for name, value in form.cleaned_data.items() if value}
    dataset = chosen.pop("dataset", "")
    options = Options(**chosen, columns=dict(mapping), by=request.user.get_username())
    if len(options.columns) < len(mapping):
        raise UserError("Two of your columns are mapped to the same one of ours.")
    if request.POST.get("import") == "correction":
        Dataset.named(dataset)  # an old page must not make it anew, if it has been renamed or removed
    if valid and "import" in request.POST:
        job = queue.start(
            f"Import into {dataset}",
            work.import_upload,
            upload=upload,
            dataset=dataset,
            options=msgspec.to_builtins(options),
        )
        return redirect("job", job.id)
    context = offload(previews.preview, upload, dataset, options).result()
    theirs = {their: our for our, their in mapping}
    context["columns"] = [(column, theirs.get(column)) for column in context["columns"]]
    return render(
        request, "console/review.html", context | {"form": form, "ours": OUR_COLUMNS, "mapped": bool(mapping)}
    )


def job(request: HttpRequest, job_id: int) -> HttpResponse:
    found = get_object_or_404(Job, id=job_id)
    is_model_run = found.work == work.run_model.__name__
    if request.method == "POST":
        if "go_on" not in request.POST:
            queue.stop(job_id)
        elif is_model_run and found.state == "failed":
            job_id = queue.go_on(found).id
        return redirect("job", job_id)
    if found.state == "done" and not found.result:
        return (
            HttpResponse(headers={"HX-Redirect": found.link})
            if "HX-Request" in request.headers
            else redirect(found.link)
        )
    headline, _, details = found.result.partition("\n")
    context: dict[str, Any] = {"job": found, "headline": headline, "details": details}
    if is_model_run and found.finished:
        context["ending"] = _ending_of_run(found.result)
    if found.state == "failed" and "upload" in found.arguments:
        context |= _ways_on_from(found)
    return render(request, "console/job.html", context)


def _ways_on_from(failed: Job) -> dict[str, Any]:
    """The review page with all that was chosen there, and a button for each choice that the import asked for."""
    options = dict(failed.arguments["options"])
    columns = options.pop("columns", {})
    fields = [(name, value) for name, value in options.items() if value and name in ImportForm.base_fields]
    fields.append(("dataset", failed.arguments["dataset"]))
    for ours, theirs in columns.items():
        fields += [("ours", ours), ("theirs", theirs)]

    message, _, advice = failed.result.rpartition("\n")
    ways_on: dict[str, Any] = {"fields": fields, "query": urlencode(fields)}
    if advice == corrections.HOW_TO_UPDATE:
        ways_on |= {"message": message, "choices": [("update", "on", "Take these corrections")]}
    elif advice == corrections.HOW_TO_CHOOSE:
        choices = [("earlier_answers", "keep", "Keep their answers"), ("earlier_answers", "drop", "Drop their answers")]
        ways_on |= {"message": message, "choices": choices}
    return ways_on


def _ending_of_run(result: str) -> dict[str, Any]:
    headline, *lines = result.split("\n")
    causes = [line.removeprefix(BULLET).split(": ", 1) for line in lines if line.startswith(BULLET)]
    notes = [line for line in lines if not line.startswith(BULLET)]
    return {"headline": headline, "causes": causes, "notes": notes}
