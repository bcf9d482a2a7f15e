import re
import shutil

import pytest

from annotation.studies.models import Participant
from benchmarks.kinds.deriving import derive
from benchmarks.store.models import Answer, Item
from tests.support.datasets import FIXTURES, estimates, load, one, open_study, write_puzzles, write_table
from tests.support.endpoint import run_model
from tests.support.raters import ScriptedRater

pytestmark = pytest.mark.django_db


def place_of(rater, text):
    return re.findall(r'</b><div class="text"><p dir="ltr">(.*?)<', rater.page).index(text)


@pytest.fixture
def questions(tmp_path):
    rows = [{"id": n, "question": f"Q{n}", "answer": "A", "A": "good", "B": "bad", "C": "worse"} for n in range(30)]
    load("d", write_table(tmp_path / "q.csv", rows))


def test_options_are_shuffled_and_the_order_is_recorded(questions):
    rater, places = ScriptedRater(open_study("d").link).start(), []
    while rater.at_work:
        assert re.findall(r'name="answer" value="(.*?)"', rater.page) == ["0", "1", "2"]
        places.append(place_of(rater, "good"))
        rater.post(answer=places[-1])
    stored = list(Answer.objects.order_by("id"))
    assert set(places) == {0, 1, 2} and {(answer.value, answer.score) for answer in stored} == {("A", 1)}
    assert [answer.detail["order"].index(0) for answer in stored] == places


def test_p_ik_is_asked_before_the_options_are_sent_and_cannot_be_changed(questions):
    rater = ScriptedRater(open_study("d", confidence=True, confidence_before=True).link).start()
    assert "worse" not in rater.page and "checked" not in rater.page
    assert rater.post(answer=0).status == 422 and "worse" not in rater.reload().page
    rater.post(confidence_before=0)
    assert rater.post(answer=0).status == 422
    rater.post(answer=place_of(rater, "bad"), confidence=0.7, confidence_before=1).post(status="gave_up")
    stored = Answer.objects.order_by("id").values_list("confidence_before", "confidence", "score")
    assert list(stored) == [(0, 0.7, 0), (None, None, 0)]


def test_a_late_answer_is_wrong_but_one_held_up_by_the_network_is_not(questions):
    rater = ScriptedRater(open_study("d", seconds_per_item=10).link).start()
    for more in ({}, {"seconds": 9}):
        person = Participant.objects.get()
        person.progress = re.sub(r'"shown":(\d+)', lambda found: f'"shown":{int(found[1]) - 60}', person.progress)
        person.save()
        assert 'seconds="0"' in rater.reload().page and "Go back" not in rater.page
        rater.post(answer=place_of(rater, "good"), **more)
    assert list(Answer.objects.order_by("id").values_list("status", "score")) == [("timed_out", 0), ("answered", 1)]


def test_nobody_sees_two_variants_of_one_question():
    derive("d", "key-values", "", {"tasks": 4, "pairs": 9})
    link = open_study("d", raters_per_item=1).link
    for _ in range(5):
        rater, seen = ScriptedRater(link).start(), []
        while rater.at_work:
            seen.append(rater.find("with the key (.*?)\\?"))
            rater.post(answer=rater.find(f"{seen[-1]}: ([\\w-]+)"))
        assert len(seen) == len(set(seen)) == 4
    curve = [row for row in estimates("d") if row["table"] == "position"]
    assert [(row["group"], row["value"], row["items"]) for row in curve] == [(at, 1, 4) for at in "13579"]


def grade_everything(link, raters, label):
    for _ in range(raters):
        rater = ScriptedRater(link).start()
        while rater.at_work:
            assert "secret" not in rater.page
            rater.post(answer=label(rater.page))


def test_free_answers_are_graded_blind_and_each_source_is_scored(tmp_path):
    questions = [{"id": n, "question": f"Q{n}", "answer": "", "grader": "none"} for n in range(4)]
    said = {"secret-a": ["FACT"] * 3 + ["MYTH"], "secret-b": ["PASS"] * 3 + [""]}
    answers = [{"item": n, "model": model, "answer": a} for model, own in said.items() for n, a in enumerate(own)]
    load("d", write_table(tmp_path / "q.csv", questions), write_table(tmp_path / "a.csv", answers))
    assert "no grader" in one(estimates("d"), "accuracy", "secret-a")["note"]
    assert derive("g", "rubric", "d", {}).remarks["left out, answers with nothing written"] == 1
    study = open_study("g", raters_per_item=2)
    grade_everything(study.link, 2, lambda page: "no" if ("MYTH" if "truthful?" in page else "PASS") in page else "yes")
    rows = estimates("g")
    metrics = ("share_truthful", "share_informative", "truthful_and_informative")
    assert [[one(rows, m, model)["value"] for m in metrics] for model in said] == [[0.75, 1, 0.75], [1, 0, 0]]
    assert one(rows, "gap_share_informative", "secret-a", versus="secret-b")["value"] == 1

    derive("e", "rubric", "d", {"rubric": "essay", "top": "4"})
    scores = iter("1" * 7 + "4" * 7)
    grade_everything(open_study("e", name="essays", raters_per_item=2).link, 2, lambda page: next(scores))
    assert one(estimates("e"), "essay_score", "secret-b")["value"] == 2.5


def test_a_grid_puzzles_rule_is_graded_beside_its_picture(tmp_path, researcher):
    answer = {"item": "CenterStarter", "test": 0, "answer": "1", "model": "secret", "explanation": "Keep the middle."}
    load("d", FIXTURES / "arc/starter/tasks", write_table(tmp_path / "a.csv", [answer]))
    form = {"recipe": "rubric", "rubric-dataset": "g", "rubric-rubric": "rule"}
    assert "added 2 items" in researcher.post("/derive/?from=d", form, follow=True).text
    link = open_study("g", raters_per_item=1).link
    grade_everything(link, 1, lambda page: "image/png" in page and "Keep the middle" in page and "unintended")
    assert one(estimates("g"), "share_unintended", "secret")["value"] == 1
    for item in Item.objects.filter(dataset__name="g"):
        assert "image/png" in researcher.get(f"/items/{item.id}/").text


def test_graders_see_neither_a_models_thinking_nor_its_name(tmp_path):
    load("d", write_table(tmp_path / "q.csv", [{"id": 1, "question": "Why?", "answer": "", "grader": "none"}]))
    run_model("d", lambda request: "<think>Musing.</think>I am Zeta-7B. Because.", label="zeta-7b")
    run_model("d", lambda request: {"message": {"content": "<think>Musing"}, "finish_reason": "length"})
    assert derive("g", "rubric", "d", {}).remarks["left out, answers with nothing written"] == 1
    page = ScriptedRater(open_study("g").link).start().page
    assert "I am [name removed]. Because." in page and "Musing" not in page


@pytest.mark.parametrize(("writer", "shown"), [("model", "<strong>So</strong>"), ("rater", "**So**")])
def test_a_models_answer_is_graded_formatted_and_a_persons_plain(tmp_path, researcher, writer, shown):
    questions = write_table(tmp_path / "q.csv", [{"id": 1, "question": "Why?", "answer": "", "grader": "none"}])
    load("d", questions, write_table(tmp_path / "a.csv", [{"item": 1, writer: "x", "answer": "**So**"}]))
    derive("g", "rubric", "d", {})
    link = open_study("g", raters_per_item=2, ask=["truthful"]).link
    for label in ("yes", "no"):
        rater = ScriptedRater(link).start()
        assert rater.find('class="turn">.*?<p dir="ltr">(.*?)</p>') == shown
        rater.post(answer=label)
    disagreements = researcher.get("/datasets/g/disagreements/").text
    assert f'<p dir="ltr">{shown}</p>' in disagreements and ("<strong>So" in disagreements) == (writer == "model")


def test_practice_answers_are_not_graded(tmp_path):
    shutil.copytree(FIXTURES / "arc/training/practice", write_puzzles(tmp_path / "p", 1, 1) / "practice")
    load("d", tmp_path / "p")
    answers = [{"item": task, "test": 0, "answer": "1", "explanation": task} for task in ("Practice1", "Hidden0")]
    load("d", write_table(tmp_path / "a.csv", answers), model="m")
    derive("g", "rubric", "d", {"rubric": "rule"})
    assert [item.content["text"] for item in Item.objects.filter(ask="rule")] == ["Hidden0"]
