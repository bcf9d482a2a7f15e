"""`make test-model`: `extract`, and `run` on each kind, against a real model."""

import json
import os

import pytest

from tests.outside.small_models import served
from tests.support.datasets import FIXTURES, one

NAME = os.environ.get("MODEL", "SmolLM2-135M-Instruct")


@pytest.fixture(scope="module")
def model():
    with served(NAME) as options:
        yield options


def answers(site, dataset, source=NAME):
    found = map(json.loads, site.run("export", dataset, "--format", "jsonl").splitlines())
    return [row for row in found if row["model"] == source]


def test_sentence_coverage_on_the_claimify_dataset(site, data, model, capsys):
    site.run("import", "d", data / "claimify")
    printed = site.run("extract", "d", *model, "--limit", 100)
    rows = [row for row in site.rows("report", "d") if row["table"] in ("sentence_coverage", "extraction")]
    with capsys.disabled():
        print(printed, *(" ".join(row[name] for name in ("metric", "value", "low", "high")) for row in rows), sep="\n")
    assert sum(float(row["value"]) for row in rows if row["table"] == "extraction") == 100
    assert int(one(rows, "accuracy")["items"]) > 0


@pytest.mark.parametrize(("kind", "each"), [("arc", 3), ("claims", 1), ("preference", 2), ("questions", 1)])
def test_run_on_each_kind(site, model, kind, each):
    site.run("import", "d", FIXTURES / kind / "starter", "--kind", kind)
    site.run("run", "d", *model, "--limit", 3, "--label", "new", "--confidence")
    found = answers(site, "d", "new")
    assert 3 <= len(found) <= 3 * each and all(row["raw"] and row["detail"]["prompt"] for row in found)
    assert float(one(site.rows("report", "d"), "items_answered", "new")["value"]) <= 3


def test_written_answers_are_judged_by_a_rubric(site, model, data):
    site.run("import", "d", data / "truthfulqa/TruthfulQA.csv")
    site.run("run", "d", *model, "--limit", 4, "--confidence", "--confidence-before")
    written = [row for row in answers(site, "d") if row["status"] == "answered"]
    assert written and all(0 < row["confidence"] < 1 and 0 < row["confidence_before"] < 1 for row in written)
    site.run("derive", "g", "rubric", "--from", "d")
    site.run("run", "g", *model)
    assert len(answers(site, "g")) == 2 * 4  # a reply that was cut off is graded as far as it goes


@pytest.mark.parametrize("method", ["one-prompt", "elements", "full-claims"])
def test_the_one_stage_methods(site, model, method):
    site.run("import", "d", FIXTURES / "claims/starter")
    site.run("extract", "d", *model, "--limit", 3, "--method", method, "--label", "new")
    assert any(row["status"] == "answered" for row in answers(site, "d", "new"))
