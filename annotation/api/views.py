import json
from typing import Any

from django.core.files.uploadedfile import SimpleUploadedFile
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api import serializers
from annotation.api.paging import ItemPaging
from annotation.datasets import downloads, reporting, work
from annotation.jobs import queue
from annotation.jobs.models import Job
from annotation.jobs.offload import offload
from annotation.quality import auditing
from annotation.site import uploads
from annotation.studies import lifecycle
from annotation.studies.models import Study
from benchmarks.analysis.estimates import Options
from benchmarks.errors import UserError
from benchmarks.store.models import Dataset, Item


class Datasets(viewsets.ReadOnlyModelViewSet):
    queryset = Dataset.objects.filter(hidden=False)
    serializer_class = serializers.DatasetSerializer
    lookup_field, lookup_value_regex = "name", "[^/]+"

    @extend_schema(responses=serializers.ItemSerializer(many=True))
    @action(detail=True, pagination_class=ItemPaging)
    def items(self, request: Request, name: str) -> Response:
        page = self.paginate_queryset(Item.objects.filter(dataset=self.get_object()).defer("solution"))
        return self.get_paginated_response(serializers.ItemSerializer(page, many=True).data)

    @extend_schema(parameters=[serializers.ReportOptions], responses=serializers.EstimateSerializer(many=True))
    @action(detail=True, pagination_class=None)
    def report(self, request: Request, name: str) -> Response:
        """Every estimate, as `report --format json` gives them."""
        future, _ = reporting.report(self.get_object(), Options.parse(request.query_params.dict()))
        return Response(list(future.result().records()))

    @extend_schema(responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    @action(detail=True, url_path="export/(?P<file_format>csv|jsonl|xlsx)")
    def export(self, request: Request, name: str, file_format: str) -> HttpResponseBase:
        """One row per answer."""
        return downloads.answers(request, name, file_format)

    @extend_schema(request=serializers.AuditSerializer, responses={201: serializers.StudySerializer})
    @action(detail=True, methods=["post"])
    def audit(self, request: Request, name: str) -> HttpResponseBase:
        """Draw answers for people to check, and open a study of them. With `sheet`, get a file to fill in."""
        given = serializers.AuditSerializer(data=request.data)
        given.is_valid(raise_exception=True)
        name, size = self.get_object().name, given.validated_data["answers"]
        if file_format := given.validated_data.get("sheet"):
            return downloads.sheet(name, size, file_format)
        study = Study.objects.get(id=offload(auditing.open_study, name, size).result())
        return Response(serializers.StudySerializer(study).data, 201)


class Imports(viewsets.GenericViewSet):
    serializer_class = serializers.ImportSerializer

    @extend_schema(responses={202: serializers.JobSerializer})
    def create(self, request: Request) -> Response:
        """Import items or answers. Follow the job that is returned until it is done or has failed."""
        (given := self.get_serializer(data=request.data)).is_valid(raise_exception=True)
        options = dict(given.validated_data)
        rows = [SimpleUploadedFile("rows.json", json.dumps(options.pop("rows", [])).encode())]
        dataset, upload = options.pop("dataset"), uploads.save(options.pop("files", None) or rows)
        job = queue.start(f"Import into {dataset}", work.import_upload, upload=upload, dataset=dataset, options=options)
        return Response(serializers.JobSerializer(get_object_or_404(Job, id=job.id)).data, 202)


class Jobs(viewsets.ReadOnlyModelViewSet):
    queryset = Job.objects.all()
    serializer_class = serializers.JobSerializer


class Studies(mixins.UpdateModelMixin, viewsets.ReadOnlyModelViewSet):
    queryset = Study.ready().select_related("dataset")
    serializer_class = serializers.StudySerializer
    http_method_names = ["get", "post", "patch", "head", "options"]

    @extend_schema(request={"application/json": OpenApiTypes.OBJECT}, responses={201: serializers.StudySerializer})
    def create(self, request: Request) -> Response:
        """Open a study. The body has the settings of a study file."""
        if type(request.data) is not dict:
            raise UserError("Send the study's settings as a JSON object.")
        return Response(
            self.get_serializer(self.queryset.get(id=offload(lifecycle.open_study, request.data).result())).data, 201
        )

    def perform_update(self, serializer: Any) -> None:
        lifecycle.set_state(serializer.instance, serializer.validated_data.get("state", ""))
