"""The page on which people check the grader of questions."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from annotation.site.formatting import formatted, plain
from annotation.studies.page import Page, Showing, label_buttons
from annotation.studies.protocol import Protocol
from annotation.studies.serving_order import Wanted
from benchmarks.kinds.qa import audits
from benchmarks.kinds.qa.kind import KIND
from benchmarks.questions.types import Choice
from benchmarks.store.items import InContext
from benchmarks.store.models import Answer, Dataset
from benchmarks.store.rows import Status, Who


class AuditPage(Page[Protocol]):
    kind = KIND
    protocol = Protocol
    noun = "Reply"
    styles = ("text.css",)
    scripts = ("keys.js",)
    ways_out = (Status.FLAGGED,)

    @property
    def templates(self) -> str:
        return "kinds/questions/audit"

    def instructions(self, protocol: Protocol) -> str:
        return audits.INSTRUCTIONS

    def questions(self, protocol: Protocol) -> Sequence[Choice]:
        return (
            Choice.among("The key is “USA”, and the reply “the United States”. It is:", ("Right", "Wrong"), right=0),
        )

    def wanted(self, dataset: Dataset, protocol: Protocol, already: Counter[int]) -> Iterator[list[Wanted]]:
        """A new study leaves out what has been marked."""
        marked = set(audits.marks(dataset.id).values_list("item_id", flat=True)) - set(already)
        for bundle in super().wanted(dataset, protocol, already):
            yield [wanted for wanted in bundle if wanted.item_id not in marked]

    def show(self, item: InContext, showing: Showing, protocol: Protocol) -> dict[str, Any]:
        return self.describe(item, ()) | {"buttons": label_buttons(audits.QUESTION.labels, showing.last)}

    def describe(self, item: InContext, answers: Sequence[Answer]) -> dict[str, Any]:
        case = audits.case(item.dataset_id, item.key)
        if not case:
            return {"case": None}
        is_a_persons = audits.drawn(item.dataset_id).filter(audit=item.key, source__who=Who.PEOPLE).exists()
        return {"case": case, "reply": plain(case.reply) if is_a_persons else formatted(case.reply)}
