from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import msgspec

from benchmarks.analysis.estimates import Table
from benchmarks.errors import UserError
from benchmarks.kinds.kind import Kind
from benchmarks.kinds.rubric.links import RubricLinks
from benchmarks.kinds.rubric.prompts import RubricPosing
from benchmarks.kinds.rubric.recipe import Grading
from benchmarks.kinds.rubric.rubrics import ASKS, labels_of, spellings_of
from benchmarks.questions.grading.labels import grade_label
from benchmarks.store.rows import Graded, ItemRow

if TYPE_CHECKING:
    from benchmarks.analysis.data import ReportData


class Content(msgspec.Struct, forbid_unknown_fields=True):
    text: str
    top: int = 0
    question: str = ""  # of a practice item, which has no parent
    reference: str = ""
    guidelines: str = ""
    picture: bytes = b""


class Rubric(Kind):
    name = "rubric"
    title = "graded answers"
    methods = (
        "Raters graded written answers without knowing whose they were. An answer's label is the one that most raters "
        "gave, and an essay's score is their mean. Each source's score is a mean over questions, with 95% intervals "
        "clustered by question. Differences are paired by question, with Holm's correction. Agreement is "
        "Krippendorff's alpha, ordinal for essay scores and nominal otherwise."
    )
    recipes = (Grading,)
    links = RubricLinks()
    posing = RubricPosing()
    headline_tables = ("scores", "agreement")
    report_options = ("experts",)
    has_consensus = True
    scales = ("essay",)

    def grade(self, item: ItemRow, reply: Any) -> Graded:
        return grade_label(item, reply, spellings_of(item))

    def labels(self, item: ItemRow) -> Mapping[str, str]:
        return labels_of(item)

    def instructions(self, asks: Sequence[str]) -> str:
        return "\n\n".join(f"**{ASKS[ask].question}** {ASKS[ask].guidelines}" for ask in asks)

    def check(self, item: ItemRow) -> None:
        content = msgspec.convert(item.content, Content)
        if (item.ask and item.ask not in ASKS) or (item.ask == "essay" and not 1 < content.top < 10):
            raise UserError(f"{item.key} has an unknown ask, or no `top` score from 2 to 9")

    def tables(self, data: "ReportData") -> Iterable[Table]:
        from benchmarks.kinds.rubric.tables import tables

        return tables(data)


KIND = Rubric()
