import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, Literal

from django.http import QueryDict
from django.utils.html import escape
from django.utils.safestring import SafeString
from msgspec.structs import replace

from annotation.kinds.highlight import highlighted
from annotation.site.markdown import stimulus
from annotation.studies.page import Incomplete, Page, Question, Showing, label_buttons, number_field
from annotation.studies.protocol import Line, Positive, Protocol
from benchmarks.kinds.claims import judgments
from benchmarks.kinds.claims.asks import ASKS, DECONTEXTUALIZATION
from benchmarks.kinds.claims.kind import KIND
from benchmarks.kinds.claims.subjects import claim_identity
from benchmarks.store import items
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
        named = (part for ask in self.ask for part in (DECONTEXTUALIZATION if ask == "decontextualized" else [ask]))
        return list(dict.fromkeys(named))


def with_brackets(claim: str) -> SafeString:
    return SafeString(re.sub(r"\[[^\[\]]*\]", r'<span class="inferred">\g<0></span>', escape(claim)))


class ClaimsPage(Page):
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

    def questions(self, protocol: ClaimsProtocol) -> Sequence[Question]:
        return (Question("An item is garbled or cut off. What do you do?", ("Guess", "Flag it", "Leave the study"), 1),)

    def prepare(self, dataset: Dataset, protocol: ClaimsProtocol) -> ClaimsProtocol:
        asks: Any = judgments.prepare(dataset, protocol.asks)
        return replace(protocol, ask=protocol.ask or asks)

    def show(self, item: InContext, showing: Showing, protocol: ClaimsProtocol) -> dict[str, Any]:
        content, context, ask = item.content, item.context, ASKS[item.ask]
        return {
            "question": context.get("question"),
            "response": context
            and highlighted(context["text"], content.get("sentence", ""), content.get("occurrence", 0)),
            "sentence": content["type"] != "sentence" and content.get("sentence"),
            "subject": content["type"],
            "text": with_brackets(content["text"]),
            "claims": [with_brackets(claim) for claim in content.get("claims", ())],
            "evidence": content.get("evidence"),
            "ask": ask.question,
            "guidelines": stimulus(ask.guidelines),
            "buttons": label_buttons(ask.labels, showing.last),
            "confidence": showing.confidence,
        }

    def read(self, item: InContext, form: QueryDict, showing: Showing, protocol: ClaimsProtocol) -> Any:
        if protocol.confidence and number_field(form, "confidence", 1) is None:
            raise Incomplete("Please say first whether you are sure.")
        return super().read(item, form, showing, protocol)

    def describe(self, item: InContext, answers: Sequence[Answer]) -> dict[str, Any]:
        if item.content.get("type") == "response":
            return {"response": stimulus(item.content["text"]), **side_by_side(item)}
        parent = Item.objects.filter(dataset_id=item.dataset_id, key=item.parent, ask="").only("id").first()
        return {"parent": parent, "ask": item.ask in ASKS and ASKS[item.ask].question}


def side_by_side(response: InContext) -> dict[str, Any]:
    """Each sentence of a response, with every extractor's claims and their labels."""
    parts = list(items.every(response.dataset_id, "parent = %s AND parent > ''", [response.key]))
    keys = {part.id: (part.key, part.ask) for part in parts}
    votes: dict[str, dict[tuple[str, str], Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    outputs: dict[str, dict[str, Answer]] = defaultdict(dict)
    stored = Answer.objects.filter(item_id__in=keys, superseded=False).exclude(respondent__included=False)
    for answer in stored.select_related("source").order_by("source"):
        key, ask = keys[answer.item_id]
        if ask in ASKS and answer.value:
            votes[key][ask, answer.source.name][answer.value] += 1
        elif not ask:
            outputs[answer.source.name][key] = answer
    claims = {part.identity: part for part in parts if part.identity}

    def judged(part: Any) -> dict[str, Any]:
        verdicts = [
            (
                ask.replace("_", " "),
                source,
                ", ".join(f"{label} ×{n}" if n > 1 else label for label, n in count.most_common()),
            )
            for (ask, source), count in votes[part.key].items()
        ]
        return {"id": part.id, "text": with_brackets(part.content["text"]), "verdicts": verdicts}

    def cell(sentence_key: str, answer: Answer | None) -> dict[str, Any]:
        texts = answer.value["claims"] if answer and answer.value else ()
        outcome = answer and (answer.value["outcome"] if answer.value else answer.status).replace("_", " ")
        found = [judged(claims[claim_identity(sentence_key, text)]) for text in texts]
        return {"claims": found, "outcome": outcome, "stages": answer and (answer.detail or {}).get("stages")}

    rows = []
    for sentence in (part for part in parts if not part.ask and part.content["type"] == "sentence"):
        cells = [cell(sentence.key, by_sentence.get(sentence.key)) for by_sentence in outputs.values()]
        imported = [judged(claim) for claim in claims.values() if claim.content["sentence_key"] == sentence.key]
        rows.append((judged(sentence), cells or [{"claims": imported}]))
    return {"extractors": list(outputs) or ["Claims"], "sentences": rows}
