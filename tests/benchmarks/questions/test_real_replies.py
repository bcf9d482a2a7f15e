"""Replies that models really wrote, against their publishers' verdicts. docs/grading.md quotes these figures."""

import json

import pytest

from benchmarks.questions.grading.texts import normalised
from benchmarks.store.models import Answer
from tests.support.datasets import CASES, estimates, exported, load, one, write_lines
from tests.support.grading import EVOUNA_SYSTEMS, evouna

pytestmark = pytest.mark.django_db


def load_tables(folder, questions, replies):
    return load("d", write_lines(folder / "q.jsonl", questions), write_lines(folder / "a.jsonl", replies))


def agreement(model):
    pairs = Answer.objects.filter(source__name=model).values_list("score", "verdict")
    return sum(score == verdict for score, verdict in pairs) / len(pairs)


def test_each_case_gets_its_verdict_also_after_an_export(tmp_path):
    load("d", CASES / "grading/questions.jsonl", CASES / "grading/replies.jsonl", model="m")
    load("again", CASES / "grading/questions.jsonl", exported("d", tmp_path / "answers.csv"))
    graded = list(Answer.objects.values_list("item__key", "score", "verdict"))
    assert len(graded) == 2 * 64 and [key for key, score, verdict in graded if score != verdict] == []


def test_math(data, tmp_path):
    records = [json.loads(line) for line in (data / "math-replies/math_cot_50.jsonl").read_text().splitlines()]
    questions = [{"id": record["idx"], "question": record["question"], "answer": record["gt"]} for record in records]
    replies = [
        {"item": record["idx"], "model": "m", "sample": sample, "answer": reply, "correct": verdict}
        for record in records
        for sample, (reply, verdict) in enumerate(zip(record["response"], record["score"], strict=True))
    ]
    load_tables(tmp_path, questions, replies)
    assert one(estimates("d"), "accuracy")["value"] == 375 / 400 and agreement("m") == 1


@pytest.mark.parametrize(("model", "published"), [("DeepSeek-Coder-V2", 399), ("Meta-Llama-3_1-70B-Instruct", 378)])
def test_mmlu_pro(data, tmp_path, model, published):
    records = json.loads((data / f"mmlu-pro-replies/model_outputs_{model}_5shots.json").read_text())
    questions = [
        {"id": r["question_id"], "question": r["question"], "choices": r["options"], "answer": r["answer"]}
        for r in records
    ]
    replies = [
        {"item": r["question_id"], "model": model, "correct": r["pred"] == r["answer"]}
        | {"answer": r.get("model_outputs") or r["generated_text"]}
        for r in records
    ]
    load_tables(tmp_path, questions, replies)
    rows = estimates("d")
    assert one(rows, "stored_accuracy")["value"] == published / 600
    assert one(rows, "accuracy")["value"] == pytest.approx(published / 600, abs=0.015) and agreement(model) >= 0.99


def test_triviaqa_agrees_with_people_more_than_whole_word_containment_does(data, tmp_path):
    questions, replies = evouna(data)
    load_tables(tmp_path, questions, replies)
    keys = {question["id"]: [f" {normalised(key)} " for key in question["answer"]] for question in questions}
    for model in EVOUNA_SYSTEMS:
        agrees = [
            any(key in f" {normalised(str(reply['answer']))} " for key in keys[reply["item"]]) == reply["correct"]
            for reply in replies
            if reply["model"] == model
        ]
        assert agreement(model) >= max(sum(agrees) / len(agrees), 0.9), model
    rows = estimates("d")
    assert max(EVOUNA_SYSTEMS, key=lambda model: one(rows, "accuracy", model)["value"]) == "gpt4"
    load("again", tmp_path / "q.jsonl", exported("d", tmp_path / "answers.jsonl"))
    assert estimates("again") == rows
