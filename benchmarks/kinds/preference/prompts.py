from collections.abc import Sequence

from benchmarks.errors import UserError
from benchmarks.kinds.preference import pairs
from benchmarks.kinds.preference.criteria import CRITERIA
from benchmarks.kinds.preference.rivals import rivals
from benchmarks.llm.posing import Briefing, Posing, Prompt, sections
from benchmarks.llm.settings import Answering
from benchmarks.questions.types import Question
from benchmarks.store.items import InContext
from benchmarks.store.kind_rules import Draw, ItemRequest
from benchmarks.store.models import Dataset, Item

FORM = "Choose between them as the instructions say. End your reply with `Answer:` and one of: A, B, tie, both bad."


class PreferencePosing(Posing):
    orders = ("forward", "reversed")

    def asks(self, dataset: Dataset, named: Sequence[str]) -> Sequence[str]:
        return super().asks(dataset, named) or ["helpfulness"]

    def request(self, dataset: Dataset, asks: Sequence[str], settings: Answering) -> ItemRequest:
        """A judge gets the pairs that people have been given, or else a draw like a study's."""
        draw = Draw(settings.seed)
        if not rivals(dataset.id, draw):
            raise UserError(f"{dataset.name} has no responses to judge. Import them, or add --respond.")
        without_pairs = [ask for ask in asks if not Item.objects.filter(dataset=dataset, ask=ask).exists()]
        for ask in without_pairs:
            if ask not in CRITERIA and ask not in dataset.questions:
                raise UserError(f"`ask` is {ask!r}. Use one of {', '.join(CRITERIA)}, or a study's own criterion.")
        return ItemRequest(without_pairs, draw=draw)

    def prompt(
        self, item: InContext, question: Question, order: str, settings: Answering, briefing: Briefing
    ) -> Prompt:
        if not briefing.instructions:
            raise UserError(f"Only a study can say what `{item.ask}` asks for. Name it with --study.")
        first, second = map(_as_text, pairs.blinded(item))
        is_swapped = order == "reversed"
        if is_swapped:
            first, second = second, first
        text = f"{sections(prompt=pairs.prompt_of(item))}\n\nResponse A:\n{first}\n\nResponse B:\n{second}"
        return Prompt(text, FORM, detail=pairs.vote_detail(is_swapped, briefing.asks_for_worse))


def _as_text(turns: Sequence[tuple[bool, str]]) -> str:
    return "\n\n".join(f"[The user went on] {text}" if by_user else text for by_user, text in turns) or "(empty)"
