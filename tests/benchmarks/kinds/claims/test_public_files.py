import json
import re

import pytest
from pytest import approx

from annotation.kinds.highlight import highlighted
from benchmarks.store import items
from benchmarks.store.models import Item
from tests.support.datasets import estimates, exported, load, one, read_table, write_table
from tests.support.rendering import marked_text

pytestmark = pytest.mark.django_db
JUDGES = {"gpt4": (0.79, 0.2608), "gemini": (0.83, 0.3257), "deepseek": (0.76, 0.3398)}


def subjects(kind):
    return Item.objects.filter(ask="", content__type=kind)


def share_highlighted():
    """Fails if any mark is on other words than its sentence's."""
    found = list(items.every(Item.objects.filter(ask="")))
    responses = {item.key: item.content["text"] for item in found}
    sentences = [item for item in found if item.content["type"] == "sentence"]
    marks = 0
    for sentence in sentences:
        text = sentence.content["text"]
        page = highlighted(responses[sentence.parent], text, sentence.content["occurrence"])
        if "<mark>" in page:
            marks += 1
            # The last copy on the page is the one as typed, where a formula is still letters.
            assert letters(marked_text(page, copy=-1)) == letters(text)
            assert "<math" in page or letters(marked_text(page)) == letters(text)
    return marks / len(sentences)


def letters(text):
    return re.findall(r"[^\W_]", text.lower())


def test_claimify_and_three_extractors_on_it(data, tmp_path):
    load("c", data / "claimify/data.csv")
    assert (subjects("response").count(), subjects("sentence").count()) == (396, 6490)
    assert share_highlighted() > 0.995  # a few "sentences" are only punctuation or a list's number
    outputs = [
        {
            "item": f"{row['answer_id']}-{row['sentence_id']}",
            "extractor": name,
            "claims": json.dumps(
                [claim["claim_text"] for claim in json.loads(row[f"{name}_extracted_claims_json"] or "[]")]
            ),
        }
        for row in read_table(data / "truthlens/my_thesis_dataset_run1.csv")
        for name in JUDGES
    ]
    load("c", write_table(tmp_path / "outputs.csv", outputs))
    rows = estimates("c")
    assert one(rows, "n_yes")["value"] == 3833
    assert [one(rows, "macro_f1", name)["value"] for name in JUDGES] == approx([0.7866, 0.6210, 0.7513], abs=5e-5)
    gap = one(rows, "gap", "gpt4", versus="gemini")
    assert gap["low"] < gap["value"] == approx(0.7866 - 0.6210, abs=1e-4)


def test_three_judges(data, tmp_path):
    table = read_table(data / "truthlens/my_thesis_benchmark_claims_run1.csv")
    claims = [{"id": row["claim_id"], "claim": row["claim_text"]} for row in table]
    labels = [{"item": row["claim_id"], "people": "author", "answer": row["ground_truth_verdict"]} for row in table]
    labels += [
        {"item": row["claim_id"], "model": name, "answer": row[f"{name}_verdict"]} for row in table for name in JUDGES
    ]
    load("t", write_table(tmp_path / "claims.csv", claims), write_table(tmp_path / "labels.csv", labels))
    rows = estimates("t")
    for name, expected in JUDGES.items():
        assert (one(rows, "accuracy", name)["value"], one(rows, "kappa", name)["value"]) == approx(expected, abs=5e-5)
        assert one(rows, "commonest_label", name)["value"] == approx(0.85)
    assert one(rows, "macro_f1", "gpt4")["value"] == approx(0.484586, abs=1e-6)
    assert one(rows, "confusion_supported_as_supported", "gpt4")["value"] == 75


def test_factcheck_bench(data, tmp_path):
    path = data / "factcheck-bench/factcheck-GPT-benchmark.jsonl"
    load("f", path)
    assert [subjects(kind).count() for kind in ("response", "sentence", "claim")] == [94, 311, 678]
    assert share_highlighted() == 302 / 311  # the dataset rewords the other nine
    rows = estimates("f")
    assert [one(rows, f"n_{label}")["value"] for label in ("supported", "refuted", "insufficient")] == [472, 159, 47]
    assert not load("f", path).answers and not load("f", exported("f", tmp_path / "f.csv")).answers


def test_xsum_alpha(data, tmp_path):
    table = read_table(data / "xsum-factuality/factuality_annotations_xsum_summaries.csv")
    claims = [{"id": f"{row['bbcid']}-{row['system']}", "claim": row["summary"]} for row in table]
    labels = [
        {"item": claim["id"], "ask": "entailed", "rater": row["worker_id"], "answer": row["is_factual"]}
        for claim, row in zip(claims, table, strict=True)
    ]
    summary = load("x", write_table(tmp_path / "claims.csv", claims), write_table(tmp_path / "labels.csv", labels))
    assert (subjects("claim").count(), summary.answers.total()) == (1869, 5597)
    assert one(estimates("x"), "alpha")["value"] == approx(0.773606, abs=1e-6)
