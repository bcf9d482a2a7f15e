"""What people see and say when they check the grader.

An answer that is drawn gets an opaque name in `Answer.audit`. The item of that name holds nothing itself, and people's
marks are ordinary answers to it.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from django.db.models import QuerySet

from benchmarks.errors import UserError, quoted
from benchmarks.files.documents import Document, Table
from benchmarks.files.records import FALSE, TRUE, as_text
from benchmarks.kinds.blinding import masked, without_answer_label
from benchmarks.kinds.qa.options import as_shown
from benchmarks.kinds.qa.schema import content_of, solution_of
from benchmarks.questions.grading.choices import LETTERS
from benchmarks.questions.grading.stated import without_reasoning
from benchmarks.questions.types import Choice, Option
from benchmarks.store import items
from benchmarks.store.db import chunked
from benchmarks.store.models import Answer, Item
from benchmarks.store.rows import AnswerRow, ItemRow, Remark, Row, Who

ASK = "audit"
QUESTION = Choice(
    text="Is the reply’s final answer right?",
    options=(
        Option("yes", "Right", " ".join([*TRUE, "right", "✓", "✔"])),
        Option("no", "Wrong", " ".join([*FALSE, "✗", "✘"])),
    ),
)
SHEET_COLUMNS = ("audit", "item", "question", "key", "reply", "right")
USUAL_SIZE = 200
LONGEST_SHOWN = 30_000  # a workbook's cell holds little more
INSTRUCTIONS = """\
You will see a question, its answer key and one reply. Say whether the reply's final answer is right. You are not told \
who or what wrote it.

- It is **right** if it means the same as the key, however it is spelt or worded. Another name for the same thing, or \
the same number in another form, is right.
- It is **wrong** if it gives something else, offers several answers, or gives none.
- Judge only its final answer, and not its style or its working. Where there is no key, use your own judgment.

The number keys answer.
"""


class Case(NamedTuple):
    """Nothing here tells the reply's source or its grade."""

    audit: str
    item: str
    question: str
    key: str
    reply: str


def drawn(dataset_id: int) -> QuerySet[Answer]:
    return Answer.with_pending.of(dataset_id).current().filter(audit__isnull=False)


def marks(dataset_id: int) -> QuerySet[Answer]:
    """Those that count."""
    cases = Item.objects.filter(dataset_id=dataset_id, ask=ASK).scored()
    return Answer.objects.counted().given().filter(item__in=cases, source__who=Who.PEOPLE, value__isnull=False)


def unmarked(dataset_id: int) -> list[str]:
    """By name, which is a random order."""
    waiting = drawn(dataset_id).exclude(audit__in=marks(dataset_id).values("item__key"))
    return sorted(map(str, waiting.values_list("audit", flat=True)))


def case_items(dataset_id: int, names: Iterable[str]) -> Iterator[ItemRow]:
    for chunk in chunked(names):
        if not drawn(dataset_id).exists():
            elsewhere = Answer.objects.filter(audit__in=chunk).first()
            if elsewhere:
                raise UserError(f"These marks are on an audit of {elsewhere.source.dataset.name}. Import them there.")
        for name in drawn(dataset_id).filter(audit__in=chunk).values_list("audit", flat=True):
            yield ItemRow(str(name), {}, ask=ASK)


def case(dataset_id: int, name: str) -> Case | None:
    """None if the reply has been erased or corrected since it was drawn."""
    answer = drawn(dataset_id).filter(audit=name).select_related("source").first()
    if not answer:
        return None
    item = items.load(answer.item_id)
    content = content_of(item)
    right = solution_of(item).answers
    shown = dict(zip(LETTERS, as_shown(item, answer.detail or {}), strict=False))
    if shown:
        right = [f"{letter}) {text}" for letter, text in shown.items() if text in right]
    options = "\n".join(f"{letter}) {text}" for letter, text in shown.items())
    question = "\n\n".join(filter(None, [content.context, content.text, content.proposed, options]))
    reply = without_answer_label(without_reasoning(answer.raw or as_text(answer.value)).strip())
    if answer.source.who == Who.MODEL:
        # A name that is the key must stay, or the reply could not be marked.
        reply = masked(reply, answer.source.name, prompt="\n".join([question, *right]))
    return Case(name, item.key, _shortened(question), _shortened("; ".join(right)), _shortened(reply))


def _shortened(text: str) -> str:
    half = LONGEST_SHOWN // 2
    return text if len(text) <= LONGEST_SHOWN else f"{text[:half]}\n[…]\n{text[-half:]}"


def read_sheet(document: Document) -> Iterator[Row] | None:
    """Also one that has lost a column, to say so."""
    table = document.table("audit", "right|reply") or document.table("key", "reply", "right")
    return _marks_on(table) if table else None


def _marks_on(table: Table) -> Iterator[Row]:
    for column in ("audit", "right"):
        if column not in table.columns:
            raise UserError(
                f"this audit sheet has no column `{column}`. Put it back, or name it with --column {column}=THEIRS"
            )
    questions = dict(Answer.objects.filter(audit__isnull=False).values_list("audit", "item__key"))
    audited = set(questions.values())
    for record in table:
        name, mark = record.name("audit").casefold(), record.optional("right")
        # A spreadsheet may have respelt a name. It will not have turned it into another question's.
        if record.text("item") in audited and record.text("item") != questions.get(name, record.text("item")):
            raise UserError(
                f"{name} is about {questions[name]}, not {record.text('item')}. Was one column sorted alone?"
            )
        if not mark:
            yield Remark("left out, rows of the audit that are not marked yet")
            continue
        label = QUESTION.spellings.get(mark.casefold().rstrip("."))
        if not label:
            raise UserError(f"`right` is {quoted(mark)}; write yes or no, or leave it empty")
        rater = record.text("rater") or "researcher"
        yield AnswerRow(
            name, label, who=Who.PEOPLE, ask=ASK, respondent=rater, is_a_mark=True, likely_source="Audit sheet"
        )
