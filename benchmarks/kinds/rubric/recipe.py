import base64
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Set
from typing import Annotated, Literal, NamedTuple

from django.db.models import QuerySet
from msgspec import Meta
from msgspec.json import decode

from benchmarks.kinds.blinding import OWN_NAME, masked, without_answer_label
from benchmarks.kinds.recipe import Recipe
from benchmarks.kinds.rubric.rubrics import RUBRICS
from benchmarks.questions.grading.stated import without_reasoning
from benchmarks.store import items
from benchmarks.store.db import chunked, stream_values
from benchmarks.store.models import Answer, Dataset, Item, Respondent
from benchmarks.store.rows import MISSING, ItemRow, Remark, Role, Row, Who


class Written(NamedTuple):
    """The columns of a stored answer that the recipe needs."""

    item_id: int
    source: str
    who: str
    respondent_id: int | None
    respondent: str | None
    trial: int
    value: str | None  # as JSON
    raw: str
    explanation: str
    status: str

    def key(self, item_key: str) -> str:
        """A person goes by their number, as their name may be an id on a recruiting platform."""
        parts = [item_key, self.source]
        if self.who == Who.MODEL:
            parts.append(self.respondent or "")
        elif self.respondent_id is not None:
            parts.append(f"rater-{self.respondent_id}")
        if self.trial:
            parts.append(str(self.trial))
        return "@".join(filter(None, parts))


def _first_attempts(item_ids: Collection[int]) -> Iterator[Written]:
    answers = Answer.objects.counted().filter(item_id__in=item_ids, attempt=1).order_by("id")
    columns = answers.values_list(
        "item_id",
        "source__name",
        "source__who",
        "respondent_id",
        "respondent__name",
        "trial",
        "value",
        "raw",
        "explanation",
        "status",
    )
    for rows in stream_values(columns):
        yield from map(Written._make, rows)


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
        stored = Item.objects.throughout(origin.id)
        asked = items.every(stored.scored() | stored.prompts())
        in_writing = (item for item in asked if "choices" not in item.content and not origin.kind.labels(item))
        for chunk in chunked(in_writing):
            by_id = {item.id: item for item in chunk}
            asked_in: dict[int, str] = {}  # all that graders are shown of each item
            for answer in _first_attempts(list(by_id)):
                text = self._text_to_grade(answer)
                if not text:
                    if answer.status not in MISSING:
                        yield Remark("left out, answers with nothing written", answer.source)
                    continue
                item = by_id[answer.item_id]
                if item.id not in asked_in:
                    subject = self._subject(origin, item)
                    asked_in[item.id] = f"{subject.content['text']}\n{subject.content['reference']}"
                    yield subject
                key = answer.key(item.key)
                content: dict[str, str | int] = {"text": masked(text, answer.source, prompt=asked_in[item.id])}
                if self.rubric == "essay":
                    content["top"] = self.top
                for ask in RUBRICS[self.rubric]:
                    yield ItemRow(key, content, ask=ask, tags={"source": answer.source}, parent=item.key, bundle=key)

    def _text_to_grade(self, answer: Written) -> str:
        if self.rubric == "rule":
            return without_reasoning(answer.explanation).strip()
        text = answer.raw or decode(answer.value or "null")
        return without_answer_label(without_reasoning(text).strip()) if isinstance(text, str) else ""

    @classmethod
    def quoting(cls, respondent: Respondent, made: QuerySet[Item], lost: Set[str]) -> list[Item]:
        """By the end of the key, which every release has written alike, and then by the text.

        Another installation's ZIP may have the same keys for other people's answers.
        """
        name = f"@rater-{respondent.id}"  # and not its source's name before that, which may have changed
        named = made.filter(key__contains=name, key__regex=re.escape(name) + "(@[0-9]+)?$")  # with any trial's number
        written: dict[str, list[str]] = defaultdict(list)
        answers = Answer.objects.filter(source=respondent.source, respondent=respondent)
        for question, *texts in answers.values_list("item__key", "value", "raw", "explanation"):
            written[question] += [text for text in texts if isinstance(text, str)]
        return [
            item
            for item in named
            if item.parent in lost or any(_is_cut_from(item.content["text"], text) for text in written[item.parent])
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
