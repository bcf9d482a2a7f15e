"""How a kind puts its items to a model."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from benchmarks.errors import UserError
from benchmarks.llm.settings import Answering
from benchmarks.questions.types import Question
from benchmarks.store.items import InContext
from benchmarks.store.kind_rules import ItemRequest
from benchmarks.store.models import Dataset, Item


class Briefing(NamedTuple):
    """What people get, where a study says so."""

    instructions: str = ""
    asks: Sequence[str] = ()
    attempts: int = 0
    item_ids: Sequence[int] | None = None
    asks_for_worse: bool = False


class Prompt(NamedTuple):
    text: str
    form: str  # how to write the answer
    picture: bytes = b""
    options: str = ""  # held back from the question that comes before answering
    explain: Callable[[str], str] = lambda reply: ""
    detail: Mapping[str, Any] = {}  # kept with the answer; the kind's `reply_in` reads the reply by it


class Posing:
    orders: Sequence[str] = ("",)  # each item is put once in each
    attempts = 0  # the usual number, for a kind whose respondents are told when they are wrong

    def asks(self, dataset: Dataset, named: Sequence[str]) -> Sequence[str]:
        """Those that the user or a study has named, once checked, or else the usual ones."""
        audit = dataset.kind.audit_ask
        if audit and audit in named:
            raise UserError("An audit checks the grader against people, so a model cannot take part in it.")
        if named:
            return named
        stored = Item.objects.filter(dataset=dataset).scored().values_list("ask", flat=True).distinct()
        return sorted(ask for ask in stored if not audit or ask != audit)

    def request(self, dataset: Dataset, asks: Sequence[str], settings: Answering) -> ItemRequest:
        """What the run needs of a kind that makes its items on demand."""
        return ItemRequest(asks)

    def prompt(
        self, item: InContext, question: Question, order: str, settings: Answering, briefing: Briefing
    ) -> Prompt:
        return Prompt(item.content["text"], question.prompt)


def sections(**parts: str) -> str:
    """The parts that there are, each under its name."""
    return "\n\n".join(f"{name.replace('_', ' ').capitalize()}:\n{text}" for name, text in parts.items() if text)
