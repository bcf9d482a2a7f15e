from django import forms
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render

from annotation.datasets.downloads import sheet
from annotation.jobs.offload import offload
from annotation.quality import auditing
from benchmarks.errors import UserError
from benchmarks.kinds.qa.audits import USUAL_SIZE
from benchmarks.store.models import Dataset


class AuditForm(forms.Form):
    answers = forms.IntegerField(
        label="Answers of each source",
        initial=USUAL_SIZE,
        min_value=2,
        max_value=auditing.MOST_ANSWERS,
        help_text="A larger number adds to what was drawn before.",
    )


def page(request: HttpRequest, name: str) -> HttpResponseBase:
    dataset = get_object_or_404(Dataset, name=name)
    form = AuditForm(request.POST or None, label_suffix="")
    if form.is_valid():
        size = form.cleaned_data["answers"]
        file_format = request.POST.get("sheet")
        try:
            if file_format in auditing.SHEET_FORMATS:
                return sheet(name, size, file_format)
            offload(auditing.open_study, name, size).result()
            return redirect("audit", name)
        except UserError as error:
            form.add_error(None, str(error))
    open_studies = [study for study in auditing.studies_of(dataset) if study.state == study.State.OPEN]
    context = {"dataset": dataset, "form": form, "rows": auditing.progress(dataset)}
    return render(request, "console/audit.html", context | {"study": open_studies[-1] if open_studies else None})
