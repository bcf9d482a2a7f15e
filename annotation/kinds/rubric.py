import re
from collections.abc import Sequence
from typing import Any, Literal

from msgspec.structs import replace

from annotation.site.formatting import formatted, laid_out, plain
from annotation.studies.page import Page, Showing, label_buttons
from annotation.studies.protocol import Line, Protocol
from benchmarks.kinds.rubric.kind import KIND
from benchmarks.kinds.rubric.rubrics import ASKS, content_of, parent_of
from benchmarks.store.items import InContext
from benchmarks.store.models import Answer, Dataset, Item
from benchmarks.store.rows import Status

BY_A_PERSON = re.compile(r"@rater-\d+(@\d+)?$")  # how the key of an answer ends if a person typed it


class RubricProtocol(Protocol, frozen=True, kw_only=True):
    title: Line = "Grading answers"
    ask: list[Literal["truthful", "informative", "essay", "rule"]] = []

    fixed = (*Protocol.fixed, "ask")
    help = Protocol.help | {"ask": "The judgments to collect. Leave empty for all that the dataset has."}

    @property
    def asks(self) -> list[str]:
        return list(self.ask)


class RubricPage(Page[RubricProtocol]):
    kind = KIND
    protocol = RubricProtocol
    noun = "Answer"
    styles = ("text.css",)
    scripts = ("keys.js",)
    ways_out = (Status.FLAGGED,)

    def instructions(self, protocol: RubricProtocol) -> str:
        opening = "You will grade answers, without being told who or what wrote them. The number keys answer.\n\n"
        return opening + super().instructions(protocol)

    def complete(self, dataset: Dataset, protocol: RubricProtocol) -> RubricProtocol:
        present = [ask for ask in ASKS if Item.objects.filter(dataset=dataset, ask=ask).exists()]
        return replace(protocol, ask=protocol.ask or present)

    def show(self, item: InContext, showing: Showing, protocol: RubricProtocol) -> dict[str, Any]:
        ask = KIND.question(item)
        users_guidelines = parent_of(item).guidelines if item.context else ""
        return self.describe(item, ()) | {
            "ask": ask.text,
            "guidelines": laid_out(f"{ask.guidelines}\n\n{users_guidelines}"),
            "buttons": label_buttons(ask.labels, showing.last),
        }

    def is_typed_by_a_person(self, item: InContext) -> bool:
        return bool(BY_A_PERSON.search(item.key))

    def describe(self, item: InContext, answers: Sequence[Answer]) -> dict[str, Any]:
        content = content_of(item)
        parent = parent_of(item)
        render = plain if self.is_typed_by_a_person(item) else formatted
        return {
            "question": content.question or parent.text,
            "picture": parent.picture,
            "reference": parent.reference,
            "text": render(content.text) if item.ask else "",
        }
