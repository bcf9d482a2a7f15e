import codecs
import shutil
import tempfile
from collections.abc import Callable
from concurrent.futures import wait
from pathlib import Path

from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.utils.http import urlencode

from annotation import publishing, reporting
from annotation.site.offload import PATIENCE_SECONDS, offload
from benchmarks.models import Dataset
from benchmarks.reports import export, formats
from benchmarks.reports.estimates import Options, Report
from benchmarks.reports.layout import views


def _report(request: HttpRequest, dataset: Dataset) -> Report:
    return reporting.report(dataset, Options.parse(request.GET.dict()), request.GET.get("as_of", ""))[0].result()


def page(request: HttpRequest, name: str) -> HttpResponse:
    dataset = get_object_or_404(Dataset, name=name)
    options = Options.parse(request.GET.dict())
    future, as_of = reporting.report(dataset, options, request.GET.get("as_of", ""))
    context = {"dataset": dataset, "options": options, "query": urlencode(request.GET.dict() | {"as_of": as_of})}
    if wait([future], PATIENCE_SECONDS).done:
        report = future.result()
        context["models"] = dict.fromkeys(row.source for table in report.tables if table.plot for row in table.rows)
        context |= {"report": report, "views": views(report), "formats": formats.FORMATS, "exports": export.FORMATS}
    return render(request, "console/report.html", context)


def plot(request: HttpRequest, name: str, index: int, file_format: str) -> HttpResponse:
    types = {"png": "image/png", "pdf": "application/pdf"}
    if file_format not in types:
        raise Http404
    report = _report(request, get_object_or_404(Dataset, name=name))
    return HttpResponse(offload(formats.plot, report, file_format, index).result(), types[file_format])


def download(request: HttpRequest, name: str, file_format: str) -> HttpResponseBase:
    if file_format not in formats.FORMATS:
        raise Http404
    report = _report(request, get_object_or_404(Dataset, name=name))
    content = offload(formats.render, report, file_format).result()
    return attachment(f"{name}-report.{file_format.replace('text', 'txt')}", lambda path: path.write_bytes(content))


def answers(request: HttpRequest, name: str, file_format: str) -> HttpResponseBase:
    if file_format not in export.FORMATS:
        raise Http404
    get_object_or_404(Dataset, name=name)
    return attachment(
        f"{name}-answers.{file_format}", lambda path: offload(reporting.export_to, name, file_format, path).result()
    )


def publication(request: HttpRequest, name: str) -> HttpResponseBase:
    reporting.settle(get_object_or_404(Dataset, name=name))
    return attachment(f"{name}.zip", lambda path: offload(publishing.publish_to, name, path).result())


def attachment(filename: str, write: Callable[[Path], object]) -> FileResponse:
    file = tempfile.TemporaryFile()  # noqa: SIM115 - the response closes it
    with tempfile.TemporaryDirectory() as scratch:
        write(path := Path(scratch) / "download")
        if filename.endswith(".csv"):
            file.write(codecs.BOM_UTF8)  # without it Excel misreads every letter outside ASCII
        with path.open("rb") as written:
            shutil.copyfileobj(written, file)
    file.seek(0)
    response = FileResponse(file, as_attachment=True, filename=filename)
    response.block_size = 1 << 18
    return response
