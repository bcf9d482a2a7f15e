import pytest
from pytest import approx

from benchmarks.errors import UserError
from tests.support.datasets import estimates, exported, load, one, write_puzzles, write_table

pytestmark = pytest.mark.django_db


def right(task):
    return f"00{task}0|00{task}0"


@pytest.fixture(autouse=True)
def answers(db, tmp_path):
    people = [
        {"item": "Hidden0", "rater": "a", "attempt": 1, "answer": right(0)},
        {"item": "Hidden0", "rater": "b", "attempt": 1, "answer": "|0000|"},
        {"item": "Hidden0", "rater": "b", "attempt": 2, "answer": "5|5"},
        {"item": "Hidden0", "rater": "b", "attempt": 3, "answer": right(0)},
        {"item": "Hidden1", "rater": "a", "attempt": 1, "answer": "0010|0011", "explanation": "=1+1"},
        {"item": "Hidden1", "rater": "a", "attempt": 2, "status": "gave up"},
        {"item": "Hidden2", "rater": "b", "attempt": 1, "answer": right(2)},
        {"item": "Hidden3", "rater": "a", "attempt": 1, "status": "unattempted"},
        {"item": "Hidden2", "rater": "c", "attempt": 1, "answer": "1", "included": "no"},
    ]
    model = [{"item": f"Hidden{task}", "answer": right(task) if task else "1"} for task in (0, 1, 4)]
    rows = [row | {"people": "crowd"} for row in people] + [row | {"model": "m"} for row in model]
    load("d", write_puzzles(tmp_path / "p"), write_table(tmp_path / "a.csv", rows))


def test_each_source_is_shown_at_its_own_budget():
    rows = estimates("d")
    crowd = one(rows, "accuracy", "crowd")
    assert (crowd["value"], crowd["attempts"], crowd["items"], crowd["raters"]) == (approx(2 / 3), 3, 3, 2)
    assert one(rows, "accuracy", "crowd", "Secret0")["value"] == 1
    assert [one(rows, "solved_by_attempt", attempts=k)["value"] for k in (1, 2, 3)] == approx([0.5, 0.5, 2 / 3])


def test_a_gap_uses_shared_items_at_equal_attempts():
    gap = one(estimates("d"), "gap", "m", versus="crowd")
    assert (gap["value"], gap["attempts"], gap["items"]) == (approx((0 - 0.5 + 1 - 0) / 2), 1, 2)
    too_many = one(estimates("d", attempts=2), "gap", "m")
    assert too_many["value"] is None and "m had only 1" in too_many["note"]


def test_dropouts_exclusions_and_errors():
    rows = estimates("d")
    assert (one(rows, "dropouts_failed")["value"], one(rows, "dropouts_solved")["value"]) == (0.5, 0.75)
    assert one(rows, "accuracy_with_excluded", "crowd")["value"] == 0.5
    kinds = ("wrong_size", "copied_input", "copied_demonstration", "cells_wrong")
    assert [one(rows, f"error_{kind}", "crowd")["value"] for kind in kinds] == [0.5, 0.25, 0.25, 1 / 8]
    assert [one(rows, metric, "crowd")["value"] for metric in ("n_gave_up", "n_unattempted", "n_excluded")] == [1, 1, 1]


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "xlsx"])
def test_an_export_imports_to_the_same_report(tmp_path, suffix):
    path = exported("d", tmp_path / f"out.{suffix}")
    load("copy", tmp_path / "p", path)
    assert estimates("copy") == estimates("d")
    assert exported("copy", tmp_path / "again.csv").read_bytes() == exported("d", tmp_path / "first.csv").read_bytes()
    assert not load("d", path).answers


def test_an_unknown_tag_is_refused():
    with pytest.raises(UserError, match="It has: concept"):
        estimates("d", by="colour")
