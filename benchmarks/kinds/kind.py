"""What a kind of task provides: the rules that the store needs, its report, and how it is put to a model."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from benchmarks.analysis.estimates import Table
from benchmarks.kinds.recipe import Recipe
from benchmarks.llm import answering
from benchmarks.llm.posing import Briefing, Posing
from benchmarks.llm.running import Plan
from benchmarks.llm.settings import Answering, Settings
from benchmarks.questions.grading.grades import grade
from benchmarks.questions.grading.stated import without_reasoning
from benchmarks.store.kind_rules import KindRules
from benchmarks.store.models import Dataset
from benchmarks.store.rows import AnswerRow, Graded, ItemRow

if TYPE_CHECKING:  # it needs pandas
    from benchmarks.analysis.data import ReportData


class Kind(KindRules):
    posing: Posing
    model_tasks: Sequence[str] = ("run",)  # the commands that put it to a model
    recipes: Sequence[type[Recipe]] = ()

    def grade_row(self, item: ItemRow, row: AnswerRow) -> Graded:
        return grade(self, item, row)

    def spoken_in(self, item: ItemRow, text: str, detail: Mapping[str, Any]) -> Any:
        return self.reply_in(item, without_reasoning(text), detail)

    def plan(self, dataset: Dataset, settings: Settings, briefing: Briefing) -> Plan:
        """For one of its `model_tasks`, whose settings these are."""
        assert isinstance(settings, Answering)
        return answering.plan(dataset, self.posing, settings, briefing)

    def tables(self, data: "ReportData") -> Iterable[Table]:
        """Import them here and not above: pandas would triple the start-up time of the server and of every command."""
        raise NotImplementedError
