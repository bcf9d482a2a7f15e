"""`make test-harnesses`: logs written now, by the latest lm-evaluation-harness and Inspect, with their mock models."""

import json
import os
import subprocess

import pytest

from tests.perf.measuring import peer
from tests.support.datasets import estimates, load, one, write_lines

pytestmark = pytest.mark.django_db
DOCS = [
    {"question": f"What is {n} plus 1?", "choices": [f"{n + k} units" for k in range(3)], "gold": 1, "sum": str(n + 1)}
    for n in range(30)
]
INSPECT_TASKS = """
import json
from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import choice, match
from inspect_ai.solver import generate, multiple_choice

docs = [json.loads(line) for line in open("docs.jsonl")]
def mock(replies):
    outputs = [ModelOutput.from_content("mockllm/model", reply) for reply in replies]
    for output in outputs:
        output.usage = ModelUsage()  # or it would download a tokenizer to count
    return get_model("mockllm/model", custom_outputs=outputs)
options = [Sample(d["question"], d["choices"], "B") for d in docs]
sums = [Sample(d["question"], target=d["sum"]) for d in docs]
scores = {}
for form in ("eval", "json"):
    letters = [f"ANSWER: {'ABBC'[n % 4]}" for n in range(60)]
    for name, task, replies in (
        ("choice", Task(options, solver=multiple_choice(), scorer=choice(), epochs=2), letters),
        ("sum", Task(sums, solver=generate(), scorer=match(numeric=True)), ["It is 7"] * 30),
    ):
        [log] = eval(task, model=mock(replies), log_dir=f"{name}-{form}", log_format=form, display="none")
        assert log.status == "success", log.error
        scores[f"{name}-{form}"] = log.results.scores[0].metrics["accuracy"].value
json.dump(scores, open("scores.json", "w"))
"""


def run(folder, *command):
    write_lines(folder / "docs.jsonl", DOCS)
    env = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(folder / "cache"), "XDG_DATA_HOME": str(folder / "data")}
    subprocess.run([peer("harnesses") / "python", *command], cwd=folder, env=env, check=True)


def test_inspect(tmp_path):
    run(tmp_path, "-c", INSPECT_TASKS)
    for name, score in json.loads((tmp_path / "scores.json").read_text()).items():
        load(name, tmp_path / name)
        rows = estimates(name)
        assert 0 < score < 1
        assert [
            one(rows, metric, "mockllm/model")["value"] for metric in ("stored_accuracy", "accuracy")
        ] == pytest.approx([score] * 2)


@pytest.mark.parametrize(
    "task",
    [
        {"output_type": "multiple_choice", "doc_to_choice": "choices", "doc_to_target": "gold"},
        {"output_type": "multiple_choice", "doc_to_choice": ["A", "B", "C"], "doc_to_target": "gold", "num_fewshot": 2},
        {"output_type": "generate_until", "doc_to_target": "{{'lol' if sum|int < 5 else sum}}"},
    ],
)
def test_lm_eval(tmp_path, task):
    metric = "acc" if "doc_to_choice" in task else "exact_match"
    common = {"task": "sums", "dataset_path": "json", "dataset_kwargs": {"data_files": {"test": "docs.jsonl"}}}
    common |= {"test_split": "test", "doc_to_text": "Q: {{question}}\nA:", "metric_list": [{"metric": metric}]}
    (tmp_path / "sums.yaml").write_text(json.dumps(common | task))
    options = ("--tasks", "sums", "--include_path", ".", "--log_samples", "--output_path", "out")
    run(tmp_path, "-m", "lm_eval", "--model", "dummy", *options)
    results = json.loads(next(tmp_path.glob("out/*/results_*.json")).read_text())
    load("d", tmp_path / "out")
    rows, score = estimates("d"), results["results"]["sums"][f"{metric},none"]
    assert 0 < score < 1
    assert [one(rows, m, results["model_name"])["value"] for m in ("stored_accuracy", "accuracy")] == pytest.approx(
        [score] * 2
    )
