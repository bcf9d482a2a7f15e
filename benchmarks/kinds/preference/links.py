"""A pair is about two models, and shows their responses to its parent."""

from collections.abc import Sequence, Set

from msgspec.structs import replace

from benchmarks.files.records import as_text
from benchmarks.kinds.preference import pairs
from benchmarks.questions.grading.labels import read_label
from benchmarks.store.db import stream_values
from benchmarks.store.links import Links, Resting
from benchmarks.store.models import Answer, Item
from benchmarks.store.rows import AnswerRow, ItemRow, Who


class PreferenceLinks(Links):
    def sources_in(self, item: ItemRow) -> Sequence[str]:
        """A practice item names none: it carries its own responses."""
        models = pairs.parts(item.key)[1:]
        return models if item.ask and len(models) == 2 else ()

    def renamed(self, item: ItemRow, old: str, new: str) -> ItemRow:
        """The models keep their places, so that no stored vote has to be turned round."""
        first, second = (new if model == old else model for model in self.sources_in(item))
        return replace(item, key=pairs.pair_key(item.key.partition("|")[0], first, second))

    def mirror_key(self, key: str) -> str:
        parts = key.split("|")
        if len(parts) != 3:
            return ""
        prompt, first, second = parts
        return f"{prompt}|{second}|{first}"

    def mirror(self, answer: AnswerRow) -> None:
        label = read_label(as_text(answer.reply), pairs.SPELLINGS)
        if label in pairs.OPPOSITE:
            answer.reply = pairs.OPPOSITE[label]
        if answer.who != Who.MODEL:
            answer.raw = ""  # it would be read again as it stands
        detail = dict(answer.detail)
        if not detail.pop("swapped", False):
            detail["swapped"] = True
        answer.detail = detail

    def resting_on(self, dataset_id: int, answer_ids: Set[int], revived: Set[int]) -> Resting:
        responses = Answer.objects.of(dataset_id).filter(item__ask="", item__parent="").order_by("id")
        shown: dict[tuple[str, int], int] = {}
        for rows in stream_values(responses.values_list("item__key", "source_id", "id", "superseded")):
            for prompt, model, answer_id, is_replaced in rows:
                if not is_replaced or answer_id in revived:
                    shown.setdefault((prompt, model), answer_id)  # of several samples, the first
        leaving = {response for response, answer_id in shown.items() if answer_id in answer_ids}
        if not leaving:
            return Resting()

        stored_pairs = Item.objects.filter(dataset_id=dataset_id).about({model for _, model in leaving})
        showing = set()
        for rows in stream_values(stored_pairs.values_list("id", "parent", "first_source", "second_source")):
            for item_id, prompt, first, second in rows:
                if (prompt, first) in leaving or (prompt, second) in leaving:
                    showing.add(item_id)
        return Resting(showing=showing)
