"""How a kind puts its items to a model. Each kind's `prompts.py` exports a `POSING`."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from benchmarks.errors import UserError
from benchmarks.llm.settings import Answering
from benchmarks.store.items import InContext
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

    def prepare(self, dataset: Dataset, asks: Sequence[str], settings: Answering) -> Sequence[str]:
        """Make the items, if the kind makes them on demand. Returns their asks."""
        found = Item.objects.filter(dataset=dataset, role="scored").values_list("ask", flat=True)
        audit = dataset.kind.audit_ask
        if audit and audit in asks:
            raise UserError("An audit checks the grader against people, so a model cannot take part in it.")
        return asks or sorted(ask for ask in found.distinct() if not audit or ask != audit)

    def prompt(self, item: InContext, order: str, settings: Answering, briefing: Briefing) -> Prompt:
        raise NotImplementedError


def sections(**parts: Any) -> str:
    """The parts that there are, each under its name."""
    return "\n\n".join(f"{name.replace('_', ' ').capitalize()}:\n{text}" for name, text in parts.items() if text)


def label_prompt(text: str, question: str, labels: Mapping[str, str]) -> Prompt:
    offered = ", ".join(
        label if label == wording.lower() else f"{label} ({wording.lower()})" for label, wording in labels.items()
    )
    form = f"{question} End your reply with `Answer:` and one of: {offered}."
    return Prompt(text, form)
