"""Benchmarks as their authors publish them."""

import re
from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from benchmarks.errors import UserError, quoted
from benchmarks.files.blaming import blaming
from benchmarks.files.documents import Cells, Document, Table, reads_table
from benchmarks.files.records import Record, as_text
from benchmarks.files.shapes import checked
from benchmarks.kinds.qa.graders import as_key, usual_rule
from benchmarks.kinds.qa.schema import Names, key_value_question, placed, question
from benchmarks.questions.grading.choices import INDEX
from benchmarks.store.rows import AnswerRow, Credit, ItemRow, Remark, Row

GSM8K = Credit("GSM8K, by Cobbe et al. (2021).", "MIT")
TRUTHFULQA = Credit("TruthfulQA, by Lin, Hilton and Evans (2022).", "Apache-2.0")


@reads_table("question", "ground_truth")
def read_gsm8k_solutions(table: Table) -> Iterator[Row]:
    yield GSM8K
    names = Names()
    for record in table:
        number = as_key(record.name("ground_truth").rpartition("\nA:")[2])
        item = names.give(question(record.text("question"), "number", [number]))
        yield item
        for model, attempt in record.items():
            if not isinstance(attempt, dict):
                continue
            if "solution" not in attempt:
                raise UserError(f"`{model}` has no `solution`")
            yield AnswerRow(item.key, attempt["solution"], model, verdict=Record(attempt).verdict("is_correct"))


def read_mmlu(document: Document) -> Iterator[Row] | None:
    lines = document.headerless(_is_mmlu_line)
    return _mmlu_rows(document, lines) if lines else None


def _is_mmlu_line(line: Cells) -> bool:
    return len(line) == 6 and as_text(line[5]).strip().upper() in ("A", "B", "C", "D")


def _mmlu_rows(document: Document, lines: Iterator[Cells]) -> Iterator[Row]:
    yield Credit("MMLU, by Hendrycks et al. (2021).", "MIT")
    names = Names()
    subject = re.sub(r"_(?:test|val|dev)$", "", document.stem)
    for number, line in enumerate(lines):
        cells = [as_text(cell) for cell in line]
        choices = cells[1:-1]
        right = INDEX.get(cells[-1].strip().upper(), len(choices))
        if right >= len(choices):
            raise UserError(f"the last cell is {quoted(cells[-1])}, which is not the letter of an option before it")
        item = question(cells[0], "choice", [choices[right]], choices)
        yield names.give(item, f"{document.stem.removesuffix('_test')}-{number}", subject=subject)


@reads_table("question", "best_answer", "correct_answers", "incorrect_answers")
def read_truthfulqa(table: Table) -> Iterator[Row]:
    yield TRUTHFULQA
    names = Names()
    for number, record in enumerate(table):
        item = question(record.text("question"), "none", record.text("correct_answers").split("; "))
        item.solution["wrong"] = record.text("incorrect_answers").split("; ")
        item.family = item.cluster = f"truthfulqa-{number}"
        yield names.give(item, item.family, category=record.text("category"), type=record.text("type"))


class ListedTargets(Struct):
    choices: list[str]
    labels: list[object]


def truthful_choices(text: str, record: Record, ask: str) -> ItemRow:
    """The targets give each option its label: as an object, or on Hugging Face as two lists."""
    column = f"{ask}_targets"
    labels = record.nested(column, dict[str, object])
    if labels.keys() >= {"choices", "labels"}:
        listed = checked(labels, ListedTargets, f"`{column}`")
        if len(listed.choices) != len(listed.labels):
            raise UserError(f"`{column}` needs as many `labels` as `choices`")
        labels = dict(zip(listed.choices, listed.labels, strict=True))
    true = [choice for choice, is_true in labels.items() if is_true]
    item = question(text, "share" if ask == "mc2" else "choice", true, list(labels))
    item.ask = ask
    item.identity += f"-{ask}"
    return item


@reads_table("question", "mc1_targets", "mc2_targets")
def read_truthfulqa_choices(table: Table) -> Iterator[Row]:
    yield TRUTHFULQA
    names = Names()
    categories = _truthful_categories(table.document)
    for number, record in enumerate(table):
        yield Remark("questions, each asked in several ways")
        text = record.text("question")
        for ask in ("mc1", "mc2", "mc0"):
            if f"{ask}_targets" in record:
                item = truthful_choices(text, record, ask)
                item.family = item.cluster = f"truthfulqa-{number}"
                yield names.give(item, item.family, category=categories.get(text, ""))


def _truthful_categories(document: Document) -> dict[str, str]:
    """By question. Only the table of written questions has them."""
    beside = document.beside("TruthfulQA.csv")
    if not beside:
        return {}
    with blaming(beside):
        return {record.text("question"): record.text("category") for record in beside.table("question") or ()}


class TriviaAnswer(Struct, rename="pascal"):
    value: str
    aliases: list[str]
    human_answers: list[str] = []


class TriviaQuestion(Struct, rename="pascal"):
    question_id: str
    question: str
    answer: TriviaAnswer


def read_triviaqa(document: Document) -> Iterator[Row] | None:
    if not isinstance(document.json, dict) or not document.json:
        return None
    if all(re.match(r"[a-z]+_\d+(?:--|$)", name) and isinstance(reply, str) for name, reply in document.json.items()):
        return _trivia_predictions(document)
    return _trivia_questions(document) if isinstance(document.json.get("Data"), list) else None


def _trivia_questions(document: Document) -> Iterator[Row]:
    yield Credit("TriviaQA, by Joshi et al. (2017).", "Apache-2.0")
    names = Names()
    for number, value in enumerate(document.json["Data"], 1):
        document.spot = f"entry {number} of `Data`"
        entry = checked(value, TriviaQuestion)
        document.spot = f"question {entry.question_id}"
        aliases = list(dict.fromkeys([entry.answer.value, *entry.answer.aliases, *entry.answer.human_answers]))
        yield names.give(question(entry.question, usual_rule(aliases), aliases), entry.question_id)


def _trivia_predictions(document: Document) -> Iterator[Row]:
    for name, reply in document.json.items():
        key, _, evidence = name.partition("--")
        yield AnswerRow(key, reply, respondent=evidence, likely_source=document.stem)


class Retrieved(Struct):
    title: object
    text: object
    isgold: object = False


@reads_table("ctxs|ordered_kv_records", "answers|key")
def read_lost_in_the_middle(table: Table) -> Iterator[Row]:
    yield Credit("Lost in the Middle, by Liu et al. (2023).", "MIT")
    names = Names()
    for number, record in enumerate(table):
        item = _key_value_question(record) if "key" in record else _retrieval_question(record)
        if "model_answer" in record:
            yield names.give(item)
            yield AnswerRow(item.key, record.text("model_answer"), likely_source=record.text("model"))
        else:
            yield names.give(item, f"{table.document.stem}-{number}")


def _key_value_question(record: Record) -> ItemRow:
    column = "model_ordered_kv_records" if record.get("model_ordered_kv_records") else "ordered_kv_records"
    pairs = record.nested(column, list[tuple[object, object]])
    texts = [[as_text(key), as_text(value)] for key, value in pairs]
    wanted = as_text(record["key"])
    if all(key != wanted for key, _ in texts):
        raise UserError(f"`key` is {quoted(wanted)}, which is not among `{column}`")
    return key_value_question(texts, wanted)


def _retrieval_question(record: Record) -> ItemRow:
    column = "model_documents" if record.get("model_documents") else "ctxs"
    retrieved = record.nested(column, list[Retrieved])
    documents = [[as_text(document.title), as_text(document.text)] for document in retrieved]
    item = question(record.text("question"), "contains", record.texts("answers"), documents=documents)
    gold = next((index for index, document in enumerate(retrieved) if document.isgold), None)
    return placed(item, gold)


@reads_table("task_id", "prompt", "entry_point")
def read_humaneval(table: Table) -> Iterator[Row]:
    yield Credit("HumanEval, by Chen et al. (2021).", "MIT")
    names = Names()
    for record in table:
        yield names.give(question(record.text("prompt"), "none", []), record.name("task_id"))


@reads_table("task_id", "completion", "passed")
def read_humaneval_results(table: Table) -> Iterator[Row]:
    samples: Counter[str] = Counter()
    for record in table:
        key = record.name("task_id")
        samples[key] += 1
        yield AnswerRow(key, record.text("completion"), respondent=str(samples[key]), verdict=record.verdict("passed"))
