"""Grading again what was read otherwise. tests/server/test_upgrade.py does it on a real earlier release's data."""

import json

import pytest

from benchmarks.store import regrading
from benchmarks.store.models import Answer, Dataset
from tests.support.datasets import CASES, load, write_table
from tests.support.endpoint import last, run_model

pytestmark = pytest.mark.django_db


def upgrade():
    Dataset.objects.update(needs_regrading=True)
    return regrading.upgrade()


def test_a_judges_reply_is_read_again_for_the_side_that_it_was_shown(tmp_path):
    responses = [{"prompt": "P", "model": model, "response": text} for model, text in (("a", "poor"), ("b", "fine"))]
    load("d", write_table(tmp_path / "r.csv", responses))
    run_model("d", lambda request: "[[A]]" if "Response A:\nfine" in last(request) else "[[B]]")
    votes = Answer.objects.filter(source__name="scripted")
    assert [vote.value for vote in votes] == ["model_b", "model_b"] and upgrade() == []
    votes.update(value=None, status="unreadable")
    assert "2 grades changed" in upgrade()[0]
    assert [(vote.value, vote.former["status"]) for vote in votes.all()] == [("model_b", "unreadable")] * 2


@pytest.mark.parametrize("order_is_kept", [True, False])
def test_a_logs_letter_is_not_read_against_another_order_of_options(tmp_path, order_is_kept):
    question = {"question": 'Who wrote "Emma"?', "answer": "A", "choices": json.dumps(["Austen", "Woolf", "Eliot"])}
    load("d", write_table(tmp_path / "q.csv", [question]), CASES / "harness-logs/lm-eval-chat-api")
    if not order_is_kept:
        Answer.objects.update(detail=None)
    assert upgrade() == []
    assert Answer.objects.filter(item__key="q-0").values_list("raw", "value", "score").get() == ("B", "A", 1)
