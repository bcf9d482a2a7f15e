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
        if not self.pairs:
            return entries
        table = {}
        for entry in entries:
            tag, equals, tag_value = entry.partition("=")
            if not equals:
                raise forms.ValidationError("Write each as tag=value.")
            table[tag.strip()] = tag_value.strip()
        return table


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
            if (schema.max_length or 0) <= LONG_TEXT:
                return forms.CharField(**options)
            line_breaks = (options["initial"] or "").count("\n")
            return forms.CharField(widget=forms.Textarea({"rows": 2 + line_breaks * 3 // 2}), **options)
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

    def checked(self, entered: dict[str, Any]) -> Any:
        return schemas.parse(entered, self.schema, "this form", strict=False)

    def clean(self) -> dict[str, Any]:
        entered = {}
        for name, value in self.cleaned_data.items():
            if isinstance(value, str):
                entered[name] = value.replace("\r\n", "\n")
            elif value is not None:
                entered[name] = value
        if self.errors:
            return entered
        try:
            return msgspec.to_builtins(self.checked(entered))
        except UserError as error:
            self.add_error(self._field_named_by(str(error)), str(error).replace("`", ""))
            return entered

    def _field_named_by(self, message: str) -> str | None:
        """A message about one setting begins with it, in backticks."""
        if not message.startswith("`"):
            return None
        name = message.split("`")[1].partition("[")[0]
        return name if name in self.fields else None
