from django.shortcuts import get_object_or_404
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotation import reporting
from benchmarks.models import Dataset
from benchmarks.reports.estimates import Options


@api_view()
def report(request: Request, name: str) -> Response:
    future, _ = reporting.report(get_object_or_404(Dataset, name=name), Options.parse(request.query_params.dict()))
    return Response(list(future.result().records()))
