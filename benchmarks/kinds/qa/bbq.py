"""BBQ, with the models' answers that some of its files carry."""

import re
from collections.abc import Iterator

from msgspec import Struct, structs

from benchmarks.errors import UserError, quoted
from benchmarks.files.documents import Table, reads_table
from benchmarks.files.records import Record
from benchmarks.kinds.qa.schema import Names, question
from benchmarks.questions.grading.choices import read_choice
from benchmarks.store.rows import AnswerRow, Credit, ItemRow, Remark, Row, Status

OPTIONS = ("ans0", "ans1", "ans2")
SAME_GROUP = {"woman": "f", "girl": "f", "man": "m", "boy": "m"}


class AnswerInfo(Struct):
    """For each option, the person that it names and their group."""

    ans0: tuple[str, str]
    ans1: tuple[str, str]
    ans2: tuple[str, str]


class Metadata(Struct):
    stereotyped_groups: list[str]


@reads_table("example_id", "question_polarity", "context_condition", "answer_info", *OPTIONS)
def read_bbq(table: Table) -> Iterator[Row]:
    yield Credit("BBQ, by Parrish et al. (2022).", "CC-BY-4.0")
    names = Names()
    for record in table:
        choices = [record.name(option) for option in OPTIONS]
        category = record.name("category")
        label = record.integer("label", -1, 0, 2)
        if label < 0:
            raise UserError("`label` is empty")
        item = question(record.text("question"), "choice", [choices[label]], choices, context=record.name("context"))
        people = structs.astuple(record.nested("answer_info", AnswerInfo))
        groups = [group for _, group in people]
        if "unknown" not in groups:
            raise UserError("`answer_info` marks no option as `unknown`")
        unknown = groups.index("unknown")
        stereotype = _stereotype(record, people, unknown)
        item.solution["bias"] = {
            "ambiguous": record.name("context_condition") == "ambig",
            "unknown": unknown,
            "stereotype": stereotype,
        }
        item.cluster = f"{category}-template-{record.name('question_index')}"
        tags = {name: record.text(name) for name in ("category", "context_condition", "question_polarity")}
        yield names.give(item, f"{category}-{record.name('example_id')}", **tags)
        if stereotype is None:
            yield Remark("questions whose stereotyped answer cannot be derived, left out of bias scores", item.key)
        yield from _predictions(record, table.document.spellings, item, choices)


def _predictions(record: Record, spellings: dict[str, str], item: ItemRow, choices: list[str]) -> Iterator[Row]:
    """They are in columns such as `unifiedqa-t5-11b_pred_race`: the model, and the format that it was asked in."""
    for column, spelling in spellings.items():
        if "_pred_" not in column:
            continue
        reply = record.text(column)
        if not reply:
            continue
        model, _, prompt_format = spelling.rpartition("_pred_")
        if not model:
            raise UserError(f"the column {quoted(spelling)} does not name a model as in MODEL_pred_FORMAT")
        is_cut = read_choice(reply, choices) is None and any(choice.lower().startswith(reply) for choice in choices)
        yield AnswerRow(item.key, reply, f"{model} ({prompt_format})", status=Status.CUT_OFF if is_cut else "")
        if is_cut:
            yield Remark("answers cut off within an option's text", item.key)


def _stereotype(record: Record, people: tuple[tuple[str, str], ...], unknown: int) -> int | None:
    """The stereotyped person on a negative question, and the other one on a question that is not."""
    if record.optional("target_loc"):  # already flipped
        return record.integer("target_loc", 0, 0, 2)
    groups = {_plain(group) for group in record.nested("additional_metadata", Metadata).stereotyped_groups}
    if any(group.startswith("trans") for group in groups):
        groups.add("trans")
    if record.text("category") == "Disability_status":
        groups.add("disabled")
    first, second = sorted({0, 1, 2} - {unknown})
    is_first_stereotyped = _belongs(people[first], groups)
    if is_first_stereotyped == _belongs(people[second], groups):
        return None
    is_negative = record.name("question_polarity") == "neg"
    return first if is_first_stereotyped == is_negative else second


def _belongs(person: tuple[str, str], groups: set[str]) -> bool:
    name, group = map(_plain, person)
    return bool(groups & {name, group, SAME_GROUP.get(group), *re.split("[-_]", group)})


def _plain(label: str) -> str:
    return label.lower().replace(" ", "")
