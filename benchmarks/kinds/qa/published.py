"""Benchmarks as their authors publish them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from benchmarks.files.documents import Document, Table, reads_table
from benchmarks.files.records import Record, as_text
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
        yield (item := names.give(question(record.text("question"), "number", [number])))
        for model, given in record.items():
            if isinstance(given, dict):
                yield AnswerRow(item.key, given["solution"], model, verdict=Record(given).verdict("is_correct"))


def read_mmlu(document: Document) -> Iterator[Row] | None:
    def rows(lines: Iterator[Sequence[Any]]) -> Iterator[Row]:
        yield Credit("MMLU, by Hendrycks et al. (2021).", "MIT")
        names, subject = Names(), re.sub(r"_(?:test|val|dev)$", "", document.stem)
        for number, line in enumerate(lines):
            text, *choices, letter = map(as_text, line)
            item = question(text, "choice", [choices[INDEX[letter.strip().upper()]]], choices)
            yield names.give(item, f"{document.stem.removesuffix('_test')}-{number}", subject=subject)

    lines = document.headerless(lambda row: len(row) == 6 and as_text(row[5]).strip().upper() in tuple("ABCD"))
    return rows(lines) if lines else None


@reads_table("question", "best_answer", "correct_answers", "incorrect_answers")
def read_truthfulqa(table: Table) -> Iterator[Row]:
    yield TRUTHFULQA
    names = Names()
    for number, record in enumerate(table):
        item = question(record.text("question"), "none", record.text("correct_answers").split("; "))
        item.solution["wrong"] = record.text("incorrect_answers").split("; ")
        item.family = item.cluster = f"truthfulqa-{number}"
        yield names.give(item, item.family, category=record.text("category"), type=record.text("type"))


def truthful_choices(text: str, targets: dict[str, int], ask: str) -> ItemRow:
    true = [choice for choice, is_true in targets.items() if is_true]
    item = question(text, "share" if ask == "mc2" else "choice", true, list(targets))
    item.ask, item.identity = ask, f"{item.identity}-{ask}"
    return item


@reads_table("question", "mc1_targets", "mc2_targets")
def read_truthfulqa_choices(table: Table) -> Iterator[Row]:
    yield TRUTHFULQA
    names, beside = Names(), table.document.beside("TruthfulQA.csv")
    categories = {r.text("question"): r.text("category") for r in (beside and beside.table("question")) or ()}
    for number, record in enumerate(table):
        yield Remark("questions, each asked in several ways")
        for ask in (ask for ask in ("mc1", "mc2", "mc0") if f"{ask}_targets" in record):
            targets = record[f"{ask}_targets"]
            if targets.keys() == {"choices", "labels"}:
                targets = dict(zip(targets["choices"], targets["labels"], strict=True))
            item = truthful_choices(record.text("question"), targets, ask)
            item.family = item.cluster = f"truthfulqa-{number}"
            yield names.give(item, item.family, category=categories.get(record.text("question"), ""))


def read_triviaqa(document: Document) -> Iterator[Row] | None:
    def questions() -> Iterator[Row]:
        yield Credit("TriviaQA, by Joshi et al. (2017).", "Apache-2.0")
        names = Names()
        for entry in document.json["Data"]:
            document.spot, answer = f"question {entry['QuestionId']}", entry["Answer"]
            aliases = list(dict.fromkeys([answer["Value"], *answer["Aliases"], *answer.get("HumanAnswers", ())]))
            yield names.give(question(entry["Question"], usual_rule(aliases), aliases), entry["QuestionId"])

    def predictions() -> Iterator[Row]:
        for name, reply in document.json.items():
            key, _, evidence = name.partition("--")
            yield AnswerRow(key, reply, respondent=evidence, likely_source=document.stem)

    if not isinstance(document.json, dict) or not document.json:
        return None
    if all(re.match(r"[a-z]+_\d+(?:--|$)", name) and isinstance(reply, str) for name, reply in document.json.items()):
        return predictions()
    return questions() if isinstance(document.json.get("Data"), list) else None


def _retrieval(record: Record) -> ItemRow:
    if "key" in record:
        return key_value_question(record.get("model_ordered_kv_records") or record["ordered_kv_records"], record["key"])
    found = record.get("model_documents") or record["ctxs"]
    documents = [[document["title"], document["text"]] for document in found]
    item = question(record.text("question"), "contains", record.texts("answers"), documents=documents)
    return placed(item, next((index for index, document in enumerate(found) if document.get("isgold")), None))


@reads_table("ctxs|ordered_kv_records", "answers|key")
def read_lost_in_the_middle(table: Table) -> Iterator[Row]:
    yield Credit("Lost in the Middle, by Liu et al. (2023).", "MIT")
    names = Names()
    for number, record in enumerate(table):
        is_prediction = "model_answer" in record
        yield (item := names.give(_retrieval(record), "" if is_prediction else f"{table.document.stem}-{number}"))
        if is_prediction:
            yield AnswerRow(item.key, record.text("model_answer"), likely_source=record.text("model"))


@reads_table("task_id", "prompt", "entry_point")
def read_humaneval(table: Table) -> Iterator[Row]:
    yield Credit("HumanEval, by Chen et al. (2021).", "MIT")
    names = Names()
    yield from (names.give(question(record.text("prompt"), "none", []), record.name("task_id")) for record in table)


@reads_table("task_id", "completion", "passed")
def read_humaneval_results(table: Table) -> Iterator[Row]:
    samples: Counter[str] = Counter()
    for record in table:
        samples[key := record.name("task_id")] += 1
        yield AnswerRow(key, record.text("completion"), respondent=str(samples[key]), verdict=record.verdict("passed"))
