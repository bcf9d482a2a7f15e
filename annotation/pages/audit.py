"""The page on which people check the grader of questions."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from annotation.page import Page, Question, label_buttons
from annotation.protocol import Protocol
from annotation.rater import Showing
from annotation.serving_order import Wanted
from benchmarks.items import InContext
from benchmarks.kinds.questions import KIND, audits
from benchmarks.models import Answer, Dataset
from benchmarks.rows import Status


class AuditPage(Page):
    kind = KIND
    noun = "Reply"
    styles = ("text.css",)
    scripts = ("keys.js",)
    ways_out = (Status.FLAGGED,)

    @property
    def templates(self) -> str:
        return "kinds/questions/audit"

    def instructions(self, protocol: Protocol) -> str:
        return audits.INSTRUCTIONS

    def questions(self, protocol: Protocol) -> Sequence[Question]:
        return (Question("The key is “USA”, and the reply “the United States”. It is:", ("Right", "Wrong"), 0),)

    def wanted(self, dataset: Dataset, protocol: Protocol, already: Counter[int]) -> Iterator[list[Wanted]]:
        """A new study leaves out what has been marked."""
        marked = set(audits.marks(dataset.id).values_list("item_id", flat=True)) - set(already)
        for bundle in super().wanted(dataset, protocol, already):
            yield [wanted for wanted in bundle if wanted.item_id not in marked]

    def show(self, item: InContext, showing: Showing, protocol: Protocol) -> dict[str, Any]:
        return self.describe(item, ()) | {"buttons": label_buttons(audits.LABELS, showing.last)}

    def describe(self, item: InContext, answers: Sequence[Answer]) -> dict[str, Any]:
        return {"case": audits.case(item.dataset_id, item.key)}
