"""What a kind of task provides: its questions, the rules that the store needs, its report, and its prompts."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from benchmarks.analysis.estimates import Table
from benchmarks.kinds.on_demand import store_items
from benchmarks.kinds.recipe import Recipe
from benchmarks.llm import answering, responding
from benchmarks.llm.posing import Briefing, Posing
from benchmarks.llm.running import Plan
from benchmarks.llm.settings import Answering, Settings
from benchmarks.questions.grading.grades import grade
from benchmarks.questions.grading.stated import without_reasoning
from benchmarks.questions.types import Question, Text
from benchmarks.store.kind_rules import KindRules
from benchmarks.store.models import Dataset
from benchmarks.store.rows import AnswerRow, Graded, ItemRow

if TYPE_CHECKING:  # it needs pandas
    from benchmarks.analysis.data import ReportData

IN_WRITING = Text()


class Kind(KindRules):
    questions: Mapping[str, Question] = {}  # by ask
    posing: Posing = Posing()
    model_tasks: Sequence[str] = ("run",)  # the commands that put it to a model
    recipes: Sequence[type[Recipe]] = ()
    headline_tables: Sequence[str] = ("accuracy", "gap")

    def question(self, item: ItemRow) -> Question:
        """What is asked about this item. Its labels, grade, widget and prompt follow from it."""
        return self.questions.get(item.ask, IN_WRITING)

    def labels(self, item: ItemRow) -> Mapping[str, str]:
        return self.question(item).labels

    @property
    def scales(self) -> Sequence[str]:
        return [ask for ask, question in self.questions.items() if question.agreement == "ordinal"]

    def answers_to(self, item: ItemRow) -> str:
        return self.question(item).expects

    def instructions(self, asks: Sequence[str]) -> str:
        return "\n\n".join(self.questions[ask].instructions for ask in asks if ask in self.questions)

    def grade(self, item: ItemRow, reply: Any) -> Graded:
        return self.question(item).grade(item, reply)

    def grade_row(self, item: ItemRow, row: AnswerRow) -> Graded:
        return grade(self, item, row)

    def spoken_in(self, item: ItemRow, text: str, detail: Mapping[str, Any]) -> Any:
        return self.reply_in(item, without_reasoning(text), detail)

    def plan(self, dataset: Dataset, settings: Settings, briefing: Briefing) -> Plan:
        """For one of its `model_tasks`, whose settings these are."""
        assert isinstance(settings, Answering)
        if responding.is_wanted(dataset, settings):
            return responding.plan(dataset, settings)
        settings, briefing = answering.terms(dataset, self.posing, settings, briefing)
        asks = self.posing.asks(dataset, settings.ask or briefing.asks)
        store_items(dataset, self.posing.request(dataset, asks, settings))
        return answering.plan(dataset, asks, self.posing, self.question, settings, briefing)

    def tables(self, data: "ReportData") -> Iterable[Table]:
        """Import them here and not above: pandas would triple the start-up time of the server and of every command."""
        from benchmarks.analysis import accuracy

        outcomes = accuracy.Outcomes(data)
        return [accuracy.accuracy_table(outcomes), *accuracy.gap_tables(outcomes)]
