from concurrent.futures import wait
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import urlencode

from annotation.console.forms import protocol_changes
from annotation.console.forms.protocol import ProtocolForm
from annotation.datasets import work
from annotation.jobs import queue
from annotation.jobs.models import Job
from annotation.jobs.offload import PATIENCE_SECONDS
from annotation.quality import monitoring
from annotation.studies import lifecycle
from annotation.studies.models import Study, rules_for
from annotation.studies.page import get_page, page_of
from annotation.studies.platforms.link import CODES
from benchmarks.store.models import Dataset


def find(study_id: int) -> Study:
    return get_object_or_404(Study.ready().select_related("dataset"), id=study_id)


def new(request: HttpRequest, name: str) -> HttpResponse:
    dataset = get_object_or_404(Dataset, name=name)
    pages = [get_page(kind.name) for kind in lifecycle.kinds_for(dataset)]
    page = next((page for page in pages if page.kind.name == request.GET.get("kind")), pages[0])
    form = ProtocolForm(page, dataset, None, request.POST or None)
    if form.is_valid():
        return redirect(
            "job", queue.start(f"Create {form.cleaned_data['name']}", work.create_study, fields=form.cleaned_data).id
        )
    others = [other.kind for other in pages if other is not page]
    return render(request, "console/study_form.html", {"dataset": dataset, "form": form, "other_kinds": others})


def edit(request: HttpRequest, study_id: int) -> HttpResponse:
    study = find(study_id)
    page = page_of(study.dataset, study.protocol)
    data, based_on = _edit_so_far(request, study)
    form = ProtocolForm(page, study.dataset, study, data)
    context: dict[str, Any] = {"dataset": study.dataset, "study": study, "form": form}
    if based_on != study.version:
        opened = rules_for(study.slug, based_on).protocol
        data, changes = protocol_changes.catch_up(form, opened, study.protocol)
        context |= {"form": ProtocolForm(page, study.dataset, study, data), "is_stale": True, "changes": changes}
        return render(request, "console/study_form.html", context, status=409)
    if request.method == "POST" and form.is_valid():
        job = queue.start(
            f"Revise {study.name}", work.revise_study, study_id=study.id, fields=form.cleaned_data, based_on=based_on
        )
        return redirect("job", job.id)
    return render(request, "console/study_form.html", context)


def _edit_so_far(request: HttpRequest, study: Study) -> tuple[Any, int]:
    """What was typed, now or for a job that was refused, and the version that the form was opened at."""
    if request.method == "POST":
        data, version = request.POST, request.POST.get("version", "")
    elif request.GET.get("job", "").isdecimal():
        job = get_object_or_404(Job, id=request.GET["job"], arguments__study_id=study.id)
        data, version = job.arguments["fields"], str(job.arguments.get("based_on"))
    else:
        return None, study.version
    # A form that does not say may be as old as the study.
    known = map(str, range(1, study.version + 1))
    return data, int(version) if version in known else 1


def live(request: HttpRequest, study_id: int) -> HttpResponse:
    study = find(study_id)
    if "delete" in request.POST:
        lifecycle.delete(study)
        messages.success(request, f"{study.name} is deleted.")
        return redirect("home")
    if request.method == "POST":
        lifecycle.set_state(study, request.POST.get("state", ""))
        return redirect("study", study.id)
    future, as_of = monitoring.overview(study, request.GET.get("as_of", ""))
    all_codes = {monitoring.ENDINGS[ending]: getattr(study.rules.protocol, name) for ending, name in CODES.items()}
    codes = [(ending, code) for ending, code in all_codes.items() if code]
    context = {"study": study, "codes": codes, "query": urlencode(request.GET.dict() | {"as_of": as_of})}
    if wait([future], PATIENCE_SECONDS).done:
        seen = future.result()
        context |= {"seen": seen, "page": Paginator(seen.people, 100).get_page(request.GET.get("page"))}
    return render(request, "console/study.html", context)
