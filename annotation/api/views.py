import json
from typing import Any

from django.core.files.uploadedfile import SimpleUploadedFile
from django.http.response import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer

from annotation.api import serializers
from annotation.api.paging import ItemPaging
from annotation.datasets import correcting, downloads, reporting, work
from annotation.datasets.correcting import Target
from annotation.jobs import queue
from annotation.jobs.models import Job
from annotation.jobs.offload import offload
from annotation.quality import auditing
from annotation.site import uploads
from annotation.studies import lifecycle
from annotation.studies.models import Study
from benchmarks.analysis.estimates import Options
from benchmarks.errors import UserError
from benchmarks.store.models import Dataset, Entry, Item

CORRECTION_RESPONSES = {200: serializers.PreviewSerializer, 202: serializers.JobSerializer}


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
        given = _valid(serializers.AuditSerializer, request)
        name = self.get_object().name
        size = given["answers"]
        if "sheet" in given:
            return downloads.sheet(name, size, given["sheet"])
        study = Study.objects.get(id=offload(auditing.open_study, name, size).result())
        return Response(serializers.StudySerializer(study).data, 201)

    @extend_schema(responses=serializers.EntrySerializer(many=True))
    @action(detail=True)
    def history(self, request: Request, name: str) -> Response:
        """Its imports and corrections, the earliest first."""
        page = self.paginate_queryset(Entry.objects.filter(dataset=self.get_object()))
        return self.get_paginated_response(serializers.EntrySerializer(page, many=True).data)

    @extend_schema(request=serializers.RenameSerializer, responses={200: OpenApiTypes.OBJECT})
    @action(detail=True, methods=["post"])
    def rename(self, request: Request, name: str) -> Response:
        """Rename the dataset, or one of its sources or studies."""
        given = _valid(serializers.RenameSerializer, request)
        by = request.user.get_username()
        done = offload(correcting.rename, self.get_object().name, given.get("source", ""), given["to"], by).result()
        return Response({"detail": done})

    @extend_schema(request=serializers.RemoveSerializer, responses=CORRECTION_RESPONSES)
    @action(detail=True, methods=["post"])
    def remove(self, request: Request, name: str) -> Response:
        """Remove the dataset or one of its sources or studies, or retire an item."""
        given = _valid(serializers.RemoveSerializer, request)
        target = Target(self.get_object().name, given.get("source", ""), given.get("item", ""))
        return _preview_or_start(request, target, given)

    @extend_schema(request=serializers.UndoSerializer, responses=CORRECTION_RESPONSES)
    @action(detail=True, methods=["post"])
    def undo(self, request: Request, name: str) -> Response:
        """Undo an import, an update or the retiring of an item."""
        given = _valid(serializers.UndoSerializer, request)
        return _preview_or_start(request, Target(self.get_object().name, undo=given["number"]), given)


def _valid(serializer: type[Serializer], request: Request) -> dict[str, Any]:
    given = serializer(data=request.data)
    given.is_valid(raise_exception=True)
    return dict(given.validated_data)


def _preview_or_start(request: Request, target: Target, given: dict[str, Any]) -> Response:
    preview = offload(correcting.preview, target).result()
    if not given["confirm"]:
        return Response(serializers.PreviewSerializer(preview).data)
    if preview.collected and not given["collected_too"]:
        raise UserError(
            f"People gave {preview.collected:,} of these answers here. To let those go, add `collected_too`."
        )
    return _accepted(work.start_correction(preview, request.user.get_username(), given["collected_too"]))


def _accepted(job: Job) -> Response:
    job.refresh_from_db()
    return Response(serializers.JobSerializer(job).data, 202)


class Imports(viewsets.GenericViewSet):
    serializer_class = serializers.ImportSerializer

    @extend_schema(responses={202: serializers.JobSerializer})
    def create(self, request: Request) -> Response:
        """Import items or answers. Follow the job that is returned until it is done or has failed."""
        options = _valid(serializers.ImportSerializer, request)
        options["by"] = request.user.get_username()
        dataset = options.pop("dataset")
        rows = SimpleUploadedFile("rows.json", json.dumps(options.pop("rows", [])).encode())
        upload = uploads.save(options.pop("files", None) or [rows])
        title = f"Import into {dataset}"
        return _accepted(queue.start(title, work.import_upload, upload=upload, dataset=dataset, options=options))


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
