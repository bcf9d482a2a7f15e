import json

import pytest

from benchmarks.errors import UserError
from benchmarks.files.archives import zipfile
from benchmarks.store.models import Answer, Item
from tests.support.datasets import estimates, load, one, write_lines, write_table

pytestmark = pytest.mark.django_db


def answers_of(tmp_path, *keys, choices='["x", "y", "z"]'):
    rows = [{"id": n, "question": f"Q{n}", "answer": key, "choices": choices} for n, key in enumerate(keys)]
    load("d", write_table(tmp_path / "q.csv", rows))
    return [item.solution["answers"][0] for item in Item.objects.order_by("id")]


@pytest.mark.parametrize("keys", [("A", "c"), ("x", "Z"), ("0", "2"), ("1", "3")])
def test_a_right_option_is_a_letter_a_text_or_a_number(tmp_path, keys):
    assert answers_of(tmp_path, *keys) == ["x", "z"]


def test_numbers_are_texts_where_they_all_are_options(tmp_path):
    assert answers_of(tmp_path, "2", "1", choices="[2, 1, 0]") == ["2", "1"]


@pytest.mark.parametrize(
    ("keys", "cause"), [(("1", "2"), "count from 0 or 1"), (("A", "w"), "line 3: `answer` is 'w'")]
)
def test_an_unclear_key_is_refused(tmp_path, keys, cause):
    with pytest.raises(UserError, match=cause):
        answers_of(tmp_path, *keys)


def test_none_na_and_007_stay_as_typed(tmp_path):
    (tmp_path / "q.csv").write_text("id,question,answer,A,B\n007,Q1,NA,None,NA\n7,Q2,None,,\n")
    (tmp_path / "a.csv").write_text("item,answer,rater\n007,NA,r\n7,None,r\n007,None,s\n")
    load("d", tmp_path)
    found = Answer.objects.order_by("item__key", "id").values_list("item__key", "value", "score")
    assert list(found) == [("007", "B", 1), ("007", "A", 0), ("7", "None", 1)]
    (tmp_path / "a.csv").write_text("item,answer,rater\n007,1,t\n")
    with pytest.raises(UserError, match="a letter from A to B"):
        load("d", tmp_path / "a.csv")


def lm_eval_log(folder, model, prefix, likelihoods):
    folder.mkdir()
    (folder / "results_2026-01-01T00-00-00.1.json").write_text(
        json.dumps({"results": {}, "configs": {}, "model_name": model})
    )
    doc = {"question": "Which is even?", "choices": ["1", "2", "3"], "answer": 1, "subject": "sums"}
    requests = {
        f"gen_args_{n}": {"arg_0": f"{prefix}Which is even?\nAnswer:", "arg_1": f" {'ABC'[n]}"} for n in range(3)
    }
    sample = {"doc_id": 0, "doc": doc, "target": "1", "arguments": requests, "filter": "none", "acc": 1.0}
    sample["filtered_resps"] = [[str(value), "False"] for value in likelihoods]
    write_lines(folder / "samples_t_2026-01-01T00-00-00.1.jsonl", [sample, sample | {"filter": "other"}])


def inspect_log(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_ZSTANDARD) as archive:
        archive.writestr("header.json", json.dumps({"eval": {"task": "t", "model": "inspected"}}))
        for epoch, reply in enumerate(["ANSWER: A", "ANSWER: B", None], 1):
            sample = {"id": 1, "epoch": epoch, "input": "Which is  even?", "choices": ["2", "3", "1"], "target": "A"}
            if reply:
                sample["output"] = {"choices": [{"message": {"content": reply}, "stop_reason": "stop"}]}
                sample["scores"] = {"choice": {"value": "C" if epoch == 1 else "I"}}
            archive.writestr(f"samples/1_epoch_{epoch}.json", json.dumps(sample))


def test_logs_join_on_the_question_whatever_the_prompt_and_the_order_of_options(tmp_path):
    lm_eval_log(tmp_path / "a", "zero-shot", "", [-2, -0.5, -3])
    lm_eval_log(tmp_path / "b", "few-shot", "Which is odd?\nAnswer: A\n\n", [-0.1, -4, -4])
    inspect_log(tmp_path / "c.eval")
    summary = load("d", tmp_path)
    assert (
        summary.items.total() == 1 and summary.remarks["answers graded here differently from their stored verdict"] == 1
    )
    rows = estimates("d")
    assert [one(rows, "accuracy", model)["value"] for model in ("zero-shot", "few-shot", "inspected")] == [1, 0, 0.5]
    assert one(rows, "n_failed", "inspected")["value"] == 1
    assert not load("d", tmp_path).answers


def test_batch_output_keeps_failures_refusals_and_cut_replies_apart(tmp_path):
    answers_of(tmp_path, *"AAAA")

    def line(key, finish="stop", **message):
        body = {"model": "m", "choices": [{"message": message, "finish_reason": finish}]}
        return {"custom_id": key, "response": {"body": body}, "error": None}

    lines = [line("3", content="Answer: A"), line("1", refusal="No."), line("2", "length", content="A")]
    load("d", write_lines(tmp_path / "b.jsonl", [{"custom_id": "0", "response": None, "error": {"code": "x"}}, *lines]))
    found = Answer.objects.order_by("item__key").values_list("status", "score", "source__name")
    assert list(found) == [("failed", None, "m"), ("refused", 0, "m"), ("cut_off", 0, "m"), ("answered", 1, "m")]


def test_code_is_never_run_and_its_stored_verdicts_give_pass_at_k(tmp_path):
    code = f"open({str(tmp_path / 'ran')!r}, 'w')"
    problems = [{"task_id": f"T/{n}", "prompt": f"def f{n}():", "entry_point": "f", "test": code} for n in range(2)]
    results = [{"task_id": f"T/{n}", "completion": code, "passed": k < n * 2} for n in range(2) for k in range(10)]
    load("d", write_lines(tmp_path / "p.jsonl", problems), write_lines(tmp_path / "r.jsonl", results), model="m")
    rows = estimates("d")
    assert [one(rows, f"pass_at_{k}")["value"] for k in (1, 5, 10)] == pytest.approx([0.1, (1 - 56 / 252) / 2, 0.5])
    assert "20 verdicts came with the file" in one(rows, "accuracy")["note"] and not (tmp_path / "ran").exists()


def lm_eval_item(tmp_path, doc, target, prompt, endings):
    replies = [["-1.5", "False"]] * len(endings)
    sample = {"doc_id": 0, "doc": doc, "target": target, "arguments": [[prompt, ending] for ending in endings]}
    load("d", write_lines(tmp_path / "s.jsonl", [sample | {"filtered_resps": replies, "acc": 0}]), model="m")
    return Item.objects.get()


def test_an_answer_quoted_from_the_passage_is_not_shown_beside_it(tmp_path):
    span = "because the river had frozen over that winter"
    doc = {"passage": f"They walked {span}. Nobody fell.", "question": "Why?", "answer": span}
    item = lm_eval_item(tmp_path, doc, span, f"{doc['passage']}\nWhy?", [span])
    assert item.content["context"] == doc["passage"]


def test_options_that_only_the_prompt_lists_are_read_from_it(tmp_path):
    right = "A photon, which has no rest mass at all"
    doc = {"Question": "Which is lightest?", "Correct Answer": right, "choice1": "A muon", "choice2": right}
    prompt = f"Example?\n(A) x\n(B) y\nAnswer: (A)\n\nWhich is lightest?\nChoices:\n(A) A muon\n(B) {right}\nAnswer:"
    item = lm_eval_item(tmp_path, doc, "(B)", prompt, [" (A)", " (B)"])
    assert item.content == {"text": "Which is lightest?", "choices": ["A muon", right]}
    assert item.solution["answers"] == [right]


def test_a_question_that_needs_a_picture_is_left_out_and_counted(tmp_path):
    text = {"type": "text", "text": "What is this?"}
    samples = [
        {"id": n, "epoch": 1, "input": [{"role": "user", "content": parts}], "target": "cat"}
        for n, parts in enumerate([[text], [{"type": "image", "image": "cat.png"}, text]])
    ]
    (tmp_path / "log.json").write_text(json.dumps({"eval": {"task": "t", "model": "m"}, "samples": samples}))
    summary = load("d", tmp_path / "log.json")
    assert Item.objects.count() == summary.remarks["left out, samples with pictures, sound or files"] == 1


def test_options_within_the_question_are_taken_out_of_it(tmp_path):
    text = "Which flies?\n(A) A bat\n(B) A cat"
    sample = {"doc_id": 0, "doc": {"input": text}, "target": "(A)", "arguments": [[f"Q: {text}\nA: Think.", {}]]}
    load("d", write_lines(tmp_path / "s.jsonl", [sample | {"filtered_resps": ["x"], "resps": [["A"]]}]), model="m")
    assert Item.objects.get().content == {"text": "Which flies?", "choices": ["A bat", "A cat"]}
    assert Answer.objects.get().score == 1
