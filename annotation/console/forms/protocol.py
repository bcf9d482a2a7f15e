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
        super().__init__(page.protocol, data, study and study.rules.protocol)
        self.page, self.dataset, self.study = page, dataset, study
        del self.fields["dataset"]
        for name in self.fields.keys() & page.protocol.fixed:
            self.fields[name].disabled = bool(study)

    def sections(self) -> Iterator[tuple[str, list[forms.BoundField]]]:
        """A kind's own settings join the first section."""
        found: dict[str, list[forms.BoundField]] = {}
        heading = ""
        for name in (name for name in Protocol.__struct_fields__ if name in self.fields):
            heading = SECTIONS.get(name, heading)
            found.setdefault(heading, []).append(self[name])
        found["Design"][1:1] = [self[name] for name in self.fields if name not in Protocol.__struct_fields__]
        return iter(found.items())

    def checked(self, given: dict[str, Any]) -> Protocol:
        protocol = lifecycle.parse(given | {"dataset": self.dataset.name}, self.page)
        if self.study:
            lifecycle.check_revision(self.study, protocol)
        elif Study.objects.filter(name=protocol.name) or self.dataset.source_set.filter(name=protocol.name):
            raise UserError("`name` is already taken")
        return protocol
