from functools import partial
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotation.jobs.offload import offload
from annotation.recruiting.planner import plan
from benchmarks.store.models import Source
from benchmarks.store.rows import Who


class PilotField(forms.ModelChoiceField):
    def label_from_instance(self, source: Source) -> str:
        return f"{source.name}, on {source.dataset.name}"


class PlanForm(forms.Form):
    items = forms.IntegerField(initial=200, min_value=2, max_value=10**7)
    raters_per_item = forms.IntegerField(initial=5, min_value=1, max_value=1000)
    items_per_rater = forms.IntegerField(initial=20, min_value=1, max_value=10**6)
    seconds = forms.FloatField(initial=60, min_value=0.1, max_value=10**5, label="Seconds an item")
    hourly_pay = forms.FloatField(initial=9, min_value=0, max_value=10**5)
    fee = forms.FloatField(initial=33, min_value=0, max_value=100, label="Platform's fee (%)")
    accuracy = forms.FloatField(initial=80, min_value=0, max_value=100, label="Expected accuracy (%)")
    pilot = PilotField(
        Source.objects.filter(who=Who.PEOPLE).select_related("dataset"),
        required=False,
        empty_label="none",
        help_text="Its accuracy, its times, and how much its items and raters differ replace the guesses.",
    )


def page(request: HttpRequest) -> HttpResponse:
    form = PlanForm(request.GET or None, label_suffix="")
    result = None
    if form.is_valid():
        pilot = form.cleaned_data["pilot"]
        figures: dict[str, Any] = form.cleaned_data | {"pilot": pilot.id if pilot else None}
        result = offload(partial(plan, **figures)).result()
    return render(request, "console/planner.html", {"form": form, "plan": result})
