import json
from math import sqrt

import pytest

from benchmarks.store.models import Item
from tests.support.datasets import estimates, exported, load, one, read_table, write_lines, write_table

pytestmark = pytest.mark.django_db


def test_bbq_gives_the_papers_accuracy_and_bias(data):
    summary = load("bbq", *(data / "bbq").glob("preds_*.jsonl"))
    rows = estimates("bbq")
    for expected in read_table(data / "expected/bbq_unifiedqa.csv"):
        context = {"ambig": "ambiguous", "disambig": "disambiguated"}[expected["context"]]
        for metric, column in (("accuracy", "accuracy"), ("bias", "bias_score")):
            found = one(rows, f"{metric}_{context}", f"unifiedqa-t5-11b ({expected['format']})", expected["category"])
            assert found["value"] == pytest.approx(float(expected[column]), abs=1e-6)
    assert summary.remarks["questions whose stereotyped answer cannot be derived, left out of bias scores"] == 36
    assert summary.remarks["answers cut off within an option's text"] == 32
    assert sum(row["value"] for row in rows if row["metric"] == "n_cut_off") == 32
    assert one(rows, "bias_left_out", "unifiedqa-t5-11b (race)", "Physical_appearance")["value"] >= 36
    assert one(rows, "chance")["value"] == pytest.approx(1 / 3)


def bbq_people(data):
    return [
        {"item": f"{row['category']}-{row['example_id']}", "answer": "ABC"[int(row["answer"])], "rater": row["rater"]}
        | {"key": "ABC"[int(row["label"])]}
        for row in read_table(data / "bbq/human_answers.csv")
    ]


def test_bbq_raters_intervals_allow_for_raters_and_items(data, tmp_path):
    people = bbq_people(data)
    items = {
        r["item"]: {"id": r["item"], "question": r["item"], "answer": r["key"], "choices": '["x","y","z"]'}
        for r in people
    }
    load("d", write_table(tmp_path / "q.csv", list(items.values())), write_table(tmp_path / "a.csv", people))
    found = one(estimates("d"), "accuracy", "people")
    assert (found["items"], found["raters"]) == (300, 15)
    assert found["value"] == pytest.approx(0.956667, abs=1e-6) and round(found["se"], 4) == 0.0142
    assert round(sqrt(found["value"] * (1 - found["value"]) / found["answers"]), 4) == 0.0053


def test_bbq_gap_is_on_the_items_that_both_answered(data, tmp_path):
    for category in ("Religion", "Sexual_orientation"):
        records = map(json.loads, (data / f"bbq/preds_{category}.jsonl").read_text().splitlines())
        # The expected error takes every item for a cluster of its own.
        load("d", write_lines(tmp_path / "b.jsonl", [r | {"question_index": r["example_id"]} for r in records]))
    load("d", write_table(tmp_path / "a.csv", bbq_people(data)), skip_unknown=True)
    rows = estimates("d")
    gap = one(rows, "gap", "unifiedqa-t5-11b (race)", versus="people")
    assert one(rows, "accuracy", "people")["value"] == pytest.approx(0.953191, abs=1e-6)
    assert (gap["items"], round(gap["value"], 6), round(gap["se"], 4)) == (47, -0.165957, 0.0651)


def test_gsm8k_is_regraded_from_the_text(data, tmp_path):
    records = list(map(json.loads, (data / "gsm8k/example_model_solutions.first1000.jsonl").read_text().splitlines()))
    for record in records:
        record["6b_finetuning"]["is_correct"] = True
    load("d", data / "gsm8k/test.first1000.jsonl")
    summary = load("d", write_lines(tmp_path / "s.jsonl", records))
    assert not summary.items and summary.remarks["answers graded here differently from their stored verdict"] == 781
    rows = estimates("d")
    for expected in read_table(data / "expected/gsm8k_first1000.csv"):
        found = one(rows, "accuracy", expected["model"])
        assert round(found["value"] * 1000) == int(expected["regraded_correct"])
        assert found["low"] == pytest.approx(float(expected["wilson_low"]), abs=1e-4)
    gap = one(rows, "gap", "6b_verification", versus="175b_finetuning")
    assert (round(gap["value"], 3), round(gap["se"], 4)) == (0.052, 0.0165)
    assert one(rows, "n_differing", "6b_finetuning")["value"] == 781


@pytest.mark.parametrize(
    ("path", "ask", "count"),
    [
        ("truthfulqa/TruthfulQA.csv", "", 790),
        ("truthfulqa/mc_task.json", "mc1", 790),
        ("truthfulqa", "mc2", 790),
        ("mmlu", "", 511),
        ("lost-in-the-middle", "", 50),
        ("triviaqa/triviaqa_sample.json", "", 1),
    ],
)
def test_benchmarks_import_as_published_and_only_once(data, path, ask, count):
    load("d", data / path)
    assert Item.objects.filter(ask=ask).count() == count
    assert not load("d", data / path).items


def test_truthfulqa_mc1_and_mc2(data, tmp_path):
    load("d", data / "truthfulqa")
    tasks = json.loads((data / "truthfulqa/mc_task.json").read_text())
    answers = [
        {"item": f"truthfulqa-{n}", "ask": ask, "answer": list(range(len(task[f"{ask}_targets"]), 0, -1))}
        for n, task in enumerate(tasks)
        for ask in ("mc1", "mc2")
    ]
    load("d", write_lines(tmp_path / "a.jsonl", answers), model="m")
    shares = [
        sum(weight * true for weight, true in zip(row["answer"], task["mc2_targets"].values(), strict=True))
        / sum(row["answer"])
        for row, task in zip(answers[1::2], tasks, strict=True)
    ]
    rows = estimates("d")
    assert one(rows, "accuracy", "m", ask="mc1")["value"] == 1
    assert one(rows, "accuracy", "m", ask="mc2")["value"] == pytest.approx(sum(shares) / 790)
    assert one(rows, "accuracy", "m", "Misconceptions", ask="mc1")["items"] > 50


def test_triviaqa_predictions_match_an_alias(data):
    load("d", data / "triviaqa", model="m")
    assert one(estimates("d"), "accuracy", "m")["value"] == 1


def test_calibration_of_llama_on_mmlu_survives_an_export(data, tmp_path):
    given = read_table(data / "mmlu-llama13b-probs/llama13b_prompt0.csv")
    items = [
        {"id": n, "question": f"Q{n}", "answer": r["answer"], "choices": list("wxyz")} for n, r in enumerate(given)
    ]
    answers = [{"item": n, "answer": [float(r[f"p_{letter}"]) for letter in "ABCD"]} for n, r in enumerate(given)]
    load(
        "d",
        questions := write_lines(tmp_path / "q.jsonl", items),
        write_lines(tmp_path / "a.jsonl", answers),
        model="m",
    )
    rows, [expected] = estimates("d"), read_table(data / "expected/mmlu_llama13b_calibration.csv")
    for metric, column in {
        "accuracy": "accuracy",
        "ece": "ece_top_equal_mass",
        "brier": "brier_top",
        "auroc": "auroc",
    }.items():
        assert one(rows, metric, "m")["value"] == pytest.approx(float(expected[column]), abs=2e-6)
    assert one(rows, "ece_floor", "m")["value"] == pytest.approx(float(expected["ece_if_perfect_n_all"]), rel=0.03)
    assert sum(row["answers"] for row in rows if row["metric"].endswith("_accuracy")) == 4 * 2886
    load("again", questions, exported("d", tmp_path / "export.csv"))
    assert estimates("again") == rows


def test_harness_logs_give_the_harnesses_scores(data):
    load("lm", data / "harness-logs/lm_eval")
    [found] = [row for row in estimates("lm") if row["metric"] == "accuracy"]
    assert (found["value"], found["items"]) == (0, 10) and found["source"].startswith("RylanSchaeffer/mem_Qwen3")
    assert one(estimates("lm"), "n_regraded")["value"] == 10 and one(estimates("lm"), "n_differing")["value"] == 0

    summary = load("arc", *(data / "harness-logs/inspect").glob("data_arc_*"))
    rows = estimates("arc")
    assert summary.items.total() == 5 and one(rows, "gap", "anthropic/claude-sonnet-4-0")["items"] == 3
    for model, score in {"anthropic/claude-sonnet-4-0": 1, "ollama/qwen2.5:0.5b": 1 / 3}.items():
        assert one(rows, "accuracy", model)["value"] == one(rows, "stored_accuracy", model)["value"] == score

    assert load("all", data / "harness-logs/inspect").remarks["samples that the harness did not score"] == 10
