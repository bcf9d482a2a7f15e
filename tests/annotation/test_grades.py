"""A rater's typed answers, and a researcher's overruling of grades."""

from concurrent.futures import Future

import pytest
from django.db import connection
from django.urls import reverse

from annotation.datasets import methods
from annotation.raters import views as rater_view
from benchmarks.output import formats
from benchmarks.questions.grading import symbolic
from benchmarks.store.models import Answer, Item, Overruling
from tests.support.datasets import estimates, exported, load, one, open_study, report_of, write_table
from tests.support.raters import ScriptedRater

pytestmark = pytest.mark.django_db


def ask(tmp_path, *keys, update=False, **columns):
    rows = [{"id": n, "question": f"Q{n}", "answer": key} | columns for n, key in enumerate(keys)]
    return load("d", write_table(tmp_path / "q.csv", rows), update=update)


def test_a_rater_who_knows_the_answers_gets_them_right(tmp_path):
    typed = {
        "0.5": "1/2",
        "12500": "12 500",
        "7": "seven",
        "3000000": "3 million",
        "-5": "minus 5",
        "70000": "70k",
        "18": "$18 (9 x 2)",
        "\\frac{3}{8}": "3/8",
        "2\\sqrt{3}": "2*sqrt(3)",
        "x^2-1": "(x-1)(x+1)",
        "São Paulo": "sao paulo",
        "USA": "U.S.A.",
        "McDonald's": "McDonalds",
        "Canberra": "I think it's Canberra",
        "Simon and Garfunkel": "Simon & Garfunkel",
    }
    ask(tmp_path, *typed)
    rater = ScriptedRater(open_study("d").link).start()
    while rater.at_work:
        assert rater.post(answer=list(typed.values())[int(rater.find(r">Q(\d+)<"))]).status == 200, rater.notice
    assert list(Answer.objects.values_list("score", flat=True)) == [1] * 15


@pytest.mark.parametrize(("key", "entry"), [("18", "17 or 18"), ("1500", "1.500"), ("x+1", "x+"), ("x+1", "x^^2")])
def test_an_unclear_entry_goes_back_with_what_was_typed(tmp_path, key, entry):
    ask(tmp_path, key)
    rater = ScriptedRater(open_study("d").link).start().post(answer=entry)
    assert rater.status == 422 and "Please" in rater.notice and f'value="{entry}"' in rater.page
    assert not Answer.objects.exists() and rater.post(answer=key).code


@pytest.mark.django_db(transaction=True)
def test_formulas_are_compared_outside_the_transaction_and_a_slow_one_is_sent_again(tmp_path, monkeypatch):
    ask(tmp_path, "x+1")
    rater, comparison, waited = ScriptedRater(open_study("d").link).start(), Future(), []
    form = rater.page
    monkeypatch.setattr(symbolic, "_comparison", lambda key, formula: comparison)
    monkeypatch.setattr(rater_view, "wait", lambda *_: waited.append(connection.in_atomic_block))
    assert rater.post(answer="1+x").status == 503 and waited == [False] and not Answer.objects.exists()
    comparison.set_result(True)
    rater.page = form
    assert rater.post(answer="1+x").code and Answer.objects.get().score == 1


def test_a_rater_can_tick_several_options(tmp_path):
    ask(tmp_path, '["A", "C"]', A="x", B="y", C="z", grader="several")
    rater = ScriptedRater(open_study("d", shuffle=False).link).start()
    assert rater.page.count('type="checkbox" name="answer"') == 3 and rater.post().status == 422
    rater.post(answer=[0, 2])
    assert list(Answer.objects.values_list("value", "score")) == [("A, C", 1)]


@pytest.fixture
def nicknames(tmp_path):
    ask(tmp_path, "William", "18")
    said = {"a": "Bill", "b": "Answer: bill.", "c": "Tom", "d": "William"}
    rows = [{"item": 0, "model": model, "answer": reply} for model, reply in said.items()]
    rows.append({"item": 1, "model": "a", "answer": "a dozen and a half again"})
    load("d", write_table(tmp_path / "a.csv", rows))


def scores(name="d"):
    answers = Answer.objects.filter(item__key="0", item__dataset__name=name).order_by("id")
    return list(answers.values_list("score", flat=True))


def press(researcher, model, grade):
    answer = Answer.objects.get(source__name=model, item__key="0")
    return researcher.post(reverse("overrule", args=[answer.id]), {"grade": grade}, follow=True)


def undo(researcher, record):
    return researcher.post(reverse("undo-overruling", args=[record.id]), follow=True)


def test_one_grade_is_overruled_recorded_and_undone(nicknames, researcher, tmp_path):
    page = press(researcher, "d", "wrong").text
    assert scores() == [0, 0, 0, 0] and "the rule said right" in page and "Overruled grades" in page
    assert one(estimates("d"), "n_overruled", "d")["value"] == 1
    assert press(researcher, "d", "right").status_code == 400
    assert load("d", tmp_path / "a.csv").answers.total() == 0
    undo(researcher, record := Overruling.objects.get())
    record.refresh_from_db()
    assert scores() == [0, 0, 0, 1] and (record.by, record.undone_by) == ("ada", "ada")
    assert undo(researcher, record).status_code == 400


def test_a_spelling_is_accepted_for_all_who_gave_it_or_will(nicknames, researcher, tmp_path):
    press(researcher, "c", "right")
    assert "2 grades changed" in press(researcher, "a", "accept").text
    load("d", tmp_path / "q.csv", write_table(tmp_path / "e.csv", [{"item": 0, "model": "e", "answer": "BILL"}]))
    study = open_study("d", checks=0)
    rater = ScriptedRater(study.link).start()
    while rater.at_work:
        rater.post(answer="Bill" if ">Q0<" in rater.page else "18")
    assert scores() == [1] * 6 and "We overruled the grade of 5 answers" in methods.paragraph(study)
    load("again", tmp_path / "q.csv", exported("d", tmp_path / "answers.csv"))
    assert scores("again") == [1] * 6
    undo(researcher, Overruling.objects.get(spelling="bill"))
    assert scores() == [0, 0, 1, 1, 0, 0] and "accepted" not in Item.objects.get(key="0", dataset__name="d").solution


def test_naming_another_grader_grades_the_stored_answers_again(tmp_path):
    ask(tmp_path, "Canberra")
    load("d", write_table(tmp_path / "a.csv", [{"item": 0, "model": "m", "answer": "It is Canberra."}]))
    assert scores() == [1]
    assert "1 grade changed" in ask(tmp_path, "Canberra", grader="alias", update=True).notes[0]
    assert scores() == [0] and load("d", tmp_path / "a.csv").answers.total() == 0
    load("d", tmp_path / "q.csv", grader="text", update=True)
    assert scores() == [1]


def test_the_report_and_the_methods_name_the_rule_and_the_unreadable(tmp_path):
    ask(tmp_path, "Paris", "18", "19")
    said = ["Paris", "I cannot say.", "17 or 19"]
    load("d", write_table(tmp_path / "a.csv", [{"item": n, "model": "m", "answer": a} for n, a in enumerate(said)]))
    printed, paragraph = formats.render(report_of("d"), "md").decode(), methods.paragraph(open_study("d"))
    assert "33.3% [" in printed and "] 2 unreadable |" in printed and "counted as wrong: 2 of 3 by m" in paragraph
    for text in (printed, paragraph):
        assert "Grading rules: number (the stated number has the key's value); text (" in text
