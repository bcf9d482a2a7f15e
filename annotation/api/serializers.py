from typing import Any

import msgspec
from rest_framework import serializers

from annotation.jobs.models import Job
from annotation.quality.auditing import SHEET_FORMATS
from annotation.studies.models import Study
from benchmarks import limits
from benchmarks.analysis.estimates import COLUMNS
from benchmarks.kinds.qa.audits import USUAL_SIZE
from benchmarks.store.models import Dataset, Item
from benchmarks.store.writing.batch import DATASET_NAME


class DatasetSerializer(serializers.ModelSerializer):
    kind = serializers.CharField(source="kind_name")

    class Meta:
        model = Dataset
        fields = ["name", "kind", "credit", "licence"]


class ItemSerializer(serializers.ModelSerializer):
    """Without the solution."""

    class Meta:
        model = Item
        fields = ["key", "ask", "role", "parent", "tags", "content"]


class JobSerializer(serializers.ModelSerializer):
    class Meta:
        model = Job
        fields = ["id", "title", "state", "step", "done", "total", "result"]


class ImportSerializer(serializers.Serializer):
    dataset = serializers.RegexField(rf"^{DATASET_NAME}$")
    files = serializers.ListField(
        child=serializers.FileField(), required=False, help_text="Anything that `import` reads."
    )
    rows = serializers.ListField(
        child=serializers.DictField(), required=False, help_text="Or the rows of a plain table."
    )
    model = serializers.CharField(required=False)
    people = serializers.CharField(required=False)
    kind = serializers.CharField(required=False)
    grader = serializers.CharField(required=False)
    credit = serializers.CharField(required=False)
    licence = serializers.CharField(required=False)
    attempts = serializers.IntegerField(required=False, min_value=1, max_value=limits.ATTEMPTS)
    skip_unknown = serializers.BooleanField(required=False)
    columns = serializers.DictField(child=serializers.CharField(), required=False, help_text="Our name to theirs.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if bool(attrs.get("files")) == bool(attrs.get("rows")):
            raise serializers.ValidationError("Send either `files` or `rows`.")
        return attrs


class AuditSerializer(serializers.Serializer):
    answers = serializers.IntegerField(default=USUAL_SIZE, help_text="Of each source.")
    sheet = serializers.ChoiceField(SHEET_FORMATS, required=False)


class StudySerializer(serializers.ModelSerializer):
    dataset = serializers.CharField(source="dataset.name", read_only=True)
    link = serializers.CharField(read_only=True)
    state = serializers.ChoiceField(["open", "paused", "closed"])
    protocol = serializers.SerializerMethodField()

    class Meta:
        model = Study
        fields = ["id", "name", "dataset", "state", "version", "link", "protocol"]
        read_only_fields = ["name", "version"]

    def get_protocol(self, study: Study) -> dict[str, Any]:
        return msgspec.to_builtins(study.rules.protocol)


class ReportOptions(serializers.Serializer):
    by = serializers.CharField(required=False)
    attempts = serializers.IntegerField(required=False)
    anchor = serializers.CharField(required=False)
    style_control = serializers.BooleanField(required=False)
    experts = serializers.BooleanField(required=False)


def _column(name: str) -> serializers.Field:
    if name in ("attempts", "items", "raters", "answers"):
        return serializers.IntegerField(allow_null=True)
    is_figure = name in ("value", "se", "low", "high", "p")
    return serializers.FloatField(allow_null=True) if is_figure else serializers.CharField(allow_blank=True)


EstimateSerializer = type("Estimate", (serializers.Serializer,), {name: _column(name) for name in COLUMNS})
