import itertools

import pytest

from annotation.studies.models import Assignment
from benchmarks.store.models import Answer, Item
from tests.support.datasets import FIXTURES, estimates, load, one, open_study, write_table
from tests.support.raters import ScriptedRater


@pytest.fixture(autouse=True)
def starter(db):
    load("d", FIXTURES / "claims/starter/claims.csv")


def test_raters_at_work_together_each_read_a_response_once():
    link = open_study("d", ask=["entailed", "relevant"], raters_per_item=2, items_per_rater=100).link
    raters = [ScriptedRater(link, htmx=True).start() for _ in range(3)]
    while working := [rater for rater in raters if rater.at_work]:
        for rater in working:
            assert "Model-written" not in rater.page and "Program" not in rater.page
            rater.post(answer="yes")
    for _, shown in itertools.groupby(Assignment.objects.order_by("participant", "id"), lambda a: a.participant_id):
        responses = [parent for parent, _ in itertools.groupby(assignment.item.parent for assignment in shown)]
        assert len(responses) == len(set(responses))
    assert Answer.objects.filter(source__name="pilot").count() == 2 * Item.objects.filter(role="scored").count()


def test_a_correction_supersedes_the_answer_and_keeps_it():
    rater = ScriptedRater(open_study("d").link).start()
    assert rater.post(back=1).status == 422
    rater.post(answer="yes", explanation="hasty", confidence="0")
    assert rater.post(back=1).heading.startswith("Item 1 ") and 'value="hasty"' in rater.page
    assert rater.post(answer="no").heading.startswith("Item 2 ")
    assert rater.post(back=1).post(back=1).heading.startswith("Item 2 ")
    rater.post(status="flagged")
    stored = Answer.objects.filter(source__name="pilot").order_by("id").values_list("value", "superseded", "status")
    assert list(stored) == [("yes", True, "answered"), ("no", False, "answered"), (None, False, "flagged")]
    assert [one(estimates("d"), f"n_{what}", "pilot")["value"] for what in ("yes", "no", "flagged")] == [0, 1, 1]


@pytest.mark.parametrize("ask", ["verifiable", "entailed", "supported", "relevant"])
def test_practice_explains_each_answer(ask):
    rater = ScriptedRater(open_study("d", ask=[ask], practice=True, checks=2).link).start()
    while rater.heading.startswith("Practice"):
        item = Assignment.objects.latest("id").item
        wrong = next(label for label in item.dataset.kind.labels(item) if label != item.solution["label"])
        assert item.solution["why"] not in rater.page
        assert item.solution["why"] in rater.post(answer=wrong).notice
        rater.post(answer=item.solution["label"])
    assert rater.post(**{"question-1": 1}).heading.startswith("Item 1 ")


def test_the_response_page_sets_extractors_side_by_side(researcher):
    rater = ScriptedRater(open_study("d").link).start().post(answer="no")
    assert rater.status == 200
    response = Item.objects.get(key=Assignment.objects.earliest("id").item.parent)
    page = researcher.get(f"/items/{response.id}/").text
    assert "<th>Model-written examples</th><th>Program: whole sentence</th>" in page
    assert "entailed: <b>no</b> (pilot)" in page and "nothing verifiable" in page
    assert all(researcher.get(f"/items/{item.id}/").status_code == 200 for item in Item.objects.all())


def test_whoever_rules_on_a_disagreement_sees_no_judge(researcher, tmp_path):
    labels = [
        {"item": "c", "ask": "supported", "answer": answer, "people": "crowd", "rater": answer}
        for answer in ("supported", "refuted")
    ]
    judged = {"item": "c", "ask": "supported", "answer": "refuted", "model": "the-judge"}
    claims = write_table(tmp_path / "c.csv", [{"id": "c", "claim": "C"}])
    load("d", claims, write_table(tmp_path / "a.csv", [*labels, judged]))
    page = researcher.get("/datasets/d/disagreements/").text
    assert "1 open tie" in page and "crowd" in page and "the-judge" not in page
