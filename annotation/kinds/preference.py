import random
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Annotated, Any, Literal

from django.http import QueryDict
from msgspec import Meta
from msgspec.structs import replace

from annotation.site.markdown import stimulus
from annotation.studies.page import Incomplete, Page, Question, Showing, label_buttons
from annotation.studies.protocol import Count, Line, Positive, Protocol
from annotation.studies.serving_order import Wanted, has_tags
from benchmarks.errors import UserError
from benchmarks.kinds.preference import pairs
from benchmarks.kinds.preference.criteria import CRITERIA
from benchmarks.kinds.preference.drawing import VOTES_A_MODEL, Pair, draw
from benchmarks.kinds.preference.kind import KIND
from benchmarks.kinds.preference.pairs import blinded
from benchmarks.llm.posing import Briefing
from benchmarks.store import items
from benchmarks.store.db import chunked
from benchmarks.store.items import InContext
from benchmarks.store.models import Answer, Dataset, Item
from benchmarks.store.rows import AnswerRow, Status
from benchmarks.store.writing.batch import add_rows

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


class PreferencePage(Page):
    kind = KIND
    protocol = PreferenceProtocol
    noun = "Pair"
    styles = ("text.css",)
    scripts = ("keys.js",)
    ways_out = (Status.FLAGGED,)

    def instructions(self, protocol: PreferenceProtocol) -> str:
        ties = (
            "If neither is ahead, choose *Tie*, or *Both bad* if neither will do."
            if protocol.ties
            else "Choose one even if it is close."
        )
        return (
            "You will see a prompt and two responses to it, A and B. Which one is A is decided by chance. "
            f"Read both before you vote.\n\n{self._task(protocol)}\n\n{ties} The number keys vote."
        )

    def brief(self, protocol: PreferenceProtocol) -> Briefing:
        instructions = f"{protocol.instructions}\n\n{self._task(protocol)}".strip()
        return super().brief(protocol)._replace(instructions=instructions, asks_for_worse=protocol.chosen_is == "worse")

    def _task(self, protocol: PreferenceProtocol) -> str:
        own_question = protocol.criterion not in CRITERIA or protocol.question != CRITERIA[protocol.criterion].question
        return f"**{protocol.question}**" if own_question else KIND.instructions(protocol.asks)

    def questions(self, protocol: PreferenceProtocol) -> Sequence[Question]:
        return (Question("What decides which response is A?", ("Its length", "Chance", "Its quality"), 1),)

    def suits(self, dataset: Dataset) -> bool:
        return dataset.source_set.count() > 1

    def prepare(self, dataset: Dataset, protocol: PreferenceProtocol) -> PreferenceProtocol:
        ready = CRITERIA.get(protocol.criterion)
        if not protocol.question and (not ready or protocol.chosen_is == "worse"):
            raise UserError(f"This criterion needs a `question` of its own. The ready ones are: {', '.join(CRITERIA)}.")
        if ready:
            protocol = replace(
                protocol, question=protocol.question or ready.question, warning=protocol.warning or ready.warning
            )
        if protocol.reference_text:
            protocol = replace(protocol, reference=protocol.reference or "Fixed response")
            taken = Answer.objects.filter(source__dataset=dataset, source__name=protocol.reference).first()
            if taken and taken.value != protocol.reference_text.strip():
                raise UserError(
                    f"{protocol.reference!r} already has other responses. Give this text another name in `reference`."
                )
            prompts = {prompt for prompt, _, _ in pairs.every_response(dataset.id)}
            add_rows(
                dataset.name, KIND, [AnswerRow(key, protocol.reference_text, protocol.reference) for key in prompts]
            )
            dataset.source_set.filter(name=protocol.reference).update(settings={"fixed": True})
        responses = self._responses(dataset, protocol)
        protocol = replace(
            protocol, votes=protocol.votes or VOTES_A_MODEL // 2 * len({model for _, model in responses})
        )
        drawn = dict.fromkeys(self._drawn(responses, protocol))
        add_rows(dataset.name, KIND, (pairs.pair_item(*pair, protocol.criterion) for pair in drawn))
        return protocol

    def reference(self, protocol: PreferenceProtocol) -> str:
        return protocol.reference

    def _responses(self, dataset: Dataset, protocol: PreferenceProtocol) -> list[tuple[str, str]]:
        prompts = [
            prompt.key
            for prompt in items.every(dataset.id, "ask = '' AND parent = ''")
            if has_tags(prompt.tags, protocol)
        ]
        chosen = set(random.Random(protocol.seed).sample(prompts, min(protocol.sample or len(prompts), len(prompts))))
        return [(prompt, model) for prompt, model in pairs.rivals(dataset.id, protocol.reference) if prompt in chosen]

    def _drawn(self, responses: list[tuple[str, str]], protocol: PreferenceProtocol) -> Iterator[Pair]:
        rounds = (ring * protocol.raters_per_item for ring in draw(responses, protocol.seed, protocol.reference))
        return islice(chain.from_iterable(rounds), protocol.votes or 1)

    def wanted(self, dataset: Dataset, protocol: PreferenceProtocol, already: Counter[int]) -> Iterator[list[Wanted]]:
        left = protocol.votes - already.total()
        for chunk in chunked(self._drawn(self._responses(dataset, protocol), protocol)):
            keys = [pairs.pair_item(*pair, "").key for pair in chunk]
            stored = Item.objects.filter(dataset=dataset, ask=protocol.criterion, key__in=keys, role="scored")
            for item_id in filter(None, map(dict(stored.values_list("key", "id")).get, keys)):
                if already[item_id]:
                    already[item_id] -= 1
                elif (left := left - 1) >= 0:
                    yield [Wanted(item_id, item_id)]

    def arrange(self, item: InContext, protocol: PreferenceProtocol) -> list[int]:
        return random.choice(([0, 1], [1, 0]))

    def _labels(self, showing: Showing, protocol: PreferenceProtocol) -> dict[str, str]:
        """The stored label for each button."""
        is_reversed = bool(showing.order[0]) != (protocol.chosen_is == "worse")
        sides = dict(zip(SIDES, ("model_b", "model_a") if is_reversed else ("model_a", "model_b"), strict=True))
        return sides | {label: label for label in TIES if protocol.ties}

    def show(self, item: InContext, showing: Showing, protocol: PreferenceProtocol) -> dict[str, Any]:
        responses = blinded(item)
        chosen = next(
            (button for button, label in self._labels(showing, protocol).items() if label == showing.last), None
        )
        return {
            "prompt": item.content.get("text") or item.context["text"],
            "responses": [
                (letter, [(by_user, stimulus(text)) for by_user, text in responses[index]])
                for letter, index in zip("AB", showing.order, strict=True)
            ],
            "question": protocol.question,
            "buttons": label_buttons(SIDES | (TIES if protocol.ties else {}), chosen),
        }

    def read(self, item: InContext, form: QueryDict, showing: Showing, protocol: PreferenceProtocol) -> Any:
        if not (label := self._labels(showing, protocol).get(str(form.get("answer")))):
            raise Incomplete("Please choose a response.")
        return label

    def detail(self, form: QueryDict, showing: Showing, protocol: PreferenceProtocol) -> dict[str, Any]:
        return pairs.vote_detail(bool(showing.order[0]), protocol.chosen_is == "worse")

    def describe(self, item: InContext, answers: Sequence[Answer]) -> dict[str, Any]:
        named = zip(pairs.parts(item.key)[1:] or ["", ""], pairs.responses_of(item), strict=True) if item.ask else ()
        return {
            "responses": [
                (f"{label}: {model}", [(role == "user", stimulus(text)) for role, text in pairs.turns(response or "")])
                for label, (model, response) in zip(pairs.LABELS, named, strict=False)
            ]
        }
