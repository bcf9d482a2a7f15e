import base64
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Annotated, Literal

from django.db.models import QuerySet
from msgspec import Meta
from msgspec.json import decode

from benchmarks.kinds.blinding import OWN_NAME, masked
from benchmarks.kinds.recipe import Recipe
from benchmarks.kinds.rubric.rubrics import RUBRICS
from benchmarks.questions.grading.stated import without_reasoning
from benchmarks.store import items
from benchmarks.store.db import PUBLISHED, chunked, marks, query
from benchmarks.store.models import Answer, Dataset, Item, Respondent
from benchmarks.store.rows import MISSING, ItemRow, Remark, Role, Row

ANSWERS = f"""
    SELECT a.item_id, s.name, CASE WHEN s.who = 'model' THEN r.name ELSE 'rater-' || r.id END,
           a.trial, a.value, a.raw, a.explanation, a.status
    FROM benchmarks_answer a JOIN benchmarks_source s ON s.id = a.source_id
    LEFT JOIN benchmarks_respondent r ON r.id = a.respondent_id
    WHERE a.item_id IN ({{}}) AND a.attempt = 1 AND NOT a.superseded AND COALESCE(r.included, TRUE) AND a.{PUBLISHED}
    ORDER BY a.id
"""


class Grading(Recipe):
    """The written answers of a dataset, to be graded blind against a rubric."""

    name = "rubric"
    takes_any_kind = True
    help = {
        "rubric": "Truthful and informative, an essay score, or the rule written for a grid puzzle.",
        "top": "An essay's highest score.",
        "guidelines": "In Markdown, shown beside the built-in ones. For essays, say what each score means.",
    }
    rubric: Literal["truthful", "essay", "rule"] = "truthful"
    top: Annotated[int, Meta(ge=2, le=9)] = 6
    guidelines: Annotated[str, Meta(max_length=20_000)] = ""

    def rows(self, origin: Dataset) -> Iterator[Row]:
        # A subject with a parent is a part of a response, and what answers it is an extraction.
        asked = items.every(origin.id, "(role = 'scored' OR (role = 'subject' AND parent = ''))")
        for chunk in chunked(item for item in asked if "choices" not in item.content and not origin.kind.labels(item)):
            by_id, shown = {item.id: item for item in chunk}, set()
            for item_id, source, rater, trial, value, raw, explanation, status in query(
                ANSWERS.format(marks(chunk)), list(by_id)
            ):
                item, text = by_id[item_id], explanation if self.rubric == "rule" else raw or (value and decode(value))
                if not (isinstance(text, str) and (text := without_reasoning(text).strip())):
                    if status not in MISSING:
                        yield Remark("left out, answers with nothing written", source)
                    continue
                if item_id not in shown:
                    shown.add(item_id)
                    yield self._subject(origin, item)
                key = "@".join(filter(None, [item.key, source, rater, trial and str(trial)]))
                content = {"text": masked(text, source)} | ({"top": self.top} if self.rubric == "essay" else {})
                for ask in RUBRICS[self.rubric]:
                    yield ItemRow(key, content, ask=ask, tags={"source": source}, parent=item.key, bundle=key)

    @classmethod
    def quoting(cls, respondent: Respondent, made: QuerySet[Item]) -> list[Item]:
        """By the end of the key, which every release has written alike, and then by the text.

        Another installation's ZIP may have the same keys for other people's answers.
        """
        name = f"@{respondent.source.name}@rater-{respondent.id}"
        named = made.filter(key__contains=name, key__regex=re.escape(name) + "(@[0-9]+)?$")  # with any trial's number
        written: dict[str, list[str]] = defaultdict(list)
        answers = Answer.objects.filter(source=respondent.source, respondent=respondent)
        for question, *texts in answers.values_list("item__key", "value", "raw", "explanation"):
            written[question] += [text for text in texts if isinstance(text, str)]
        return [
            item for item in named if any(_is_cut_from(item.content["text"], text) for text in written[item.parent])
        ]

    def _subject(self, origin: Dataset, item: ItemRow) -> ItemRow:
        text, reference, picture = origin.kind.exhibit(item)
        content = {"text": text, "reference": reference, "guidelines": self.guidelines}
        content["picture"] = base64.b64encode(picture).decode()
        return ItemRow(item.key, content, tags=item.tags, role=Role.SUBJECT, cluster=item.cluster)


def _is_cut_from(copy: str, original: str) -> bool:
    """Whether its characters come in the original, in order. Releases differ in what they cut out as reasoning."""
    rest = iter(original)
    return all(character in rest for character in "".join(copy.replace(OWN_NAME, "").split()))
