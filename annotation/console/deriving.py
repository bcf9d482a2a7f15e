from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotation.console.forms.schema import SchemaForm
from annotation.console.forms.updating import UpdateForm
from annotation.datasets import work
from annotation.jobs import queue
from benchmarks.kinds.deriving import recipes
from benchmarks.store.models import Dataset
from benchmarks.store.writing.batch import DATASET_NAME


class Target(UpdateForm):
    field_order = ["dataset"]

    dataset = forms.RegexField(rf"^{DATASET_NAME}\Z", help_text="A new name, or that of the dataset to add to.")


def page(request: HttpRequest) -> HttpResponse:
    origin = request.GET.get("from", "").replace("\0", "")
    dataset = Dataset.named(origin) if origin else None
    offered = []
    for name, (_, recipe) in recipes(dataset).items():
        data = request.POST if request.POST.get("recipe") == name else None
        target = Target(data, prefix=name, label_suffix="", initial={"dataset": f"{origin}-{name}".lstrip("-")})
        settings = SchemaForm(recipe, data, prefix=name)
        if target.is_valid() and settings.is_valid():
            options = target.cleaned_data | {"by": request.user.get_username()}
            arguments = {"dataset": options.pop("dataset"), "recipe": name, "origin": origin}
            job = queue.start(
                f"Derive {arguments['dataset']}",
                work.derive,
                settings=settings.cleaned_data,
                options=options,
                **arguments,
            )
            return redirect("job", job.id)
        if recipe.needs_origin == bool(origin):
            offered.append(
                (name, recipe.__doc__, [target["dataset"], *settings, target["update"], target["earlier_answers"]])
            )
    return render(request, "console/derive.html", {"dataset": dataset, "recipes": offered})
