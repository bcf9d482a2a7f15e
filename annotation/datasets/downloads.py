"""Files that both the console and the API send."""

from django.http import Http404, HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404

from annotation.datasets import reporting
from annotation.jobs.offload import offload
from annotation.quality import auditing
from annotation.site.downloads import attachment
from benchmarks.output import export
from benchmarks.store.models import Dataset


def answers(request: HttpRequest, name: str, file_format: str) -> HttpResponseBase:
    if file_format not in export.FORMATS:
        raise Http404
    get_object_or_404(Dataset, name=name)
    return attachment(
        f"{name}-answers.{file_format}", lambda path: offload(reporting.export_to, name, file_format, path).result()
    )


def sheet(name: str, size: int, file_format: str) -> HttpResponseBase:
    return attachment(
        f"{name}-audit.{file_format}",
        lambda path: offload(auditing.write_sheet_to, name, size, file_format, path).result(),
    )
