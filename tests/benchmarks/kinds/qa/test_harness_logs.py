import json
import shutil

import pytest

from benchmarks.errors import UserError
from benchmarks.store.models import Answer, Item
from tests.support.datasets import CASES, estimates, exported, load, one, write_lines, write_table

pytestmark = pytest.mark.django_db
LOGS = CASES / "harness-logs"
CUP = "The cup fell off the shelf as the {} was tilted."


@pytest.mark.parametrize(
    ("folder", "model", "accuracy", "text", "right"),
    [
        ("inspect-judged", "mockllm/model", 1, "When did Emma come out?", ["1815"]),
        ("inspect-multi", "mockllm/model", 1, "Which are fruits?", ["Pear", "Plum"]),
        ("inspect-textscore", "mockllm/model", 1, "Describe a pear.", ["A sweet fruit"]),
        ("lm-eval-blimp", "uon9ba8g", 1, "Which makes most sense?", ["The cats sleep."]),
        ("lm-eval-chat-api", "chat", 1, 'Who wrote "Emma"?', ["Austen"]),
        ("lm-eval-ifeval", "chat", 1, "Reply without a comma.", []),
        ("lm-eval-json-output-path", "qdpv68r5", 0, 'Who wrote "Emma"?', ["Austen"]),
        ("lm-eval-plain-prompt", "uon9ba8g", 0, 'Who wrote "Emma"?', ["Austen"]),
        ("lm-eval-wsc", "uon9ba8g", 0, "Which makes most sense?", [CUP.format("shelf")]),
    ],
)
def test_a_log_gives_its_question_and_the_harnesses_score(folder, model, accuracy, text, right):
    load("d", LOGS / folder)
    rows, item = estimates("d"), Item.objects.earliest("id")
    assert one(rows, "accuracy", model)["value"] == one(rows, "stored_accuracy", model)["value"] == accuracy
    assert (item.content["text"], item.solution["answers"]) == (text, right)
    assert load("d", LOGS / folder).answers.total() == 0


def test_a_chat_prompt_and_a_plain_one_are_the_same_question():
    summary = load("d", LOGS / "lm-eval-chat-api", LOGS / "lm-eval-plain-prompt")
    assert summary.items.total() == one(estimates("d"), "gap", "chat")["items"] == 2


def test_perplexity_is_left_out_and_named(tmp_path):
    for folder in ("lm-eval-perplexity", "lm-eval-blimp"):
        shutil.copytree(LOGS / folder, tmp_path, dirs_exist_ok=True)
    summary = load("d", tmp_path)
    assert summary.answers.total() == 1 and "perplexity, which ask no question: 1" in summary.lines()[-1]
    with pytest.raises(UserError, match=r"no dataset was made\. Left out, texts scored by perplexity"):
        load("alone", LOGS / "lm-eval-perplexity")


def test_a_question_with_several_right_options_keeps_them():
    load("d", LOGS / "inspect-multi")
    assert Item.objects.get().content["choices"] == ["Leek", "Pear", "Oak", "Plum"]
    assert Answer.objects.get().value == "B, D"


def test_a_judges_verdict_stands_on_a_question_that_has_a_rule(tmp_path):
    table = write_table(tmp_path / "q.csv", [{"id": "emma", "question": "When did Emma come out?", "answer": "1815"}])
    log = json.loads(next((LOGS / "inspect-judged").iterdir()).read_text())
    log["samples"][0]["output"]["choices"][0]["message"]["content"] = "Two years before its author died in 1817."
    (tmp_path / "log.json").write_text(json.dumps(log))
    load("d", table, tmp_path / "log.json")
    load("again", table, exported("d", tmp_path / "answers.csv"))
    assert [one(estimates(name), "accuracy")["value"] for name in ("d", "again")] == [1, 1]
    assert Answer.objects.earliest("id").raw.startswith("Two years")


def test_batch_output_is_graded_without_its_reasoning_and_keeps_it():
    load("d", LOGS / "batch-items.csv", LOGS / "batch-think.jsonl")
    assert list(Answer.objects.order_by("item__key").values_list("value", "score")) == [
        ("Jane Austen", 1),
        ("Cambridge", 1),
        ("4", 1),
    ]
    assert all(answer.raw.startswith("<think>") for answer in Answer.objects.all())


def test_a_response_loses_its_reasoning_but_not_tags_that_it_speaks_of(tmp_path):
    about_tags = "Use this template:\n```\n<reasoning>why</reasoning>\n```\nor `</think>`."
    responses = [("a", "<think>Hm.</think>\n\nHello."), ("b", about_tags)]
    load("d", write_lines(tmp_path / "r.jsonl", [{"prompt": "P", "model": m, "response": r} for m, r in responses]))
    assert list(Answer.objects.order_by("id").values_list("value", flat=True)) == ["Hello.", about_tags]
