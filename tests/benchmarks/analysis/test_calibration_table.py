import pytest
from pytest import approx

from tests.support.datasets import FIXTURES, estimates, load, one, write_table


@pytest.mark.django_db
def test_brier_is_a_mean_over_answers_like_ece(tmp_path):
    answers = [{"item": "q1", "answer": "B", "rater": n, "confidence": 0.9} for n in range(3)]
    answers.append({"item": "q2", "answer": "D", "rater": 0, "confidence": 0.8})
    load("d", FIXTURES / "questions/starter/questions.csv", write_table(tmp_path / "a.csv", answers))
    rows = estimates("d")
    assert one(rows, "ece")["value"] == approx((3 * 0.1 + 0.8) / 4)
    brier = one(rows, "brier")
    assert (brier["value"], brier["items"], brier["answers"]) == (approx((3 * 0.1**2 + 0.8**2) / 4), 2, 4)
