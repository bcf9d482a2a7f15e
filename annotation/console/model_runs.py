from types import SimpleNamespace

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotation.console.forms.schema import SchemaForm
from annotation.datasets import model_runs, work
from annotation.jobs import queue
from annotation.jobs.models import Job
from annotation.jobs.offload import offload
from benchmarks.errors import UserError
from benchmarks.kinds.registry import KINDS
from benchmarks.llm.settings import TASKS
from benchmarks.store.models import Dataset


def page(request: HttpRequest, name: str) -> HttpResponse:
    """The first press says how many calls it will make. The second, with the same settings, starts it."""
    dataset = get_object_or_404(Dataset, name=name)
    tasks = _tasks_for(dataset)
    task = request.GET.get("task", "")
    if task not in tasks:
        task = tasks[0]
    form = SchemaForm(TASKS[task], request.POST or None, _earlier_settings(request))
    forecast = ""
    if form.is_valid():
        try:
            forecast = offload(model_runs.forecast, name, task, form.cleaned_data, settings.KEY_ENDPOINTS).result()
        except UserError as error:
            form.add_error(None, str(error).replace("`", ""))
    if forecast and request.POST.get("start") == forecast:
        title = f"{form.cleaned_data['model']} on {name}"
        job = queue.start(title, work.run_model, dataset=name, task=task, fields=form.cleaned_data)
        return redirect("job", job.id)
    others = [(other, TASKS[other].__doc__) for other in tasks if other != task]
    context = {"dataset": dataset, "form": form, "about": TASKS[task].__doc__, "others": others, "forecast": forecast}
    return render(request, "console/model_run.html", context)


def _tasks_for(dataset: Dataset) -> list[str]:
    possible: set[str] = set()
    for kind in dataset.possible_kinds():
        possible.update(KINDS[kind.name].model_tasks)
    return [task for task in TASKS if task in possible]


def _earlier_settings(request: HttpRequest) -> SimpleNamespace | None:
    """Those of the job whose page linked here."""
    job_id = request.GET.get("job", "")
    if not job_id.isdecimal():
        return None
    job = get_object_or_404(Job, id=job_id, work=work.run_model.__name__)
    return SimpleNamespace(**job.arguments["fields"])
