"""What the store and the layers above it may ask of a kind of task. They never ask which kind they have."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from benchmarks.errors import UserError
from benchmarks.files.documents import Document
from benchmarks.files.records import Record
from benchmarks.store.links import Links
from benchmarks.store.rows import AnswerRow, Graded, ItemRow, Row

Reader = Callable[[Document], Iterable[Row] | None]  # None: not this reader's format


class Exhibit(NamedTuple):
    """An item as it is shown to someone who grades an answer to it."""

    text: str
    reference: str = ""  # what is known of the right answer, in Markdown
    picture: bytes = b""  # PNG


class Draw(NamedTuple):
    """How to choose among items that are too many to make all of."""

    seed: int
    answers: int = 0  # how many are wanted in all; 0: the kind's usual number
    answers_an_item: int = 1
    sample: int = 0  # draw from this many subjects; 0: from all
    only: Mapping[str, str] = {}  # and only from those with these tags
    reference: str = ""  # the model that all others are set against


class ItemRequest(NamedTuple):
    """The items that an import, a study or a model's run is about to need."""

    asks: Collection[str] = ()
    names: Iterable[tuple[str, str]] = ()  # the keys and asks that answers refer to
    draw: Draw | None = None


class KindRules:
    name: str
    title: str
    methods: str  # how answers are graded and analysed, for a methods paragraph
    readers: Sequence[Reader] = ()
    uses_responses = False  # whether it makes its items of models' responses to prompts
    group_by: Sequence[str] = ()  # unless told otherwise, reports group by the first of these tags that varies
    headline_tables: Sequence[str] = ()  # those that are shown again without exclusions
    has_consensus = False  # whether the raters' majority stands in for a right answer
    report_options: Sequence[str] = ()  # the fields of the report's options, besides `by`, that it heeds
    audit_ask = ""  # of the items under which people check the grader, if its answers can be audited
    links = Links()

    @property
    def parts(self) -> Sequence["KindRules"]:
        """Several, for a dataset whose responses serve several kinds."""
        return (self,)

    def part_for(self, item: ItemRow) -> "KindRules":
        return self

    def grade(self, item: ItemRow, reply: Any) -> Graded:
        """Read and score a reply, a person's or a model's. An export is graded again, so a value reads as itself."""
        raise NotImplementedError

    def grade_row(self, item: ItemRow, row: AnswerRow) -> Graded:
        """An answer as it came: with any status, verdict and ruling, and with a model's reasoning still in it."""
        raise NotImplementedError

    def spoken_in(self, item: ItemRow, text: str, detail: Mapping[str, Any]) -> Any:
        """`reply_in`, of a model's whole text."""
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

    def may_repeat(self, item: ItemRow) -> bool:
        """Whether one respondent may answer it several times."""
        return False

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

    def make_items(self, dataset_id: int, request: ItemRequest) -> Iterable[ItemRow]:
        """Items that are stored only once somebody is to answer them. It writes nothing, and may repeat stored ones."""
        return ()

    def labels(self, item: ItemRow) -> Mapping[str, str]:
        """The labels that the item can be given, with their wording, if it is answered by a label."""
        return {}

    @property
    def scales(self) -> Sequence[str]:
        """The asks whose labels are numbers in order. Their consensus is the raters' mean."""
        return ()

    def check(self, item: ItemRow) -> None:
        """Refuse an item that no reader of this kind would have made."""

    def exhibit(self, item: ItemRow) -> Exhibit:
        return Exhibit(item.content.get("text", ""))

    def follow_ups(self, item: ItemRow, source: str, value: Any) -> Iterable[Row]:
        """The items that an answer gives rise to."""
        return ()


_kinds: dict[str, KindRules] = {}


def register(kinds: Iterable[KindRules]) -> None:
    _kinds.update({kind.name: kind for kind in kinds})


def all_kinds() -> list[KindRules]:
    """Without the combinations."""
    return [kind for kind in _kinds.values() if len(kind.parts) == 1]


def combined(first: KindRules, second: KindRules) -> KindRules | None:
    """The kind that does all that these two do, if there is one."""
    parts = {*first.parts, *second.parts}
    return next((kind for kind in _kinds.values() if set(kind.parts) == parts), None)


def get_kind(name: str) -> KindRules:
    if name not in _kinds:
        raise UserError(f"There is no kind named {name!r}. There are: {', '.join(kind.name for kind in all_kinds())}.")
    return _kinds[name]
