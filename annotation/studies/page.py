"""What a kind of task provides for raters and researchers to see. `benchmarks.kinds.kind` is its other half."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, Generic, TypeVar

from django.http import Http404, QueryDict
from django.template.loader import render_to_string
from django.utils.safestring import SafeString
from msgspec import Struct

from annotation.studies import serving_order
from annotation.studies.protocol import Protocol
from benchmarks.kinds.kind import Kind
from benchmarks.kinds.on_demand import store_items
from benchmarks.llm.posing import Briefing
from benchmarks.questions.types import Choice
from benchmarks.store.items import InContext
from benchmarks.store.kind_rules import ItemRequest, KindRules
from benchmarks.store.models import Answer, Dataset

MOST_CHARACTERS = 10_000
P = TypeVar("P", bound=Protocol)


class Incomplete(Exception):
    """A form that cannot be accepted as it is. The rater sees the text, and loses nothing."""


class Showing(Struct, omit_defaults=True):
    id: int  # of the assignment
    item: int
    role: str
    shown: float
    slot: int = 0
    order: list[int] = []
    revision: int = 0  # of the item, as it was shown
    attempt: int = 1
    tried: list[str] = []  # digests of the wrong answers
    explanation: str = ""
    confidence: float | None = None
    confidence_before: float | None = None
    last: Any = None  # the latest answer's value
    reloads: list[float] = []  # seconds after it was shown
    replaces_answer: bool = False  # it was recorded as unattempted, or is being corrected


class Page(Generic[P]):
    kind: Kind
    protocol: type[P]
    noun = "Item"
    styles: Sequence[str] = ()
    scripts: Sequence[str] = ()
    illustration = ""  # a template that follows the instructions
    replay = ""  # a script that defines <answer-replay>, which plays back an answer's `detail`
    default_checks = 0  # where the dataset has none of its own
    ways_out: Sequence[str] = ()  # the statuses with which a rater may leave an item unanswered
    masks_names = False  # whether raters get responses with their models' names masked
    gives_feedback = False  # a rater who is told "wrong" cannot be let back to change the answer

    @property
    def templates(self) -> str:
        """The folder of its `task.html`, and optionally `item.html`."""
        return f"kinds/{self.kind.name}"

    def for_asks(self, asks: Sequence[str]) -> "Page[Any]":
        """Another page, where these asks are a task of another sort."""
        return self

    def instructions(self, protocol: P) -> str:
        return self.kind.instructions(protocol.asks)

    def brief(self, protocol: P) -> Briefing:
        """What a model is told, so that it answers on the same terms."""
        return Briefing(protocol.instructions, protocol.asks, protocol.budget)

    def questions(self, protocol: P) -> Sequence[Choice]:
        """Comprehension questions, each with its `right` option."""
        return ()

    def suits(self, dataset: Dataset) -> bool:
        """Whether a study of a provisional dataset is most likely meant to be of this kind."""
        return False

    def prepare(self, dataset: Dataset, protocol: P) -> P:
        """Store the items that the study needs, if the kind makes them on demand. Returns the protocol, completed."""
        protocol = self.complete(dataset, protocol)
        store_items(dataset, self.request(protocol))
        return protocol

    def complete(self, dataset: Dataset, protocol: P) -> P:
        """Fill in the settings that depend on the data, and refuse those that it does not allow."""
        return protocol

    def request(self, protocol: P) -> ItemRequest:
        return ItemRequest(protocol.asks)

    def reference(self, protocol: P) -> str:
        """The model that the study sets all others against, if there is one."""
        return ""

    def remarks(self, dataset: Dataset, protocol: P) -> list[str]:
        """What to tell the researcher when the study is made."""
        return []

    def wanted(self, dataset: Dataset, protocol: P, already: Counter[int]) -> Iterable[Sequence[serving_order.Wanted]]:
        """An entry for each answer wanted beyond the slots that items already have, in bundles, in serving order."""
        return serving_order.in_rounds(dataset, protocol, already)

    def arrange(self, item: InContext, protocol: P) -> list[int]:
        """The order in which this showing presents the item's options."""
        return []

    def show(self, item: InContext, showing: Showing, protocol: P) -> dict[str, Any]:
        """The context of `task.html`. Whatever it returns can reach the rater."""
        question = self.kind.question(item)
        return {
            "text": item.content["text"],
            "question": question,
            "buttons": label_buttons(question.labels, showing.last) if question.labels else "",
            "written": "" if showing.last is None else str(showing.last),
        }

    def prelude(self, form: QueryDict, showing: Showing, protocol: P) -> bool:
        """Note in `showing` a step that comes before the answer. False once there is none left."""
        return False

    def read(self, item: InContext, form: QueryDict, showing: Showing, protocol: P) -> Any:
        """The reply for the kind's grader. Raises `Incomplete`."""
        labels = self.kind.labels(item)
        if not labels:
            text = text_field(form, "answer")
            if not text:
                raise Incomplete("Please give an answer.")
            return text
        label = form.get("answer")
        if label not in labels:
            raise Incomplete("Please choose an answer.")
        return label

    def detail(self, form: QueryDict, showing: Showing, protocol: P) -> dict[str, Any]:
        """Anything else to keep with an answer."""
        return {}

    def describe(self, item: InContext, answers: Sequence[Answer]) -> dict[str, Any]:
        """The context of `item.html`, the researcher's view of an item."""
        return {}

    def is_typed_by_a_person(self, item: InContext) -> bool:
        """Whether the item's own text came from a plain box, and so is shown plain."""
        return False

    def picture(self, item: InContext, name: str) -> bytes:
        raise Http404


_pages: dict[str, Page[Any]] = {}


def register(pages: Iterable[Page[Any]]) -> None:
    _pages.update({page.kind.name: page for page in pages})


def get_page(kind_name: str) -> Page[Any]:
    return _pages[kind_name]


def page_with(kinds: Sequence[KindRules], settings: Collection[str]) -> Page[Any]:
    """That of the first kind that has all these settings. Failing that the first, which will name what it lacks."""
    pages = [get_page(kind.name) for kind in kinds]
    fitting = [page for page in pages if set(settings).issubset(page.protocol.__struct_fields__)]
    return (fitting or pages)[0]


def page_of(dataset: Dataset, protocol: Protocol) -> Page[Any]:
    return page_with(dataset.kind.parts, protocol.__struct_fields__)


def label_buttons(labels: Mapping[str, str], chosen: object = None) -> SafeString:
    """A button for each label, pressed by the number keys. The same few are shown all day, so they are kept."""
    return _label_buttons(tuple(labels.items()), chosen)


@lru_cache(maxsize=256)
def _label_buttons(labels: tuple[tuple[str, str], ...], chosen: object) -> SafeString:
    return SafeString(render_to_string("rater/labels.html", {"labels": labels, "chosen": chosen}))


def text_field(form: QueryDict, name: str) -> str:
    text = str(form.get(name, "")).replace("\0", "").replace("\r\n", "\n").strip()
    if len(text) > MOST_CHARACTERS:
        raise Incomplete(f"Please keep your text under {MOST_CHARACTERS:,} characters.")
    return text


def number_field(form: QueryDict, name: str, high: float) -> float | None:
    try:
        number = float(str(form.get(name) or math.nan))
    except ValueError:
        return None
    return number if 0 <= number <= high else None
