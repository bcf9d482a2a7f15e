"""Forms made from the schemas that check the same settings in files and commands."""

from typing import Any

import msgspec
from django import forms
from msgspec import inspect

from benchmarks import schemas
from benchmarks.errors import UserError

LONG_TEXT = 5000


class Listed(forms.CharField):
    """A list, or with `pairs` a table of tag=value, written with commas."""

    def __init__(self, pairs: bool, **options: Any) -> None:
        super().__init__(**options)
        self.pairs = pairs

    def prepare_value(self, value: Any) -> Any:
        if isinstance(value, dict):
            value = ["=".join(pair) for pair in value.items()]
        return ", ".join(map(str, value)) if isinstance(value, list) else value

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


class SchemaForm(forms.Form):
    """A field for each of the schema's, explained by its `help`. Its cleaned data is the checked settings."""

    def __init__(self, schema: Any, data: Any, current: Any = None, **options: Any) -> None:
        super().__init__(data, label_suffix="", **options)
        self.schema = schema
        described: Any = inspect.type_info(schema)
        for field in described.fields:
            default = None if field.default is msgspec.NODEFAULT else field.default
            self.fields[field.name] = _field(
                field.type,
                required=field.required,
                initial=getattr(current, field.name, default),
                help_text=schema.help.get(field.name, ""),
            )

    def checked(self, given: dict[str, Any]) -> Any:
        return schemas.parse(given, self.schema, "this form", strict=False)

    def clean(self) -> dict[str, Any]:
        given = {
            name: value.replace("\r\n", "\n") if isinstance(value, str) else value
            for name, value in self.cleaned_data.items()
            if value is not None
        }
        try:
            if not self.errors:
                return msgspec.to_builtins(self.checked(given))
        except UserError as error:
            named = str(error).split("`")[1].partition("[")[0] if str(error).startswith("`") else None
            self.add_error(named if named in self.fields else None, str(error).replace("`", ""))
        return given
