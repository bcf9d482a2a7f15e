from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import msgspec

from benchmarks.analysis.estimates import Table
from benchmarks.errors import UserError
from benchmarks.files.documents import Document
from benchmarks.files.records import as_text
from benchmarks.kinds.kind import Kind
from benchmarks.kinds.preference import masking, pairs, readers
from benchmarks.kinds.preference.criteria import CRITERIA, OVERALL
from benchmarks.kinds.preference.drawing import drawn_pairs
from benchmarks.kinds.preference.links import PreferenceLinks
from benchmarks.kinds.preference.prompts import PreferencePosing
from benchmarks.questions.grading.labels import read_label
from benchmarks.questions.types import Question
from benchmarks.store.kind_rules import ItemRequest
from benchmarks.store.models import Item
from benchmarks.store.rows import Graded, ItemRow, Remark, Role, Row

if TYPE_CHECKING:
    from benchmarks.analysis.data import ReportData


class Turn(msgspec.Struct):
    role: str
    content: str


class Preference(Kind):
    name = "preference"
    title = "pairwise votes"
    methods = (
        "Responses were shown without their models' names, on random sides. Elo ratings come from a Bradley-Terry "
        "model, with a tie as half a win, and 95% sandwich intervals clustered by prompt and by rater. Any model "
        "that won or lost all its votes was rated as if it had one tie more, with a one-sided 95% bound."
    )
    readers = readers.READERS
    links = PreferenceLinks()
    questions = CRITERIA
    posing = PreferencePosing()
    uses_responses = True
    headline_tables = ("leaderboard",)
    report_options = ("anchor", "style_control", "experts")

    def question(self, item: ItemRow) -> Question:
        if not item.ask:  # a prompt
            return super().question(item)
        return CRITERIA.get(item.ask, CRITERIA[OVERALL])  # a user's own criterion takes the same votes

    def grade(self, item: ItemRow, reply: Any) -> Graded:
        if item.ask:
            return self.question(item).grade(item, reply)
        text = as_text(reply)
        if text.startswith("[{"):
            with suppress(msgspec.DecodeError):
                return Graded(msgspec.to_builtins(msgspec.json.decode(text, type=list[Turn])))
        return Graded(text)

    def reply_in(self, item: ItemRow, text: str, detail: Mapping[str, Any]) -> Any:
        """A judge names a side, and a stored vote names the better response."""
        if bool(detail.get("swapped")) == bool(detail.get("asked_worse")):
            return text
        return pairs.OPPOSITE.get(read_label(text, pairs.SPELLINGS) or "", text)

    def may_repeat(self, item: ItemRow) -> bool:
        return bool(item.ask)

    def suits(self, document: Document) -> bool:
        models = (record.text("model") for record in document.table("model") or ())
        first = next(models, None)
        return first is None or any(model != first for model in models)

    def make_items(self, dataset_id: int, request: ItemRequest) -> Iterator[ItemRow]:
        if request.draw is None:
            yield from self._named_pairs(dataset_id, request.names)
            return
        for ask in request.asks:
            for prompt, first, second in dict.fromkeys(drawn_pairs(dataset_id, request.draw)):
                yield pairs.pair_item(prompt, first, second, ask)

    def _named_pairs(self, dataset_id: int, names: Iterable[tuple[str, str]]) -> Iterator[ItemRow]:
        prompts = set(Item.with_pending.filter(dataset_id=dataset_id).subjects().values_list("key", flat=True))
        for key, ask in names:
            prompt, *models = pairs.parts(key)
            if not prompts and prompt.startswith("p-"):  # an export, imported without its prompts
                yield ItemRow(prompt, {"text": prompt}, role=Role.SUBJECT, cluster=prompt.partition(".")[0])
            if ask and len(set(models)) == len(models) == 2 and (prompt in prompts or not prompts):
                yield pairs.pair_item(prompt, models[0], models[1], ask)

    def follow_ups(self, item: ItemRow, source: str, value: Any) -> Iterator[Row]:
        if item.ask:
            return
        prompt = item.content.get("text", "")
        if not masking.has_masks(value, source, prompt):
            return
        if masking.obstacle_in(value, source, prompt):
            yield Remark("responses that cannot be blinded, which no study of votes will draw", source)
        else:
            yield Remark("responses that name their model or its maker, which raters will see masked", source)

    def check(self, item: ItemRow) -> None:
        content = pairs.content_of(item)
        if item.ask and not content.responses and len(pairs.parts(item.key)) != 3:
            raise UserError(f"{item.key} does not name a prompt and two models")
        if item.solution and str(item.solution.get("label")) not in pairs.LABELS:
            raise UserError(f"the label of {item.key} is not one of {', '.join(pairs.LABELS)}")

    def tables(self, data: "ReportData") -> Iterable[Table]:
        from benchmarks.kinds.preference.tables import tables

        return tables(data)


KIND = Preference()
