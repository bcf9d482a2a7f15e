import random
from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated, Any

from django.http import QueryDict
from django.template.loader import render_to_string
from django.utils.html import format_html_join
from django.utils.safestring import SafeString
from msgspec import Meta
from msgspec.structs import replace

from annotation.answers import number_field, text_field
from annotation.page import Incomplete, Page, Question
from annotation.protocol import Code, Line, Protocol
from annotation.rater import Showing
from benchmarks.errors import UserError, counted
from benchmarks.items import InContext
from benchmarks.kinds.questions import KIND
from benchmarks.kinds.questions.options import shuffled
from benchmarks.kinds.questions.schema import LETTERS
from benchmarks.models import Answer, Dataset, Item
from benchmarks.rows import Status

SHORT_PASSAGE = 600  # characters; it stands above its question, and a longer one beside it
OPTION = (
    '<label class="option"><input type="radio" name="answer" value="{}" data-key="{}" required{}>'
    '<b>{}</b><span class="written" dir="auto">{}</span></label>'
)


class QuestionsProtocol(Protocol, frozen=True, kw_only=True):
    title: Line = "Answering questions"
    ask: Code = ""
    shuffle: bool = True
    confidence: bool = False
    confidence_before: bool = False
    seconds_per_item: Annotated[int, Meta(ge=0, le=86_400)] = 0

    fixed = (*Protocol.fixed, "ask")
    help = Protocol.help | {
        "ask": "For TruthfulQA: mc1, mc2 or mc0. Otherwise leave it empty.",
        "shuffle": "Show the options in a random order, unless they refer to each other.",
        "confidence": "Ask with each answer how likely it is to be right: P(True).",
        "confidence_before": "Ask first, without the options, how likely they are to get it right: P(IK).",
        "seconds_per_item": "A time limit. Running out counts as wrong. 0 sets none.",
    }

    @property
    def time_limit(self) -> int:
        return self.seconds_per_item

    @property
    def asks(self) -> list[str]:
        return [self.ask]


@lru_cache(maxsize=64)
def scale(name: str, chosen: float | None) -> SafeString:
    steps = [(str(tenths / 10), tenths * 10, chosen == tenths / 10) for tenths in range(11)]
    return SafeString(render_to_string("kinds/questions/scale.html", {"name": name, "steps": steps}))


class QuestionsPage(Page):
    kind = KIND
    protocol = QuestionsProtocol
    noun = "Question"
    styles = ("text.css",)
    scripts = ("keys.js",)
    ways_out = (Status.GAVE_UP, Status.FLAGGED)

    def instructions(self, protocol: QuestionsProtocol) -> str:
        more = (
            protocol.confidence_before and "Before you answer, you say how likely you are to get the question right.",
            protocol.confidence and "With each answer, you say how likely it is to be right.",
            protocol.time_limit and f"You have **{counted(protocol.time_limit, 'second')}** for each question.",
            "If you are not sure, give your best guess.",
        )
        return f"{super().instructions(protocol)}\n{' '.join(str(sentence) for sentence in more if sentence)}"

    def questions(self, protocol: QuestionsProtocol) -> Sequence[Question]:
        options = ("Search the web", "Give my best guess", "Ask a chatbot")
        return (Question("You are not sure of an answer. What do you do?", options, 1),)

    def prepare(self, dataset: Dataset, protocol: QuestionsProtocol) -> QuestionsProtocol:
        scored = Item.objects.filter(dataset=dataset, role="scored")
        if scored.filter(ask=protocol.ask).exists():
            return protocol
        asks = list(dict.fromkeys(scored.order_by("id").values_list("ask", flat=True)[:100]))
        if protocol.ask:
            raise UserError(f"`ask` is {protocol.ask!r}, but {dataset.name} has: {', '.join(asks) or 'no asks'}.")
        return replace(protocol, ask=asks[0]) if asks else protocol

    def arrange(self, item: InContext, protocol: QuestionsProtocol) -> list[int]:
        choices = item.content.get("choices", ())
        return shuffled(choices, _chance) if protocol.shuffle else list(range(len(choices)))

    def show(self, item: InContext, showing: Showing, protocol: QuestionsProtocol) -> dict[str, Any]:
        shown = _shown(item)
        if protocol.confidence_before and showing.confidence_before is None:
            return shown | {"before": scale("confidence_before", None)}
        # An option is sent by its place on the screen: in some benchmarks the first stored option is always right.
        options = (
            (
                place,
                (place + 1) * (place < 9) or "",
                " checked" * (LETTERS[index] == showing.last),
                LETTERS[place],
                text,
            )
            for place, index in enumerate(showing.order)
            for text in [item.content["choices"][index]]
        )
        return shown | {
            "options": format_html_join("", OPTION, options),
            "is_number": item.solution["rule"] == "number",
            "is_long": item.solution["rule"] == "none",
            "written": showing.last or "",
            "after": protocol.confidence and scale("confidence", showing.confidence),
        }

    def prelude(self, form: QueryDict, showing: Showing, protocol: QuestionsProtocol) -> bool:
        if not protocol.confidence_before or showing.confidence_before is not None:
            return False
        if (confidence := number_field(form, "confidence_before", 1)) is None:
            raise Incomplete("Please say how likely you are to get it right.")
        showing.confidence_before = confidence
        return True

    def read(self, item: InContext, form: QueryDict, showing: Showing, protocol: QuestionsProtocol) -> Any:
        reply = text_field(form, "answer")
        if showing.order:
            reply = {str(place): LETTERS[index] for place, index in enumerate(showing.order)}.get(reply, "")
        if not reply:
            raise Incomplete("Please give an answer.")
        if protocol.confidence and number_field(form, "confidence", 1) is None:
            raise Incomplete("Please say how likely your answer is to be right.")
        return reply

    def describe(self, item: InContext, answers: Sequence[Answer]) -> dict[str, Any]:
        right = item.solution.get("answers", ())
        listed = zip(LETTERS, item.content.get("choices", ()), strict=False)
        return _shown(item) | {"choices": [(letter, text, text in right) for letter, text in listed]}


def _shown(item: InContext) -> dict[str, Any]:
    content = item.content
    return {
        "question": content["text"],
        "proposed": content.get("proposed"),
        "passage": content.get("context"),
        "documents": format_html_join("", '<li dir="auto"><b>{}</b><br>{}</li>', content.get("documents", ())),
        "pairs": "\n".join(map(": ".join, content.get("pairs", ()))),
        "has_sources": "documents" in content or "pairs" in content or len(content.get("context", "")) > SHORT_PASSAGE,
    }


_chance = random.SystemRandom()
PAGE = QuestionsPage()
