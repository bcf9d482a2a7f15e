from concurrent.futures import wait

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import urlencode

from annotation import jobs, monitoring, studies, work
from annotation.models import Study
from annotation.page import Page
from annotation.pages import get_page
from annotation.platforms.link import CODES
from annotation.protocol_form import ProtocolForm
from annotation.site.offload import PATIENCE_SECONDS
from benchmarks.models import Dataset


def find(study_id: int) -> Study:
    return get_object_or_404(Study.ready().select_related("dataset"), id=study_id)


def new(request: HttpRequest, name: str) -> HttpResponse:
    dataset = get_object_or_404(Dataset, name=name)
    pages: list[Page] = studies.pages_for(dataset)
    page = next((page for page in pages if page.kind.name == request.GET.get("kind")), pages[0])
    form = ProtocolForm(page, dataset, None, request.POST or None)
    if form.is_valid():
        return redirect(
            "job", jobs.start(f"Create {form.cleaned_data['name']}", work.create_study, fields=form.cleaned_data).id
        )
    others = [other.kind for other in pages if other is not page]
    return render(request, "console/study_form.html", {"dataset": dataset, "form": form, "other_kinds": others})


def edit(request: HttpRequest, study_id: int) -> HttpResponse:
    study = find(study_id)
    form = ProtocolForm(get_page(study.dataset.kind_name), study.dataset, study, request.POST or None)
    if form.is_valid():
        return redirect(
            "job", jobs.start(f"Revise {study.name}", work.revise_study, study_id=study.id, fields=form.cleaned_data).id
        )
    return render(request, "console/study_form.html", {"dataset": study.dataset, "study": study, "form": form})


def live(request: HttpRequest, study_id: int) -> HttpResponse:
    study = find(study_id)
    if "delete" in request.POST:
        studies.delete(study)
        messages.success(request, f"{study.name} is deleted.")
        return redirect("home")
    if request.method == "POST":
        studies.set_state(study, request.POST.get("state", ""))
        return redirect("study", study.id)
    future, as_of = monitoring.overview(study, request.GET.get("as_of", ""))
    codes = [
        (monitoring.ENDINGS[ending], code)
        for ending, name in CODES.items()
        if (code := getattr(study.rules.protocol, name))
    ]
    context = {"study": study, "codes": codes, "query": urlencode(request.GET.dict() | {"as_of": as_of})}
    if wait([future], PATIENCE_SECONDS).done:
        seen = future.result()
        context |= {"seen": seen, "page": Paginator(seen.people, 100).get_page(request.GET.get("page"))}
    return render(request, "console/study.html", context)
