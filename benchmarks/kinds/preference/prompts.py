from collections.abc import Sequence
from itertools import chain, islice

from benchmarks.errors import UserError
from benchmarks.kinds.preference import pairs
from benchmarks.kinds.preference.criteria import CRITERIA
from benchmarks.kinds.preference.drawing import VOTES_A_MODEL, draw
from benchmarks.kinds.preference.pairs import blinded
from benchmarks.llm.posing import Briefing, Posing, Prompt, sections
from benchmarks.llm.settings import Answering
from benchmarks.store.items import InContext
from benchmarks.store.models import Dataset, Item
from benchmarks.store.writing.batch import add_rows

FORM = "Choose between them as the instructions say. End your reply with `Answer:` and one of: A, B, tie, both bad."


class PreferencePosing(Posing):
    orders = ("forward", "reversed")

    def prepare(self, dataset: Dataset, asks: Sequence[str], settings: Answering) -> Sequence[str]:
        """The pairs that people have been given, or else a draw like a study's."""
        asks = super().prepare(dataset, asks, settings) or ["helpfulness"]
        responses = pairs.rivals(dataset.id)
        if not responses:
            raise UserError(f"{dataset.name} has no responses to judge. Import them, or add --respond.")
        for ask in (ask for ask in asks if not Item.objects.filter(dataset=dataset, ask=ask).exists()):
            if ask not in CRITERIA:
                raise UserError(f"`ask` is {ask!r}. Use one of {', '.join(CRITERIA)}, or a study's own criterion.")
            wanted = VOTES_A_MODEL // 2 * len({model for _, model in responses})
            drawn = islice(chain.from_iterable(draw(responses, settings.seed)), wanted)
            add_rows(dataset.name, dataset.kind, (pairs.pair_item(*pair, ask) for pair in drawn))
        return asks

    def prompt(self, item: InContext, order: str, settings: Answering, briefing: Briefing) -> Prompt:
        if item.ask not in CRITERIA and not briefing.instructions:
            raise UserError(f"Only a study can say what `{item.ask}` asks for. Name it with --study.")
        is_swapped = order == "reversed"
        first, second = (
            "\n\n".join(f"[The user went on] {text}" if by_user else text for by_user, text in turns) or "(empty)"
            for turns in blinded(item)[:: -1 if is_swapped else 1]
        )
        text = f"{sections(prompt=item.context['text'])}\n\nResponse A:\n{first}\n\nResponse B:\n{second}"
        return Prompt(text, FORM, detail=pairs.vote_detail(is_swapped, briefing.asks_for_worse))
