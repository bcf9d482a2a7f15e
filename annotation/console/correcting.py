from django import forms
from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotation.datasets import correcting, work
from annotation.datasets.correcting import Target
from annotation.jobs.offload import offload
from annotation.studies.models import Study
from benchmarks.errors import UserError
from benchmarks.store import history
from benchmarks.store.correcting.undoing import can_be_undone
from benchmarks.store.models import Answer, Dataset, Source


class TargetForm(forms.Form):
    source = forms.CharField(required=False, strip=False)
    item = forms.CharField(required=False, strip=False)
    undo = forms.IntegerField(required=False, min_value=1)


class RenameForm(forms.Form):
    to = forms.CharField(label="New name")


def manage(request: HttpRequest, name: str) -> HttpResponse:
    """The dataset's sources and its history, each with what can be done about it."""
    dataset = get_object_or_404(Dataset, name=name)
    answers = dict(Answer.objects.of(dataset.id).current().values_list("source_id").annotate(Count("id")))
    studies = {study.source_id: study for study in Study.ready().filter(dataset=dataset)}
    sources = [
        (source, studies.get(source.id), answers.get(source.id, 0)) for source in Source.objects.filter(dataset=dataset)
    ]
    entries = [(entry, history.in_words(entry), can_be_undone(entry)) for entry in reversed(history.entries(dataset))]
    return render(request, "console/manage.html", {"dataset": dataset, "sources": sources, "entries": entries})


def rename(request: HttpRequest, name: str) -> HttpResponse:
    dataset = get_object_or_404(Dataset, name=name)
    source = _target(request, dataset).source
    form = RenameForm(request.POST or None, label_suffix="", initial={"to": source or name})
    if form.is_valid():
        new_name = form.cleaned_data["to"]
        try:
            done = offload(correcting.rename, name, source, new_name, request.user.get_username()).result()
        except UserError as error:
            form.add_error("to", str(error))
        else:
            messages.success(request, done)
            return redirect("manage", name if source else new_name)
    return render(request, "console/rename.html", {"dataset": dataset, "form": form, "old_name": source or name})


def remove(request: HttpRequest, name: str) -> HttpResponse:
    """A GET says what will go. A POST to the same address starts it."""
    dataset = get_object_or_404(Dataset, name=name)
    preview = offload(correcting.preview, _target(request, dataset)).result()
    is_confirmed_twice = request.POST.get("name", "").strip() == dataset.name
    if request.method == "POST" and (is_confirmed_twice or not preview.collected):
        return redirect("job", work.start_correction(preview, request.user.get_username(), is_confirmed_twice).id)
    context = {"dataset": dataset, "preview": preview, "is_unconfirmed": request.method == "POST"}
    return render(request, "console/remove.html", context)


def _target(request: HttpRequest, dataset: Dataset) -> Target:
    form = TargetForm(request.GET)
    if not form.is_valid() or not all(request.GET.values()) or request.GET.keys() - form.fields.keys():
        raise UserError("That address does not name a source, an item or an entry of the history.")
    return Target(dataset.name, **form.cleaned_data)
