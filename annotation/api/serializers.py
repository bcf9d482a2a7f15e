from typing import Any

import msgspec
from rest_framework import serializers

from annotation.jobs.models import Job
from annotation.quality.auditing import SHEET_FORMATS
from annotation.studies.models import Study
from benchmarks import limits
from benchmarks.analysis.estimates import COLUMNS
from benchmarks.errors import some
from benchmarks.kinds.qa.audits import USUAL_SIZE
from benchmarks.store import history
from benchmarks.store.models import Dataset, Entry, Item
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
    update = serializers.BooleanField(required=False)  # type: ignore[assignment]
    earlier_answers = serializers.ChoiceField(["keep", "drop"], required=False)
    columns = serializers.DictField(child=serializers.CharField(), required=False, help_text="Our name to theirs.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if bool(attrs.get("files")) == bool(attrs.get("rows")):
            raise serializers.ValidationError("Send either `files` or `rows`.")
        return attrs


class StrictSerializer(serializers.Serializer):
    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        """A misspelt or empty `source` must not come to mean the whole dataset."""
        unknown = self.initial_data.keys() - self.fields.keys()
        if unknown:
            raise serializers.ValidationError(
                f"There is no field {some(sorted(unknown))}. Use {', '.join(self.fields)}."
            )
        empty = [name for name, value in self.initial_data.items() if value == ""]
        if empty:
            raise serializers.ValidationError(f"{some(empty)} is empty.")
        return attrs


class RenameSerializer(StrictSerializer):
    source = serializers.CharField(
        required=False, help_text="A model, a group of people or a study. Otherwise the dataset."
    )  # type: ignore[assignment]
    to = serializers.CharField()


class ConfirmedSerializer(StrictSerializer):
    confirm = serializers.BooleanField(default=False, help_text="Without it, the reply only says what would go.")
    collected_too = serializers.BooleanField(default=False, help_text="Even answers that people gave here.")


class RemoveSerializer(ConfirmedSerializer):
    source = serializers.CharField(required=False, help_text="Only this model, group of people or study.")  # type: ignore[assignment]
    item = serializers.CharField(required=False, help_text="Only retire this item.")


class UndoSerializer(ConfirmedSerializer):
    number = serializers.IntegerField(min_value=1, help_text="Of an entry in the history.")


class PreviewSerializer(serializers.Serializer):
    question = serializers.CharField()
    going = serializers.ListField(child=serializers.CharField())
    notes = serializers.ListField(child=serializers.CharField())
    collected = serializers.IntegerField(help_text="How many of the answers that go were given here, by people.")
    way_back = serializers.CharField()


class EntrySerializer(serializers.ModelSerializer):
    description = serializers.SerializerMethodField()

    class Meta:
        model = Entry
        fields = ["number", "action", "description", "by", "made", "undone"]

    def get_description(self, entry: Entry) -> str:
        return history.in_words(entry)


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
        return msgspec.to_builtins(study.protocol)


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
