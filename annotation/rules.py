"""One version of a study's protocol, ready for use. Versions never change, so each is read once."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import msgspec

from annotation.models import ProtocolVersion
from annotation.page import Page
from annotation.pages import get_page
from annotation.text import markdown


@dataclass(frozen=True)
class Rules:
    study_id: int
    source_id: int
    version: int
    page: Page
    protocol: Any  # the page's own subclass of Protocol
    quota: int
    practice: list[int]
    checks: list[list[int]]

    @cached_property
    def consent(self) -> str:
        return markdown(self.protocol.consent)

    @cached_property
    def instructions(self) -> str:
        return markdown(self.protocol.instructions or self.page.instructions(self.protocol))


@lru_cache(maxsize=256)
def rules_for(slug: str, number: int) -> Rules:
    stored = ProtocolVersion.objects.select_related("study__dataset").get(study__slug=slug, number=number)
    page = get_page(stored.study.dataset.kind_name)
    protocol = msgspec.convert(stored.protocol, page.protocol)
    page = page.for_asks(protocol.asks)
    return Rules(
        stored.study_id, stored.study.source_id, number, page, protocol, stored.quota, stored.practice, stored.checks
    )
