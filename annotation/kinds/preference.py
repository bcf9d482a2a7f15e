import random
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal

from django.http import QueryDict
from msgspec import Meta
from msgspec.structs import replace

from annotation.site.formatting import formatted
from annotation.studies.page import Incomplete, Page, Showing, label_buttons
from annotation.studies.protocol import Count, Line, Positive, Protocol
from annotation.studies.serving_order import Wanted
from benchmarks.errors import UserError, counted
from benchmarks.kinds.preference import pairs
from benchmarks.kinds.preference.criteria import CRITERIA, VOTES
from benchmarks.kinds.preference.drawing import VOTES_A_MODEL, drawn_pairs, usual_votes
from benchmarks.kinds.preference.kind import KIND
from benchmarks.kinds.preference.masking import unblindable
from benchmarks.kinds.preference.rivals import add_fixed_reference, rivals
from benchmarks.llm.posing import Briefing
from benchmarks.questions.stored import store_question
from benchmarks.questions.types import Choice
from benchmarks.store.db import chunked
from benchmarks.store.items import InContext
from benchmarks.store.kind_rules import Draw, ItemRequest
from benchmarks.store.models import Answer, Dataset, Item
from benchmarks.store.rows import Status

SIDES = {"left": "A", "right": "B"}
TIES = {"tie": "Tie", "both_bad": "Both bad"}


class PreferenceProtocol(Protocol, frozen=True, kw_only=True):
    title: Line = "Comparing responses"
    raters_per_item: Annotated[int, Meta(ge=1, le=1000)] = 2
    items_per_rater: Positive = 40
    votes: Count = 0
    criterion: Annotated[str, Meta(pattern=r"^[a-z][a-z0-9_]{0,39}\Z")] = "helpfulness"
    question: Line = ""
    chosen_is: Literal["better", "worse"] = "better"
    ties: bool = True
    reference: Line = ""
    reference_text: Line = ""

    fixed = (*Protocol.fixed, "raters_per_item", "criterion", "chosen_is", "reference", "reference_text")
    rising = ("votes",)
    help = Protocol.help | {
        "sample": "Use a random sample of this many prompts. 0 uses all.",
        "votes": f"The budget, over all pairs and raters. 0 gives each model {VOTES_A_MODEL}.",
        "criterion": f"One of {', '.join(CRITERIA)}, or a name of your own.",
        "question": "What raters are asked. Needed for a criterion of your own.",
        "chosen_is": "Whether your question asks for the better response or the worse one.",
        "ties": "Offer Tie and Both bad.",
        "reference": "Set every model against this one.",
        "reference_text": "The reference's response to every prompt, such as a fixed refusal.",
    }

    @property
    def asks(self) -> list[str]:
        return [self.criterion]

    @property
    def asks_for_worse(self) -> bool:
        return self.chosen_is == "worse"

    @property
    def draw(self) -> Draw:
        return Draw(self.seed, self.votes, self.raters_per_item, self.sample, self.only, self.reference)


class PreferencePage(Page[PreferenceProtocol]):
    kind = KIND
    protocol = PreferenceProtocol
    noun = "Pair"
    masks_names = True
    styles = ("text.css",)
    scripts = ("keys.js",)
    ways_out = (Status.FLAGGED,)

    def instructions(self, protocol: PreferenceProtocol) -> str:
        if protocol.ties:
            ties = "If neither is ahead, choose *Tie*, or *Both bad* if neither will do."
        else:
            ties = "Choose one even if it is close."
        return (
            "You will see a prompt and two responses to it, A and B. Which one is A is decided by chance. "
            f"Read both before you vote.\n\n{self._criterion(protocol).instructions}\n\n{ties} The number keys vote."
        )

    def brief(self, protocol: PreferenceProtocol) -> Briefing:
        instructions = f"{protocol.instructions}\n\n{self._criterion(protocol).instructions}".strip()
        return super().brief(protocol)._replace(instructions=instructions, asks_for_worse=protocol.asks_for_worse)

    def _criterion(self, protocol: PreferenceProtocol) -> Choice:
        """A ready one's guidelines go only with its own wording."""
        ready = CRITERIA.get(protocol.criterion)
        if ready and ready.text == protocol.question:
            return ready
        return Choice(text=protocol.question, options=VOTES, asks_for_worse=protocol.asks_for_worse)

    def questions(self, protocol: PreferenceProtocol) -> Sequence[Choice]:
        return (Choice.among("What decides which response is A?", ("Its length", "Chance", "Its quality"), right=1),)

    def suits(self, dataset: Dataset) -> bool:
        return dataset.source_set.count() > 1

    def prepare(self, dataset: Dataset, protocol: PreferenceProtocol) -> PreferenceProtocol:
        protocol = super().prepare(dataset, protocol)
        if protocol.criterion not in CRITERIA:  # so that a judge can be asked it without the study
            store_question(dataset, protocol.criterion, self._criterion(protocol))
        return protocol

    def complete(self, dataset: Dataset, protocol: PreferenceProtocol) -> PreferenceProtocol:
        ready = CRITERIA.get(protocol.criterion)
        if not protocol.question and (not ready or protocol.asks_for_worse):
            raise UserError(f"This criterion needs a `question` of its own. The ready ones are: {', '.join(CRITERIA)}.")
        if ready:
            protocol = replace(
                protocol, question=protocol.question or ready.text, warning=protocol.warning or ready.warning
            )
        if protocol.reference_text:  # stored now, as it counts among the models that decide the budget
            protocol = replace(protocol, reference=protocol.reference or "Fixed response")
            add_fixed_reference(dataset, protocol.reference, protocol.reference_text)
        return replace(protocol, votes=protocol.votes or usual_votes(rivals(dataset.id, protocol.draw)))

    def request(self, protocol: PreferenceProtocol) -> ItemRequest:
        return ItemRequest(protocol.asks, draw=protocol.draw)

    def reference(self, protocol: PreferenceProtocol) -> str:
        return protocol.reference

    def remarks(self, dataset: Dataset, protocol: PreferenceProtocol) -> list[str]:
        left_out = unblindable(dataset.id).intersection(rivals(dataset.id, protocol.draw))
        if not left_out:
            return []
        return [f"Left out: {counted(len(left_out), 'response')} that cannot be blinded. See the dataset's Masks tab."]

    def wanted(self, dataset: Dataset, protocol: PreferenceProtocol, already: Counter[int]) -> Iterator[list[Wanted]]:
        left = protocol.votes - already.total()
        stored = Item.objects.filter(dataset=dataset, ask=protocol.criterion).scored()
        for chunk in chunked(drawn_pairs(dataset.id, protocol.draw)):
            keys = [pairs.pair_item(*pair, "").key for pair in chunk]
            mirrored = {KIND.links.mirror_key(key): key for key in keys}  # as a renamed model leaves some
            found = stored.filter(key__in=[*keys, *mirrored]).values_list("key", "id")
            ids = {mirrored.get(key, key): item_id for key, item_id in found}
            for item_id in (ids[key] for key in keys if key in ids):
                if already[item_id]:
                    already[item_id] -= 1
                elif left > 0:
                    left -= 1
                    yield [Wanted(item_id, item_id)]

    def arrange(self, item: InContext, protocol: PreferenceProtocol) -> list[int]:
        return random.choice(([0, 1], [1, 0]))

    def _labels(self, showing: Showing, protocol: PreferenceProtocol) -> dict[str, str]:
        """The stored label for each button."""
        if bool(showing.order[0]) == protocol.asks_for_worse:
            labels = {"left": "model_a", "right": "model_b"}
        else:
            labels = {"left": "model_b", "right": "model_a"}
        if protocol.ties:
            labels |= {label: label for label in TIES}
        return labels

    def show(self, item: InContext, showing: Showing, protocol: PreferenceProtocol) -> dict[str, Any]:
        blinded = pairs.blinded(item)
        responses = []
        for letter, index in zip("AB", showing.order, strict=True):
            responses.append((letter, [(by_user, _turn(text)) for by_user, text in blinded[index]]))
        button_of = {label: button for button, label in self._labels(showing, protocol).items()}
        return {
            "prompt": pairs.prompt_of(item),
            "responses": responses,
            "question": protocol.question,
            "buttons": label_buttons(SIDES | TIES if protocol.ties else SIDES, button_of.get(showing.last)),
        }

    def read(self, item: InContext, form: QueryDict, showing: Showing, protocol: PreferenceProtocol) -> Any:
        label = self._labels(showing, protocol).get(str(form.get("answer")))
        if not label:
            raise Incomplete("Please choose a response.")
        return label

    def detail(self, form: QueryDict, showing: Showing, protocol: PreferenceProtocol) -> dict[str, Any]:
        return pairs.vote_detail(bool(showing.order[0]), protocol.asks_for_worse)

    def describe(self, item: InContext, answers: Sequence[Answer]) -> dict[str, Any]:
        responses = []
        if item.ask:
            for label, model, response in zip(
                ("model_a", "model_b"), pairs.models_of(item), pairs.responses_of(item), strict=True
            ):
                turns = [(role == "user", _turn(text)) for role, text in pairs.turns(response)]
                responses.append((f"{label}: {model}", turns))
        return {"prompt": pairs.prompt_of(item), "responses": responses}


def _turn(text: str) -> str:
    """A blank one stays empty, so that the page can say so."""
    return formatted(text) if text.strip() else ""
