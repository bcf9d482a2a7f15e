"""An audit's item shows one reply with its question and key, and a letter stands for an option."""

from collections.abc import Collection, Sequence, Set
from typing import Any

from benchmarks.kinds.qa.options import as_shown
from benchmarks.questions.grading.choices import INDEX, LETTERS
from benchmarks.store.links import Links, Resting
from benchmarks.store.models import Answer, Item
from benchmarks.store.rows import AnswerRow, ItemRow, Who


class QuestionsLinks(Links):
    def quoting(self, dataset_id: int, item_ids: Set[int]) -> Collection[int]:
        return _audits_of(dataset_id, "item_id", item_ids)

    def resting_on(self, dataset_id: int, answer_ids: Set[int], revived: Set[int]) -> Resting:
        return Resting(made=_audits_of(dataset_id, "id", answer_ids))

    def referred_to(self, item: ItemRow) -> dict[str, Any]:
        return {"choices": item.content["choices"]} if "choices" in item.content else {}

    def carry_over(self, before: ItemRow, after: ItemRow, answer: AnswerRow) -> None:
        """Whoever is known to have been shown the options chose one by its text, wherever that now stands.

        A letter from a plain table is read by the corrected options, as it would be in a fresh import.
        """
        old = before.content.get("choices", [])
        new = after.content.get("choices", [])
        was_shown = "order" in answer.detail or "options" in answer.detail
        if not old or old == new or not was_shown:
            return
        becomes = _corrected_options(old, new)
        shown = [becomes.get(text, text) for text in as_shown(before, answer.detail)]
        answer.detail = {name: value for name, value in answer.detail.items() if name != "order"} | {"options": shown}
        if answer.who == Who.MODEL or not isinstance(answer.reply, str):
            return
        chosen = [becomes.get(text, text) for text in (old[INDEX[letter]] for letter in answer.reply.split(", "))]
        if set(chosen) <= set(new):
            answer.reply = ", ".join(sorted(LETTERS[new.index(text)] for text in chosen))
            answer.raw = ""
        else:
            answer.raw = ", ".join(chosen)


def _corrected_options(old: Sequence[str], new: Sequence[str]) -> dict[str, str]:
    """An option that is gone was corrected, if one that is new stands in its place."""
    return {was: now for was, now in zip(old, new, strict=False) if was not in new and now not in old}


def _audits_of(dataset_id: int, field: str, ids: Set[int]) -> set[int]:
    drawn = Answer.objects.of(dataset_id).filter(audit__isnull=False).values_list(field, "audit")
    names = {name for row_id, name in drawn if row_id in ids}
    cases = Item.objects.filter(dataset_id=dataset_id, key__in=drawn.values("audit")).values_list("id", "key")
    return {item_id for item_id, name in cases if name in names}
