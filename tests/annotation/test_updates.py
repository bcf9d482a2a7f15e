import json

import pytest

from annotation.datasets import correcting, methods
from annotation.datasets.correcting import Target
from annotation.studies.models import Slot
from annotation.upkeep import saved_answers
from benchmarks.errors import UserError
from benchmarks.store import overruling
from benchmarks.store.models import Answer, Item, Respondent
from tests.support.datasets import estimates, load, one, open_study, write_table
from tests.support.raters import ScriptedRater

pytestmark = pytest.mark.django_db
SUM = {"id": "q1", "question": "What is 2+2?", "answer": "4", "topic": "sums"}
CAPITAL = {"id": "q2", "question": "Capital of Peru?", "answer": "Lima", "topic": "places"}


@pytest.fixture
def bring(tmp_path):
    def bring(*rows, **options):
        return load("d", write_table(tmp_path / "t.csv", rows), **options)

    return bring


def undo():
    return correcting.carry_out(Target("d", undo=0), "test", False)


def stored_items():
    return [item | {"revision": None} for item in Item.objects.order_by("id").values()]


def accuracy(source, **options):
    return one(estimates("d", **options), "accuracy", source)["value"]


@pytest.mark.parametrize(
    ("column", "value", "named"),
    [
        ("answer", "5", "key '4' becomes '5'"),
        ("topic", "maths", "tag topic 'sums' becomes 'maths'"),
        ("topic", "", r"tag topic 'sums' becomes \(nothing\)"),
        ("cluster", "easy", r"cluster \(nothing\) becomes 'easy'"),
        ("question", "What is 2 + 2?", r"text 'What is 2\+2\?' becomes 'What is 2 \+ 2\?'"),
        ("grader", "text", "grader 'number' becomes 'text'"),
    ],
)
def test_a_difference_stops_the_import_and_is_named(bring, column, value, named):
    bring(SUM, CAPITAL)
    before = stored_items()
    with pytest.raises(UserError, match=rf"t\.csv, line 2: q1: {named}(.|\n)*--update"):
        bring(SUM | {column: value}, CAPITAL)
    assert stored_items() == before

    assert len(bring(SUM | {column: value}, CAPITAL, update=True).corrections) == 1
    assert bring(SUM | {column: value}, CAPITAL).remarks["items already stored"] == 2
    undo()
    assert stored_items() == before


def test_a_file_without_a_tag_leaves_it_and_a_new_tag_needs_no_update(bring):
    bring(SUM)
    summary = bring({"id": "q1", "question": SUM["question"], "answer": "4", "level": "1"})
    assert summary.remarks["items given a new tag"] == 1
    assert Item.objects.get().tags == {"topic": "sums", "level": "1"}


def test_a_corrected_key_grades_everyone_again_and_enters_the_methods(bring):
    bring(SUM | {"answer": "5"})
    bring({"item": "q1", "answer": "It is 4."}, model="m")
    study = open_study("d", checks=0)
    ScriptedRater(study.link).start().post(answer="4")
    assert (accuracy("m"), accuracy("pilot")) == (0, 0)

    lines = bring(SUM, update=True).lines()
    assert "The answers to the corrected items were graded again, and 2 grades changed." in lines
    assert (accuracy("m"), accuracy("pilot")) == (1, 1)
    assert "we corrected the key or grader of 1 item" in methods.paragraph(study)

    undo()
    assert (accuracy("m"), accuracy("pilot")) == (0, 0)
    assert "corrected" not in methods.paragraph(study)


def test_a_letter_with_a_stored_verdict_is_graded_by_the_corrected_key(bring):
    options = {"id": "q", "question": "Which?", "A": "x", "B": "y"}
    bring(options | {"answer": "A"})
    bring({"item": "q", "answer": "B", "correct": "0"}, model="m")
    bring(options | {"answer": "B"}, update=True)
    assert accuracy("m") == 1


def test_rulings_outlive_an_update(bring):
    bring(CAPITAL)
    bring({"item": "q2", "answer": "City of Kings"}, model="m")
    overruling.accept_spelling(Answer.objects.get().id, "ada")
    bring(CAPITAL)
    bring(CAPITAL | {"question": "The capital of Peru?"}, update=True)
    bring({"item": "q2", "answer": "city of kings"}, model="n")
    assert (accuracy("m"), accuracy("n")) == (1, 1)


def test_people_keep_the_option_that_they_chose_when_the_options_move(bring):
    bring({"id": "q", "question": "Which is red?", "A": "sky", "B": "tomatoe", "C": "grass", "answer": "B"})
    study = open_study("d", checks=0, shuffle=False)
    for place in (1, 2):
        ScriptedRater(study.link).start().post(answer=place)

    moved = {"id": "q", "question": "Which is red?", "A": "grass", "B": "tomato", "C": "sky", "answer": "B"}
    bring(moved, update=True, earlier_answers="keep")
    assert list(Answer.objects.order_by("id").values_list("value", "score")) == [("B", 1), ("A", 0)]
    undo()
    assert list(Answer.objects.order_by("id").values_list("value", "score")) == [("B", 1), ("C", 0)]


@pytest.mark.parametrize(("choice", "left", "filled"), [("keep", 1, 1), ("drop", 0, 0)])
def test_the_researcher_chooses_what_becomes_of_answers_to_other_wording(bring, choice, left, filled):
    bring(SUM)
    bring({"item": "q1", "answer": "4"}, model="m")
    study = open_study("d", checks=0)
    ScriptedRater(study.link).start().post(answer="4")
    reworded = SUM | {"question": "What is two and two?"}
    with pytest.raises(UserError, match=r"People gave 1 answer to 1 item(.|\n)*--earlier-answers"):
        bring(reworded, update=True)

    summary = bring(reworded, update=True, earlier_answers=choice)
    assert Answer.objects.filter(source=study.source).count() == left
    assert Slot.objects.filter(filled=True).count() == filled
    assert accuracy("m") == 1
    assert f"{choice.replace('keep', 'kept').replace('drop', 'dropped')} 1 answer" in methods.paragraph(study)
    if choice == "drop":
        path = saved_answers.folder() / summary.notes[-1].rpartition("/")[2]
        assert json.loads(path.read_text())["answer"] == "4"


def test_included_is_corrected_and_one_rater_has_one_value(bring):
    bring(SUM, CAPITAL)
    rows = [
        {"item": "q1", "rater": "ann", "answer": "4", "included": "true"},
        {"item": "q1", "rater": "bo", "answer": "9", "included": "true"},
        {"item": "q2", "rater": "bo", "answer": "Quito", "included": "true"},
    ]
    bring(*rows)
    rows[1]["included"] = "false"
    with pytest.raises(UserError, match=r"line 4: `included` is true for bo, but false at .*line 3"):
        bring(*rows, update=True)
    rows[2]["included"] = ""
    with pytest.raises(UserError, match=r"bo \(people\): included 'true' becomes 'false'"):
        bring(*rows)
    bring(*rows, update=True)
    assert accuracy("people") == 1
    undo()
    assert Respondent.objects.filter(included=False).count() == 0


def test_a_corrected_output_replaces_the_stored_one_until_that_is_undone(bring):
    bring(SUM)
    bring({"item": "q1", "answer": "3"}, model="m")
    bring({"item": "q1", "answer": "4"}, model="m", update=True)
    bring(SUM | {"answer": "3"}, update=True)
    assert accuracy("m") == 0
    correcting.carry_out(Target("d", undo=3), "test", False)
    assert (accuracy("m"), Answer.objects.count()) == (1, 1)  # by the key as it is now


def test_an_update_that_was_corrected_again_is_undone_only_after_that(bring):
    bring(SUM)
    for key in "56":
        bring(SUM | {"answer": key}, update=True)
    with pytest.raises(UserError, match="Entry 3 has since corrected some of its rows"):
        correcting.preview(Target("d", undo=2))


def test_unnamed_people_are_corrected_only_by_a_file_that_is_otherwise_the_same(bring):
    bring(SUM, CAPITAL)
    bring({"item": "q1", "answer": "4"}, {"item": "q2", "answer": "Quito"}, people="p")
    bring({"item": "q1", "answer": "4"}, {"item": "q2", "answer": "Lima"}, people="p", update=True)
    assert (accuracy("p"), Answer.objects.current().count()) == (1, 2)
    bring({"item": "q1", "answer": "5"}, people="p", update=True)
    assert Answer.objects.current().count() == 3


def test_no_file_changes_what_a_person_gave_here(bring):
    bring(SUM)
    study = open_study("d", checks=0)
    ScriptedRater(study.link).start().post(answer="5")
    row = {"item": "q1", "people": "pilot", "rater": Respondent.objects.get().name}
    with pytest.raises(UserError, match="cannot change an answer that a person gave here"):
        bring(row | {"answer": "4"}, update=True)
    with pytest.raises(UserError, match="took part here"):
        bring(row | {"answer": "5", "included": "no"}, update=True)


def test_votes_on_a_corrected_response_need_a_choice(bring):
    rows = [{"prompt": "Hi", "model": model, "response": "Hello"} for model in "ab"]
    bring(*rows)
    ScriptedRater(open_study("d", votes=1, checks=0).link).start().post(answer="left")
    rows[0]["response"] = "Good day"
    with pytest.raises(UserError, match="People gave 1 answer"):
        bring(*rows, update=True)
    bring(*rows, update=True, earlier_answers="drop")
    assert (Answer.objects.collected().count(), Slot.objects.filter(participant=None).count()) == (0, 1)


def test_a_corrected_claim_reaches_the_judgments_that_raters_get(bring):
    claim = {"id": "c1", "claim": "Oslo is in Sweden.", "evidence": "Oslo is in Norway.", "topic": "x"}
    bring(claim)
    study = open_study("d", checks=0)
    bring(claim | {"claim": "Oslo is in Norway.", "evidence": "It is Norway's capital.", "topic": "y"}, update=True)
    page = ScriptedRater(study.link).start().page
    assert "Sweden" not in page
    assert "capital" in page
    assert {item.tags["topic"] for item in Item.objects.filter(dataset__name="d")} == {"y"}


def test_a_rater_who_has_the_item_on_screen_is_shown_the_correction(bring):
    bring({"id": "q", "question": "Capital of Peru?", "A": "Quito", "B": "Lima", "answer": "B"})
    rater = ScriptedRater(open_study("d", checks=0, shuffle=False).link).start()
    bring({"id": "q", "question": "Capital of Peru?", "A": "Lima", "B": "Quito", "answer": "A"}, update=True)
    assert "has just corrected this item" in rater.post(answer=1).page
    assert not Answer.objects.exists()
    rater.post(answer=0)
    assert accuracy("pilot") == 1


def test_a_vote_on_a_response_that_was_corrected_meanwhile_is_asked_again(bring):
    rows = [{"prompt": "Hi", "model": model, "response": "Hello"} for model in "ab"]
    bring(*rows)
    rater = ScriptedRater(open_study("d", votes=1, checks=0).link).start()
    bring(rows[0] | {"response": "Good day"}, update=True)
    assert "Good day" in rater.post(answer="left").page
    assert not Answer.objects.collected().exists()


def test_nobody_gets_a_corrected_question_twice(bring):
    bring(SUM, CAPITAL)
    study = open_study("d", checks=0)
    bring(SUM | {"answer": "5"}, CAPITAL | {"answer": "Cusco"}, update=True)
    Slot.objects.filter(item__key="q2").delete()
    assert ScriptedRater(study.link).start().post(answer="5").code


def test_the_choice_is_needed_even_if_the_answers_come_along_again(bring, tmp_path):
    answers = write_table(tmp_path / "a.csv", [{"item": "q2", "rater": "ann", "answer": "Lima"}])
    load("d", write_table(tmp_path / "q.csv", [CAPITAL]), answers)
    other = write_table(tmp_path / "q.csv", [CAPITAL | {"question": "Capital of Spain?", "answer": "Madrid"}])
    with pytest.raises(UserError, match="--earlier-answers"):
        load("d", other, answers, update=True)
    load("d", other, answers, update=True, earlier_answers="drop")
    assert not Answer.objects.exists()


def test_undoing_a_rewording_takes_the_answers_given_to_it(bring):
    bring(SUM)
    study = open_study("d", checks=0)
    ScriptedRater(study.link).start().post(answer="4")
    bring(SUM | {"question": "What is 2+3?", "answer": "5"}, update=True, earlier_answers="keep")
    ScriptedRater(study.link).start().post(answer="5")
    assert correcting.preview(Target("d", undo=0)).collected == 1
    correcting.carry_out(Target("d", undo=0), "test", True)
    assert list(Answer.objects.values_list("value", "score")) == [("4", 1)]
    assert Slot.objects.filter(filled=True).count() == 1


def test_an_import_that_was_corrected_is_undone_only_after_its_correction(bring):
    bring(SUM)
    bring({"item": "q1", "answer": "3"}, model="m")
    bring({"item": "q1", "answer": "4"}, model="m", update=True)
    with pytest.raises(UserError, match="Entry 3 has since corrected"):
        correcting.preview(Target("d", undo=2))
    assert correcting.preview(Target("d", undo=3)).going == []


def test_what_a_corrected_answer_does_not_say_stays(bring):
    bring(SUM)
    bring({"item": "q1", "answer": "3", "confidence": 0.6, "explanation": "old", "correct": 0}, model="m")
    bring({"item": "q1", "answer": "3", "explanation": "new"}, model="m", update=True)
    bring({"item": "q1", "answer": "4"}, model="m", update=True)
    kept = Answer.objects.current().values_list("value", "confidence", "explanation", "verdict")
    assert list(kept) == [("4", 0.6, "new", None)]


def test_one_claim_is_corrected_by_its_own_row(bring):
    sentence = {"question": "Q?", "sentence": "A is tall and old.", "extractor": "e"}
    bring({"id": "k1", "claim": "A is tall"} | sentence, {"id": "k2", "claim": "A is odl"} | sentence)
    bring(
        *({"item": key, "ask": "entailed", "answer": label} for key, label in [("k1", "yes"), ("k2", "no")]), people="p"
    )
    mended = {"id": "k2", "claim": "A is old"} | sentence
    bring(mended, update=True, earlier_answers="keep")
    assert one(estimates("d"), "entailment", "e")["value"] == 0.5
    assert bring(mended).remarks["answers already stored"] == 1


def test_a_named_raters_vote_is_corrected_by_its_own_row(bring):
    vote = {"prompt": "P", "model_a": "a", "model_b": "b", "winner": "model_a", "rater": "ann"}
    bring(vote)
    bring(vote | {"winner": "tie"}, update=True)
    assert list(Answer.objects.current().values_list("value", flat=True)) == ["tie"]
    assert "which --update would replace" in bring(vote).lines()[-1]


def test_a_saved_choice_is_the_same_option_after_the_options_have_moved(bring):
    bring({"id": "q", "question": "Capital of Peru?", "A": "Quito", "B": "Lima", "answer": "B"})
    ScriptedRater(open_study("d", checks=0, shuffle=False).link).start().post(answer=1)
    moved = {"id": "q", "question": "Capital of Peru?", "A": "Lima", "B": "Quito", "answer": "A"}
    summary = bring(moved, update=True, earlier_answers="drop")
    load("d", saved_answers.folder() / summary.notes[-1].rpartition("/")[2])
    assert list(Answer.objects.values_list("value", "score")) == [("A", 1)]
