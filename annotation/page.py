"""What a kind of task provides for raters and researchers to see. `benchmarks.kind` is its other half."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from django.http import Http404, QueryDict

from annotation import serving_order
from annotation.protocol import Protocol
from benchmarks.items import InContext
from benchmarks.kind import Kind
from benchmarks.models import Answer, Dataset

if TYPE_CHECKING:
    from annotation.rater import Showing


class Incomplete(Exception):
    """A form that cannot be accepted as it is. The rater sees the text, and loses nothing."""


class Question(NamedTuple):
    text: str
    options: Sequence[str]
    right: int


class Page:
    """Its templates are in `templates/kinds/<kind>/`: `task.html`, and optionally `item.html`."""

    kind: Kind
    protocol: type[Protocol] = Protocol
    noun = "Item"
    styles: Sequence[str] = ()
    scripts: Sequence[str] = ()
    illustration = ""  # a template that follows the instructions
    default_checks = 0  # where the dataset has none of its own
    gives_feedback = False  # a rater who is told "wrong" cannot be let back to change the answer

    def instructions(self, protocol: Any) -> str:
        return self.kind.instructions(protocol.asks)

    def questions(self, protocol: Any) -> Sequence[Question]:
        """Comprehension questions."""
        return ()

    def ways_out(self, protocol: Any) -> Sequence[str]:
        """The statuses with which a rater may leave an item unanswered."""
        return ()

    def prepare(self, dataset: Dataset, protocol: Any) -> None:
        """Make the items that the study needs, if the kind makes them on demand."""

    def wanted(self, dataset: Dataset, protocol: Any) -> Iterable[Sequence[serving_order.Wanted]]:
        """An entry for each wanted answer, in bundles, in the order of serving."""
        return serving_order.in_rounds(dataset, protocol)

    def arrange(self, item: InContext, protocol: Any) -> list[int]:
        """The order in which this showing presents the item's options."""
        return []

    def show(self, item: InContext, showing: "Showing", protocol: Any) -> dict[str, Any]:
        """The context of `task.html`. Whatever it returns can reach the rater."""
        raise NotImplementedError

    def read(self, item: InContext, form: QueryDict, showing: "Showing", protocol: Any) -> Any:
        """The reply for the kind's grader. Raises `Incomplete`."""
        raise NotImplementedError

    def detail(self, form: QueryDict) -> dict[str, Any]:
        """Anything else to keep with an answer."""
        return {}

    def describe(self, item: InContext, answers: Sequence[Answer]) -> dict[str, Any]:
        """The context of `item.html`, the researcher's view of an item."""
        return {}

    def picture(self, item: InContext, name: str) -> bytes:
        raise Http404
