"""The study form, made from the same schema that checks a study file."""

from collections.abc import Iterator
from typing import Any

import msgspec
from django import forms
from msgspec import inspect

from annotation import studies
from annotation.models import Study
from annotation.page import Page
from annotation.protocol import Protocol
from benchmarks.errors import UserError
from benchmarks.models import Dataset, Source

SECTIONS = {"name": "Design", "title": "What raters read", "practice": "Quality", "platform": "Recruiting and pay"}
LONG_TEXT = 5000


class Listed(forms.CharField):
    """A list, or with `pairs` a table of tag=value, written with commas."""

    def __init__(self, pairs: bool, **options: Any) -> None:
        super().__init__(**options)
        self.pairs = pairs

    def prepare_value(self, value: Any) -> Any:
        if isinstance(value, dict):
            value = ["=".join(pair) for pair in value.items()]
        return ", ".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> Any:
        entries = [entry.strip() for entry in (self.prepare_value(value) or "").split(",") if entry.strip()]
        if self.pairs and not all("=" in entry for entry in entries):
            raise forms.ValidationError("Write each as tag=value.")
        return dict(map(str.strip, entry.split("=", 1)) for entry in entries) if self.pairs else entries  # type: ignore[misc]


def _field(schema: inspect.Type, **options: Any) -> forms.Field:
    def choices(literal: Any) -> list[tuple[str, str]]:
        return [(value, value.replace("_", " ").capitalize()) for value in literal.values]

    match schema:
        case inspect.UnionType():
            return _field(schema.types[0], **options)
        case inspect.BoolType():
            return forms.BooleanField(**options)
        case inspect.IntType():
            return forms.IntegerField(min_value=schema.ge, max_value=schema.le, **options)
        case inspect.FloatType():
            return forms.FloatField(min_value=schema.ge, max_value=schema.le, **options)
        case inspect.LiteralType():
            return forms.ChoiceField(choices=choices(schema), **options)
        case inspect.ListType(item_type=inspect.LiteralType() as literal):
            return forms.MultipleChoiceField(choices=choices(literal), widget=forms.CheckboxSelectMultiple, **options)
        case inspect.StrType():
            rows = 2 + options["initial"].count("\n") * 3 // 2 if options["initial"] else 2
            widget = forms.Textarea({"rows": rows}) if (schema.max_length or 0) > LONG_TEXT else None
            return forms.CharField(widget=widget, **options)
    return Listed(isinstance(schema, inspect.DictType), **options)


class ProtocolForm(forms.Form):
    def __init__(self, page: Page, dataset: Dataset, study: Study | None, data: Any) -> None:
        super().__init__(data, label_suffix="")
        self.page, self.dataset, self.study = page, dataset, study
        self.current = study.rules.protocol if study else page.protocol(name="", dataset=dataset.name)
        schema: Any = inspect.type_info(page.protocol)
        for field in (field for field in schema.fields if field.name != "dataset"):
            self.fields[field.name] = _field(
                field.type,
                required=field.required,
                initial=getattr(self.current, field.name),
                help_text=page.protocol.help[field.name],
                disabled=bool(study) and field.name in page.protocol.fixed,
            )

    def sections(self) -> Iterator[tuple[str, list[forms.BoundField]]]:
        """A kind's own settings join the first section."""
        found: dict[str, list[forms.BoundField]] = {}
        heading = ""
        for name in (name for name in Protocol.__struct_fields__ if name in self.fields):
            heading = SECTIONS.get(name, heading)
            found.setdefault(heading, []).append(self[name])
        found["Design"][1:1] = [self[name] for name in self.fields if name not in Protocol.__struct_fields__]
        return iter(found.items())

    def clean(self) -> dict[str, Any]:
        given = {name: value for name, value in self.cleaned_data.items() if value is not None}
        given = {
            name: value.replace("\r\n", "\n") if isinstance(value, str) else value for name, value in given.items()
        }
        try:
            if not self.errors:
                protocol = studies.parse(given | {"dataset": self.dataset.name}, self.page)
                if self.study:
                    studies.check_revision(self.study, protocol)
                elif Study.objects.filter(name=protocol.name) or Source.objects.filter(
                    dataset=self.dataset, name=protocol.name
                ):
                    raise UserError("`name` is already taken")
                return msgspec.to_builtins(protocol)
        except UserError as error:
            named = str(error).split("`")[1] if str(error).startswith("`") else None
            self.add_error(named if named in self.fields else None, str(error).replace("`", ""))
        return given
