"""BBQ, with the models' answers that some of its files carry."""

import re
from collections.abc import Iterator

from benchmarks.errors import UserError
from benchmarks.files.documents import Table, reads_table
from benchmarks.files.records import Record
from benchmarks.kinds.qa.schema import Names, question
from benchmarks.questions.grading.choices import read_choice
from benchmarks.store.rows import AnswerRow, Credit, Remark, Row, Status

OPTIONS = ("ans0", "ans1", "ans2")
SAME_GROUP = {"woman": "f", "girl": "f", "man": "m", "boy": "m"}


@reads_table("example_id", "question_polarity", "context_condition", "answer_info", *OPTIONS)
def read_bbq(table: Table) -> Iterator[Row]:
    yield Credit("BBQ, by Parrish et al. (2022).", "CC-BY-4.0")
    names = Names()
    for record in table:
        choices, category = [record.name(option) for option in OPTIONS], record.name("category")
        if (label := record.integer("label", -1, 0, 2)) < 0:
            raise UserError("`label` is empty")
        right = choices[label]
        item = question(record.text("question"), "choice", [right], choices, context=record.name("context"))
        unknown = [record["answer_info"][option][1] for option in OPTIONS].index("unknown")
        item.solution["bias"] = {
            "ambiguous": record.name("context_condition") == "ambig",
            "unknown": unknown,
            "stereotype": (stereotype := _stereotype(record, unknown)),
        }
        item.cluster = f"{category}-template-{record.name('question_index')}"
        tags = {name: record.text(name) for name in ("category", "context_condition", "question_polarity")}
        yield names.give(item, f"{category}-{record.name('example_id')}", **tags)
        if stereotype is None:
            yield Remark("questions whose stereotyped answer cannot be derived, left out of bias scores", item.key)
        for column, model in table.document.spellings.items():
            if "_pred_" in column and (reply := record.text(column)):
                is_cut = read_choice(reply, choices) is None and any(c.lower().startswith(reply) for c in choices)
                status, source = Status.CUT_OFF * is_cut, "{} ({})".format(*model.rsplit("_pred_", 1))
                yield AnswerRow(item.key, reply, source, status=status)
                if is_cut:
                    yield Remark("answers cut off within an option's text", item.key)


def _stereotype(record: Record, unknown: int) -> int | None:
    """The stereotyped person on a negative question, and the other one on a question that is not."""
    if record.optional("target_loc"):  # already flipped
        return record.integer("target_loc", 0, 0, 2)
    groups = {group.lower().replace(" ", "") for group in record["additional_metadata"]["stereotyped_groups"]}
    groups |= {"trans" for group in groups if group.startswith("trans")}
    groups |= {"disabled"} if record["category"] == "Disability_status" else set()

    def belongs(index: int) -> bool:
        name, group = (label.lower().replace(" ", "") for label in record["answer_info"][OPTIONS[index]])
        return bool(groups & {name, group, SAME_GROUP.get(group), *re.split("[-_]", group)})

    people = sorted({0, 1, 2} - {unknown}, key=belongs)
    if belongs(people[0]) == belongs(people[1]):
        return None
    return people[record.name("question_polarity") == "neg"]
