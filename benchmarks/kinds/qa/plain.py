"""The plain questions table. GSM8K is one, without ids."""

from collections.abc import Iterator
from itertools import takewhile
from typing import get_args

from benchmarks.errors import UserError, quoted
from benchmarks.files.documents import Document, Table
from benchmarks.files.records import Record, as_index, as_text, looks_like_list, parse_cell, whole
from benchmarks.kinds.qa.graders import OPTION_RULES, as_key, is_number, usual_rule
from benchmarks.kinds.qa.published import GSM8K
from benchmarks.kinds.qa.schema import Names, Rule, question
from benchmarks.questions.grading.choices import INDEX, LETTERS
from benchmarks.store.rows import Remark, Row

COLUMNS = {"id", "question", "answer", "choices", "context", "grader", "cluster"}
WRITTEN_RULES = [rule for rule in get_args(Rule) if rule not in OPTION_RULES]


def read_questions(document: Document) -> Iterator[Row] | None:
    table = document.table("question", "answer")
    return _rows(table) if table and "claim" not in table.columns else None


def _rows(table: Table) -> Iterator[Row]:
    lettered = list(takewhile(table.columns.__contains__, map(str.lower, LETTERS)))
    first_number = _counts_from(table, lettered) if lettered or "choices" in table.columns else None
    names = Names()
    used = COLUMNS.union(lettered)
    for number, record in enumerate(table):
        if number == 0 and "id" not in record and "####" in record.text("answer"):
            yield GSM8K
        choices = _choices(record, lettered)
        if choices:
            rule = "several" if record.text("grader").casefold() == "several" else "choice"
            answers = [_option(answer, choices, first_number) for answer in _answers(record)]
        else:
            rule, answers = _written(record)
        item = question(record.name("question"), rule, answers, choices, context=record.text("context"))
        item.cluster = record.optional("cluster") or item.cluster
        name = record.name("id") if "id" in table.columns else f"{table.document.stem}-{number}"
        item.tags = record.tags(used)
        yield names.give(item, name)
        if not choices:
            yield Remark(f"questions under the rule `{rule}`", name)


def _answers(record: Record) -> list[str]:
    return record.texts("answer") or [record.name("answer")]


def _choices(record: Record, lettered: list[str]) -> list[str]:
    listed = record.get("choices")
    text = "" if isinstance(listed, list) else record.optional("choices")
    if text:
        if not looks_like_list(text):
            raise UserError(f"`choices` is {quoted(text)}; write it as a JSON list, or use columns A, B, C")
        listed = parse_cell(text)
    choices = [as_text(choice).strip() for choice in listed] if isinstance(listed, list) else []
    choices = choices or [record.text(letter) for letter in lettered]
    while choices and not choices[-1]:
        choices.pop()
    if "" in choices:
        index = choices.index("")
        option = LETTERS[index] if index < len(LETTERS) else index + 1
        raise UserError(f"option {option} is empty, but a later one is not")
    return choices


def _counts_from(table: Table, lettered: list[str]) -> int | None:
    """0 or 1 if the answers are the options' numbers. That is decided for the file as a whole."""
    starts = {0, 1}
    is_numbered = False
    for record in table:
        choices = _choices(record, lettered)
        if not choices:
            continue
        for answer in map(whole, _answers(record)):
            number = as_index(answer)
            if number is None:
                return None
            if answer not in map(whole, choices):
                is_numbered = True
            starts = {start for start in starts if 0 <= number - start < len(choices)}
    table.document.spot = ""
    if is_numbered and len(starts) != 1:
        raise UserError("`answer` holds numbers, and it is not clear whether they count from 0 or 1. Use letters")
    return starts.pop() if is_numbered else None


def _option(answer: str, choices: list[str], first_number: int | None) -> str:
    if first_number is not None:
        return choices[int(whole(answer)) - first_number]
    index = INDEX.get(answer.strip("().").upper(), len(choices))
    if index < len(choices) and (answer in LETTERS or answer not in choices):
        return choices[index]
    if answer in choices:
        return answer
    for choice in choices:
        if whole(choice).casefold() == whole(answer).casefold():
            return choice
    raise UserError(f"`answer` is {quoted(answer)}, which is neither the letter nor the text of an option")


def _written(record: Record) -> tuple[str, list[str]]:
    rule = record.text("grader").casefold()
    if rule and rule not in WRITTEN_RULES:
        raise UserError(f"`grader` is {quoted(rule)}; use {', '.join(WRITTEN_RULES)}")
    answers = record.texts("answer") if rule == "none" else _answers(record)
    keys = [as_key(answer) for answer in answers]
    if rule == "number" and not all(map(is_number, keys)):
        raise UserError(f"`answer` is {quoted(record.text('answer'))}, which is not a number")
    rule = rule or usual_rule(keys)
    return rule, keys if rule == "number" else answers
