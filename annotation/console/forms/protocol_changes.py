"""Bringing a study's Edit form up to date with what someone else has saved since it was opened."""

from typing import Any, NamedTuple

from django import forms

from annotation.studies.protocol import Protocol


class Change(NamedTuple):
    field: forms.BoundField
    before: str
    now: str
    is_contested: bool  # the form gives this setting a third value


def catch_up(form: forms.Form, opened: Protocol, current: Protocol) -> tuple[dict[str, Any], list[Change]]:
    """The form's data with the others' changes in every setting that it left alone, and all their changes."""
    data = {field.name: field.data for field in form}
    changes = []
    for field in form:
        if field.field.disabled:  # no edit changes it, though versions from before and after a renaming differ in it
            continue
        typed = _comparable(field, field.data)
        before = _comparable(field, getattr(opened, field.name))
        now = _comparable(field, getattr(current, field.name))
        if before == now:
            continue
        if typed == before:
            data[field.name] = getattr(current, field.name)
        changes.append(Change(field, _in_words(before), _in_words(now), typed not in (before, now)))
    return data, changes


def _comparable(field: forms.BoundField, value: Any) -> Any:
    """The same for a stored value as for what a browser sends back for it."""
    try:
        value = field.field.to_python(value)
    except forms.ValidationError:
        return value
    if isinstance(value, str):
        return value.replace("\r\n", "\n")
    if isinstance(value, list):
        return sorted(value)
    return value


def _in_words(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return ", ".join(value)
    return "" if value is None else str(value)
