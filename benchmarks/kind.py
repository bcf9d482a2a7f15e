"""What a kind of task provides. Shared code calls these methods and never asks which kind it has."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from benchmarks.errors import UserError
from benchmarks.importing.documents import Document
from benchmarks.importing.records import Record
from benchmarks.rows import AnswerRow, Graded, ItemRow, Row

if TYPE_CHECKING:
    from benchmarks.recipe import Recipe
    from benchmarks.reports.data import ReportData
    from benchmarks.reports.estimates import Table

Reader = Callable[[Document], Iterable[Row] | None]  # None: not this reader's format


class Exhibit(NamedTuple):
    """An item as it is shown to someone who grades an answer to it."""

    text: str
    reference: str = ""  # what is known of the right answer, in Markdown
    picture: bytes = b""  # PNG


class Kind:
    name: str
    title: str
    methods: str  # how answers are graded and analysed, for a methods paragraph
    readers: Sequence[Reader] = ()
    recipes: Sequence[type["Recipe"]] = ()
    model_tasks: Mapping[str, str] = {"run": "benchmarks.llm.answering"}  # each command, and the module that plans it
    group_by: Sequence[str] = ()  # unless told otherwise, reports group by the first of these tags that varies
    headline_tables: Sequence[str] = ()  # those that are shown again without exclusions
    has_consensus = False  # whether the raters' majority stands in for a right answer
    scales: Sequence[str] = ()  # the asks whose labels are numbers in order; their consensus is the raters' mean
    report_options: Sequence[str] = ()  # the fields of the report's options, besides `by`, that it heeds
    audit_ask = ""  # of the items under which people check the grader, if its answers can be audited
    repeats = False  # whether one respondent may answer one item several times

    def grade(self, item: ItemRow, reply: Any) -> Graded:
        """Read and score a reply, a person's or a model's. An export is graded again, so a value reads as itself."""
        raise NotImplementedError

    def reply_in(self, item: ItemRow, text: str, detail: Mapping[str, Any]) -> Any:
        """What `grade` is to read of a model's text, where `detail` says that the item was shown rearranged."""
        return text

    def upgraded(self, item: ItemRow) -> dict[str, Any]:
        """The solution that today's readers would give an item of an earlier release."""
        return item.solution

    def graded_by(self, item: ItemRow, grader: str) -> ItemRow:
        """The item under the grader that the user names for a whole import."""
        raise UserError(f"There is no choice of grader for {self.title}.")

    def spelling(self, item: ItemRow, value: Any, raw: str) -> str:
        """What `grade` looks for among a solution's `accepted`. Empty if this answer cannot be accepted so."""
        return ""

    def methods_for(self, dataset_id: int) -> str:
        """`methods`, with what only the stored answers can tell."""
        return self.methods

    def answers_to(self, item: ItemRow) -> str:
        """The answers that can be read, for a message about one that cannot."""
        return " or ".join(self.labels(item))

    def instructions(self, asks: Sequence[str]) -> str:
        """What respondents are told, in Markdown."""
        raise NotImplementedError

    def suits(self, document: Document) -> bool:
        """Whether a file that other kinds read too is most likely meant for this one."""
        return False

    def key_of(self, record: Record) -> str:
        """The item that a row of an answers table names."""
        return record.name("item")

    def name_columns(self, key: str) -> dict[str, Any]:
        """The reverse of `key_of`."""
        return {"item": key}

    def ask_of(self, answer: AnswerRow, subject: ItemRow) -> str:
        """The ask of an answer whose file gives none."""
        return ""

    def make_items(self, dataset_id: int, asks: Collection[str], names: Iterable[tuple[str, str]]) -> Iterable[ItemRow]:
        """Items that are stored only once somebody is to answer them: all with these asks, or just these names."""
        return ()

    def labels(self, item: ItemRow) -> Mapping[str, str]:
        """The labels that the item can be given, with their wording, if it is answered by a label."""
        return {}

    def check(self, item: ItemRow) -> None:
        """Refuse an item that no reader of this kind would have made."""

    def exhibit(self, item: ItemRow) -> Exhibit:
        return Exhibit(item.content.get("text", ""))

    def follow_ups(self, item: ItemRow, source: str, value: Any) -> Iterable[Row]:
        """The items that an answer gives rise to."""
        return ()

    def tables(self, data: "ReportData") -> Iterable["Table"]:
        # Imported late: pandas would triple the start-up time of the server and of every command.
        return import_module(f"benchmarks.kinds.{self.name}.tables").tables(data)
