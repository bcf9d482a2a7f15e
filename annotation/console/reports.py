from concurrent.futures import Future, wait
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.utils.http import urlencode

from annotation.datasets import publishing, reporting
from annotation.jobs.offload import PATIENCE_SECONDS, offload
from annotation.raters import settling
from annotation.site.downloads import attachment
from benchmarks.analysis.estimates import Options, Report
from benchmarks.output import export, formats
from benchmarks.output.layout import views
from benchmarks.store.models import Dataset


def _pending(request: HttpRequest, name: str) -> tuple["Future[Report]", str]:
    """A dataset's report, or without a name the overview."""
    as_of = request.GET.get("as_of", "")
    if not name:
        return reporting.overview(as_of)
    return reporting.report(get_object_or_404(Dataset, name=name), Options.parse(request.GET.dict()), as_of)


def page(request: HttpRequest, name: str = "") -> HttpResponse:
    future, as_of = _pending(request, name)
    context: dict[str, Any] = {"query": urlencode(request.GET.dict() | {"as_of": as_of})}
    if name:
        context |= {"dataset": Dataset.named(name), "options": Options.parse(request.GET.dict())}
    if wait([future], PATIENCE_SECONDS).done:
        report = future.result()
        context["models"] = dict.fromkeys(row.source for table in report.tables if table.plot for row in table.rows)
        context |= {"report": report, "views": views(report), "formats": formats.FORMATS, "exports": export.FORMATS}
    return render(request, "console/report.html", context)


def plot(request: HttpRequest, index: int, file_format: str, name: str = "") -> HttpResponse:
    types = {"png": "image/png", "pdf": "application/pdf"}
    if file_format not in types:
        raise Http404
    report = _pending(request, name)[0].result()
    return HttpResponse(offload(formats.plot, report, file_format, index).result(), types[file_format])


def download(request: HttpRequest, file_format: str, name: str = "") -> HttpResponseBase:
    if file_format not in formats.FORMATS:
        raise Http404
    content = offload(formats.render, _pending(request, name)[0].result(), file_format).result()
    filename = f"{name or 'overview'}-report.{file_format.replace('text', 'txt')}"
    return attachment(filename, lambda path: path.write_bytes(content))


def publication(request: HttpRequest, name: str) -> HttpResponseBase:
    settling.settle(get_object_or_404(Dataset, name=name))
    return attachment(f"{name}.zip", lambda path: offload(publishing.publish_to, name, path).result())
