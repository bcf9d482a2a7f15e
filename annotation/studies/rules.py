"""One version of a study's protocol, ready for use. Versions never change, so each is read once."""

from dataclasses import dataclass
from functools import cached_property

from annotation.site.markdown import markdown
from annotation.studies.page import Page
from annotation.studies.protocol import Protocol


@dataclass(frozen=True)
class Rules:
    study_id: int
    source_id: int
    version: int
    page: Page[Protocol]
    protocol: Protocol  # of the page's own subclass
    quota: int
    practice: list[int]
    checks: list[list[int]]

    @cached_property
    def consent(self) -> str:
        return markdown(self.protocol.consent)

    @cached_property
    def instructions(self) -> str:
        return markdown(self.protocol.instructions or self.page.instructions(self.protocol))
