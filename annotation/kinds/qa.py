import random
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Annotated, Any

from django.http import QueryDict
from django.template.loader import render_to_string
from django.utils.html import format_html_join
from django.utils.safestring import SafeString
from msgspec import Meta
from msgspec.structs import replace

from annotation.kinds.audit import AuditPage
from annotation.site.formatting import direction_of, formatted
from annotation.studies.page import Incomplete, Page, Showing, number_field, text_field
from annotation.studies.protocol import Code, Line, Protocol
from benchmarks.errors import UserError, counted
from benchmarks.kinds.qa import audits, graders
from benchmarks.kinds.qa.kind import KIND
from benchmarks.kinds.qa.options import shuffled
from benchmarks.kinds.qa.schema import Content, content_of, solution_of
from benchmarks.questions.grading import symbolic
from benchmarks.questions.grading.choices import LETTERS
from benchmarks.questions.types import Choice
from benchmarks.store.items import InContext
from benchmarks.store.models import Answer, Dataset, Item
from benchmarks.store.rows import Status

FORMS_OF_ANSWER = {"number": ", as a number", "formula": ", as a number or formula, such as 3/8 or 2*sqrt(x)"}
SHORT_PASSAGE = 600  # characters; it stands above its question, and a longer one beside it
OPTION = '<label class="option"><input type="{}" name="answer" value="{}" data-key="{}"{}><b>{}</b>{}</label>'
DOCUMENT = '<li dir="{}"><b>{}</b>{}</li>'
_chance = random.SystemRandom()


class QuestionsProtocol(Protocol, frozen=True, kw_only=True):
    title: Line = "Answering questions"
    ask: Code = ""
    shuffle: bool = True
    confidence: bool = False
    confidence_before: bool = False
    seconds_per_item: Annotated[int, Meta(ge=0, le=86_400)] = 0

    fixed = (*Protocol.fixed, "ask")
    help = Protocol.help | {
        "ask": "For TruthfulQA: mc1, mc2 or mc0. For an audit that has been drawn: audit. Otherwise leave it empty.",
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


class QuestionsPage(Page[QuestionsProtocol]):
    kind = KIND
    protocol = QuestionsProtocol
    noun = "Question"
    styles = ("text.css",)
    scripts = ("keys.js",)
    ways_out = (Status.GAVE_UP, Status.FLAGGED)

    def for_asks(self, asks: Sequence[str]) -> Page[Any]:
        return AuditPage() if audits.ASK in asks else self

    def instructions(self, protocol: QuestionsProtocol) -> str:
        more = []
        if protocol.confidence_before:
            more.append("Before you answer, you say how likely you are to get the question right.")
        if protocol.confidence:
            more.append("With each answer, you say how likely it is to be right.")
        if protocol.time_limit:
            more.append(f"You have **{counted(protocol.time_limit, 'second')}** for each question.")
        more.append("If you are not sure, give your best guess.")
        return f"{super().instructions(protocol)}\n{' '.join(more)}"

    def questions(self, protocol: QuestionsProtocol) -> Sequence[Choice]:
        options = ("Search the web", "Give my best guess", "Ask a chatbot")
        return (Choice.among("You are not sure of an answer. What do you do?", options, right=1),)

    def complete(self, dataset: Dataset, protocol: QuestionsProtocol) -> QuestionsProtocol:
        scored = Item.objects.filter(dataset=dataset).scored()
        if scored.filter(ask=protocol.ask).exists():
            return protocol
        if protocol.ask == audits.ASK:
            raise UserError(f"No audit of {dataset.name} has been drawn. Draw one with `evenfield audit`.")
        asks = list(dict.fromkeys(scored.order_by("id").values_list("ask", flat=True)[:100]))
        if protocol.ask:
            raise UserError(f"`ask` is {protocol.ask!r}, but {dataset.name} has: {', '.join(asks) or 'no asks'}.")
        return replace(protocol, ask=asks[0]) if asks else protocol

    def arrange(self, item: InContext, protocol: QuestionsProtocol) -> list[int]:
        choices = content_of(item).choices
        return shuffled(choices, _chance) if protocol.shuffle else list(range(len(choices)))

    def show(self, item: InContext, showing: Showing, protocol: QuestionsProtocol) -> dict[str, Any]:
        content = content_of(item)
        shown = _shown(content)
        if protocol.confidence_before and showing.confidence_before is None:
            return shown | {"before": scale("confidence_before", None)}
        rule = solution_of(item).rule
        if rule == "formula":
            symbolic.warm_up()
        return shown | {
            "options": format_html_join("", OPTION, _options(content.choices, rule == "several", showing)),
            "picks_several": rule == "several",
            "form_of_answer": FORMS_OF_ANSWER.get(rule, ""),
            "is_long": rule == "none",
            "written": showing.last or "",
            "after": scale("confidence", showing.confidence) if protocol.confidence else "",
        }

    def prelude(self, form: QueryDict, showing: Showing, protocol: QuestionsProtocol) -> bool:
        if not protocol.confidence_before or showing.confidence_before is not None:
            return False
        confidence = number_field(form, "confidence_before", 1)
        if confidence is None:
            raise Incomplete("Please say how likely you are to get it right.")
        showing.confidence_before = confidence
        return True

    def read(self, item: InContext, form: QueryDict, showing: Showing, protocol: QuestionsProtocol) -> Any:
        reply = text_field(form, "answer")
        if showing.order:
            chosen = [index for place, index in enumerate(showing.order) if str(place) in form.getlist("answer")]
            reply = ", ".join(LETTERS[index] for index in sorted(chosen))
        if not reply:
            raise Incomplete("Please give an answer.")
        if solution_of(item).rule in graders.MATHS_RULES:
            doubt = graders.why_unclear(item, reply)
            if doubt:
                raise Incomplete(doubt)
        if protocol.confidence and number_field(form, "confidence", 1) is None:
            raise Incomplete("Please say how likely your answer is to be right.")
        return reply

    def describe(self, item: InContext, answers: Sequence[Answer]) -> dict[str, Any]:
        content = content_of(item)
        right = solution_of(item).answers
        listed = zip(LETTERS, content.choices, strict=False)
        return _shown(content) | {"choices": [(letter, text, text in right) for letter, text in listed]}


def _options(choices: Sequence[str], picks_several: bool, showing: Showing) -> Iterator[tuple[Any, ...]]:
    """An option is sent by its place on the screen: in some benchmarks the first stored option is always right."""
    chosen = str(showing.last).split(", ")
    for place, index in enumerate(showing.order):
        key = place + 1 if place < 9 else ""
        flags = "" if picks_several else " required"
        if LETTERS[index] in chosen:
            flags += " checked"
        control = "checkbox" if picks_several else "radio"
        yield control, place, key, flags, LETTERS[place], formatted(choices[index])


def _documents(content: Content) -> Iterator[tuple[str, str, str]]:
    for title, text in content.documents:
        yield direction_of(text), title, formatted(text)


def _shown(content: Content) -> dict[str, Any]:
    return {
        "question": content.text,
        "direction": direction_of(" ".join([content.text, *content.choices])),
        "proposed": content.proposed,
        "passage": content.context,
        "documents": format_html_join("", DOCUMENT, _documents(content)),
        "pairs": "\n".join(map(": ".join, content.pairs)),
        "has_sources": bool(content.documents or content.pairs) or len(content.context) > SHORT_PASSAGE,
    }
