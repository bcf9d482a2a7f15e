"""What a kind of task provides for raters and researchers to see. `benchmarks.kinds.kind` is its other half."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from django.http import Http404, QueryDict
from django.template.loader import render_to_string
from django.utils.safestring import SafeString
from msgspec import Struct

from annotation.studies import serving_order
from annotation.studies.protocol import Protocol
from benchmarks.kinds.kind import Kind
from benchmarks.llm.posing import Briefing
from benchmarks.store.items import InContext
from benchmarks.store.models import Answer, Dataset

MOST_CHARACTERS = 10_000


class Incomplete(Exception):
    """A form that cannot be accepted as it is. The rater sees the text, and loses nothing."""


class Question(NamedTuple):
    text: str
    options: Sequence[str]
    right: int


class Showing(Struct, omit_defaults=True):
    id: int  # of the assignment
    item: int
    role: str
    shown: float
    slot: int = 0
    order: list[int] = []
    attempt: int = 1
    tried: list[str] = []  # digests of the wrong answers
    explanation: str = ""
    confidence: float | None = None
    confidence_before: float | None = None
    last: Any = None  # the latest answer's value
    reloads: list[float] = []  # seconds after it was shown
    replaces_answer: bool = False  # it was recorded as unattempted, or is being corrected


class Page:
    kind: Kind
    protocol: type[Protocol] = Protocol
    noun = "Item"
    styles: Sequence[str] = ()
    scripts: Sequence[str] = ()
    illustration = ""  # a template that follows the instructions
    replay = ""  # a script that defines <answer-replay>, which plays back an answer's `detail`
    default_checks = 0  # where the dataset has none of its own
    ways_out: Sequence[str] = ()  # the statuses with which a rater may leave an item unanswered
    gives_feedback = False  # a rater who is told "wrong" cannot be let back to change the answer

    @property
    def templates(self) -> str:
        """The folder of its `task.html`, and optionally `item.html`."""
        return f"kinds/{self.kind.name}"

    def for_asks(self, asks: Sequence[str]) -> "Page":
        """Another page, where these asks are a task of another sort."""
        return self

    def instructions(self, protocol: Any) -> str:
        return self.kind.instructions(protocol.asks)

    def brief(self, protocol: Any) -> Briefing:
        """What a model is told, so that it answers on the same terms."""
        return Briefing(protocol.instructions, protocol.asks, protocol.budget)

    def questions(self, protocol: Any) -> Sequence[Question]:
        """Comprehension questions."""
        return ()

    def suits(self, dataset: Dataset) -> bool:
        """Whether a study of a provisional dataset is most likely meant to be of this kind."""
        return False

    def prepare(self, dataset: Dataset, protocol: Any) -> Any:
        """Make the items that the study needs, if the kind makes them on demand. Returns the protocol, completed."""
        return protocol

    def reference(self, protocol: Any) -> str:
        """The model that the study sets all others against, if there is one."""
        return ""

    def wanted(
        self, dataset: Dataset, protocol: Any, already: Counter[int]
    ) -> Iterable[Sequence[serving_order.Wanted]]:
        """An entry for each answer wanted beyond the slots that items already have, in bundles, in serving order."""
        return serving_order.in_rounds(dataset, protocol, already)

    def arrange(self, item: InContext, protocol: Any) -> list[int]:
        """The order in which this showing presents the item's options."""
        return []

    def show(self, item: InContext, showing: Showing, protocol: Any) -> dict[str, Any]:
        """The context of `task.html`. Whatever it returns can reach the rater."""
        raise NotImplementedError

    def prelude(self, form: QueryDict, showing: Showing, protocol: Any) -> bool:
        """Note in `showing` a step that comes before the answer. False once there is none left."""
        return False

    def read(self, item: InContext, form: QueryDict, showing: Showing, protocol: Any) -> Any:
        """The reply for the kind's grader. Raises `Incomplete`."""
        if (label := form.get("answer")) not in self.kind.labels(item):
            raise Incomplete("Please choose an answer.")
        return label

    def detail(self, form: QueryDict, showing: Showing, protocol: Any) -> dict[str, Any]:
        """Anything else to keep with an answer."""
        return {}

    def describe(self, item: InContext, answers: Sequence[Answer]) -> dict[str, Any]:
        """The context of `item.html`, the researcher's view of an item."""
        return {}

    def picture(self, item: InContext, name: str) -> bytes:
        raise Http404


_pages: dict[str, Page] = {}


def register(pages: Iterable[Page]) -> None:
    _pages.update({page.kind.name: page for page in pages})


def get_page(kind_name: str) -> Page:
    return _pages[kind_name]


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
