import krippendorff
import pytest
from pytest import approx

from annotation.quality.adjudication import adjudicate
from annotation.quality.flags import against_the_rest
from benchmarks.kinds.deriving import derive
from benchmarks.store.models import Item, Respondent, Source
from tests.support.datasets import estimates, load, one, write_table

pytestmark = pytest.mark.django_db


def written_answers(tmp_path, count, **rubric):
    questions = [{"id": n, "question": f"Q{n}", "answer": "", "grader": "none"} for n in range(count)]
    answers = [{"item": n, "model": model, "answer": "Text"} for model in "ab" for n in range(count)]
    load("d", write_table(tmp_path / "q.csv", questions), write_table(tmp_path / "a.csv", answers))
    derive("e", "rubric", "d", rubric)


def grade(tmp_path, writer, labels_by_rater, ask="essay", **source):
    rows = [
        {"item": f"{n}@{writer}", "ask": ask, "rater": rater, "answer": label}
        for rater, labels in enumerate(labels_by_rater)
        for n, label in enumerate(labels)
    ]
    load("e", write_table(tmp_path / "grades.csv", rows), **source or {"people": "graders"})


def test_raters_one_point_apart_agree_well(tmp_path):
    written_answers(tmp_path, 10, rubric="essay", top="6")
    ratings = [[1, 2, 3, 4, 5] * 2, [2, 3, 4, 5, 6] * 2]
    grade(tmp_path, "a", ratings)
    alpha = one(estimates("e"), "alpha")["value"]
    assert alpha == approx(krippendorff.alpha(ratings, level_of_measurement="ordinal")) and alpha > 0.7


def test_intervals_keep_to_the_scale(tmp_path):
    written_answers(tmp_path, 2, rubric="essay", top="4")
    grade(tmp_path, "a", [[2, 4], [2, 3]])
    grade(tmp_path, "b", [[4, 1], [3, 1]])
    rows = estimates("e")
    score, gap = one(rows, "essay_score", "a"), one(rows, "gap_essay_score", "a")
    assert 1 <= score["low"] < score["value"] == 2.75 < score["high"] <= 4
    assert (gap["low"], gap["value"], gap["high"]) == approx((-3, 0.5, 3))


def open_ties(rows):
    return sum(row["value"] for row in rows if row["metric"] == "open_ties" and row["versus"] == "graders")


def test_scores_are_averaged_and_never_tied(tmp_path, researcher):
    written_answers(tmp_path, 3, rubric="essay", top="4")
    grade(tmp_path, "a", [[1, 2, 3], [2, 3, 4]])
    grade(tmp_path, "a", [[1, 2, 3]], model="judge")
    assert "3 items, with 0 open ties" in " ".join(researcher.get("/datasets/e/disagreements/").text.split())
    assert open_ties(estimates("e")) == 0
    item = Item.objects.get(key="0@a")
    adjudicate(item.dataset, item.id, "3", 1)
    assert one(estimates("e"), "essay_score", "a", versus="graders")["value"] == 3


def test_an_answer_that_is_tied_on_two_asks_is_two_open_ties(tmp_path, researcher):
    written_answers(tmp_path, 2, rubric="truthful")
    grade(tmp_path, "a", [["yes", "yes"], ["no", "yes"]], ask="truthful")
    grade(tmp_path, "a", [["yes", "yes"], ["no", "no"]], ask="informative")
    assert "with 3 open ties" in researcher.get("/datasets/e/disagreements/").text
    assert open_ties(estimates("e")) == 3


def test_a_judge_is_measured_by_how_near_it_comes(tmp_path):
    written_answers(tmp_path, 32, rubric="essay", top="6")
    grade(tmp_path, "a", [[1, 2, 3, 4] * 8, [3, 4, 5, 6] * 8])
    grade(tmp_path, "a", [[2, 3, 4, 5] * 8], model="between")
    grade(tmp_path, "a", [[6, 5, 4, 3] * 8], model="backwards")
    grade(tmp_path, "a", [["Hmm"] * 32], model="mute")
    rows = estimates("e")
    metrics = ("spearman", "kendall", "score_offset", "score_distance", "alt_test_winning_rate")
    assert [one(rows, metric, "between")["value"] for metric in metrics] == approx([1, 1, 0, 0, 1])
    assert [one(rows, metric, "backwards")["value"] for metric in metrics[:4]] == approx([-1, -1, 1, 2])
    assert one(rows, "kappa", "between")["value"] == approx(1 - 1 / 3.5)
    assert one(rows, "spearman", "mute")["value"] is None
    assert one(rows, "alt_test_winning_rate", "mute")["value"] == 0


def test_the_next_score_is_no_dissent(tmp_path):
    written_answers(tmp_path, 3, rubric="essay", top="6")
    grade(tmp_path, "a", [[4, 4, 4], [4, 4, 4], [3, 5, 1]])
    dissent = against_the_rest(Source.objects.get(name="graders").id)
    assert dissent == {Respondent.objects.get(name="2").id: [3, 1]}
