from collections.abc import Sequence
from typing import Any, Literal

from django.http import QueryDict
from msgspec.structs import replace

from annotation.kinds.highlight import highlighted, with_brackets
from annotation.kinds.side_by_side import side_by_side
from annotation.site.formatting import direction_of, formatted, laid_out
from annotation.studies.page import Incomplete, Page, Showing, label_buttons, number_field
from annotation.studies.protocol import Line, Positive, Protocol
from benchmarks.kinds.claims import judgments
from benchmarks.kinds.claims.asks import ASKS, DECONTEXTUALIZATION
from benchmarks.kinds.claims.kind import KIND
from benchmarks.kinds.claims.subjects import content_of, response_of
from benchmarks.questions.types import Choice
from benchmarks.store.items import InContext
from benchmarks.store.models import Answer, Dataset, Item
from benchmarks.store.rows import Status


class ClaimsProtocol(Protocol, frozen=True, kw_only=True):
    title: Line = "Judging statements"
    items_per_rater: Positive = 60
    ask: list[Literal["verifiable", "entailed", "supported", "relevant", "covered", "decontextualized"]] = []
    confidence: bool = False

    fixed = (*Protocol.fixed, "ask")
    help = Protocol.help | {
        "ask": "The judgments to collect. Leave empty for the one that suits the data.",
        "confidence": "Require Sure or Unsure with every answer. Otherwise it is optional.",
    }

    @property
    def asks(self) -> list[str]:
        asks: list[str] = []
        for ask in self.ask:
            asks += DECONTEXTUALIZATION if ask == "decontextualized" else [ask]
        return list(dict.fromkeys(asks))


class ClaimsPage(Page[ClaimsProtocol]):
    kind = KIND
    protocol = ClaimsProtocol
    styles = ("text.css",)
    scripts = ("keys.js",)
    ways_out = (Status.FLAGGED,)

    def instructions(self, protocol: ClaimsProtocol) -> str:
        return (
            "You will read responses to questions, and judge one short statement at a time. The number keys answer. "
            "You can go back to change your previous answer, and flag an item that is broken.\n\n"
        ) + super().instructions(protocol)

    def questions(self, protocol: ClaimsProtocol) -> Sequence[Choice]:
        return (
            Choice.among(
                "An item is garbled or cut off. What do you do?", ("Guess", "Flag it", "Leave the study"), right=1
            ),
        )

    def complete(self, dataset: Dataset, protocol: ClaimsProtocol) -> ClaimsProtocol:
        asks = judgments.possible_asks(dataset, protocol.asks)
        return protocol if protocol.ask else replace(protocol, ask=asks)

    def show(self, item: InContext, showing: Showing, protocol: ClaimsProtocol) -> dict[str, Any]:
        content = content_of(item)
        response = response_of(item)
        ask = ASKS[item.ask]
        return {
            "question": response.question,
            "response": highlighted(response.text, content.sentence, content.occurrence) if item.context else "",
            "sentence": "" if content.type == "sentence" else content.sentence,
            "subject": content.type,
            "text": with_brackets(content.text),
            "claims": [with_brackets(claim) for claim in content.claims],
            "evidence": content.evidence,
            "evidence_direction": direction_of(" ".join(content.evidence)),
            "claims_direction": direction_of(" ".join(content.claims)),
            "ask": ask.text,
            "guidelines": laid_out(ask.guidelines),
            "buttons": label_buttons(ask.labels, showing.last),
            "confidence": showing.confidence,
        }

    def read(self, item: InContext, form: QueryDict, showing: Showing, protocol: ClaimsProtocol) -> Any:
        if protocol.confidence and number_field(form, "confidence", 1) is None:
            raise Incomplete("Please say first whether you are sure.")
        return super().read(item, form, showing, protocol)

    def describe(self, item: InContext, answers: Sequence[Answer]) -> dict[str, Any]:
        content = content_of(item)
        if content.type == "response":
            return {"response": formatted(content.text), **side_by_side(item)}
        parent = Item.objects.filter(dataset_id=item.dataset_id, key=item.parent, ask="").only("id").first()
        return {"parent": parent, "ask": ASKS[item.ask].text if item.ask in ASKS else ""}
