"""The study form, made from the same schema that checks a study file."""

from collections.abc import Iterator
from typing import Any

from django import forms

from annotation.console.forms.schema import SchemaForm
from annotation.studies import lifecycle
from annotation.studies.models import Study
from annotation.studies.page import Page
from annotation.studies.protocol import Protocol
from benchmarks.errors import UserError
from benchmarks.store.models import Dataset

SECTIONS = {"name": "Design", "title": "What raters read", "practice": "Quality", "platform": "Recruiting and pay"}


class ProtocolForm(SchemaForm):
    def __init__(self, page: Page, dataset: Dataset, study: Study | None, data: Any) -> None:
        super().__init__(page.protocol, data, study.protocol if study else None)
        self.page = page
        self.dataset = dataset
        self.study = study
        del self.fields["dataset"]
        if study:
            for name in self.fields.keys() & page.protocol.fixed:
                self.fields[name].disabled = True

    def sections(self) -> Iterator[tuple[str, list[forms.BoundField]]]:
        """A kind's own settings join the first section, after the study's name."""
        sections: dict[str, list[forms.BoundField]] = {}
        heading = ""
        for name in Protocol.__struct_fields__:
            if name in self.fields:
                heading = SECTIONS.get(name, heading)
                sections.setdefault(heading, []).append(self[name])
        sections["Design"][1:1] = [self[name] for name in self.fields if name not in Protocol.__struct_fields__]
        return iter(sections.items())

    def checked(self, entered: dict[str, Any]) -> Protocol:
        protocol = lifecycle.parse(entered | {"dataset": self.dataset.name}, self.page)
        if self.study:
            lifecycle.check_revision(self.study, protocol)
        elif Study.objects.filter(name=protocol.name) or self.dataset.source_set.filter(name=protocol.name):
            raise UserError("`name` is already taken")
        return protocol
