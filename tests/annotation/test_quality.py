import pytest

from annotation.quality import monitoring
from annotation.studies import training
from annotation.studies.models import Assignment, Participant, Slot
from benchmarks.store.models import Answer, Item, Respondent
from tests.support.datasets import estimates, load, one, open_study, solve, write_table
from tests.support.raters import ScriptedRater


@pytest.fixture
def claims(db, tmp_path):
    load("d", path := write_table(tmp_path / "c.csv", [{"id": n, "claim": f"Claim {n}."} for n in range(12)]))
    return path


def test_flags_are_evidence_and_exclude_nobody(claims):
    study = open_study("d", raters_per_item=6)

    def truth(rater):
        return ("supported", "refuted")[int(rater.find(r"Claim (\d+)")) % 2]

    habits = {
        **{f"careful{n}": lambda rater: {"answer": truth(rater), "seconds": 0.9} for n in range(3)},
        "hasty": lambda rater: {"answer": truth(rater), "seconds": 0.1},
        "paster": lambda rater: {"answer": truth(rater), "seconds": 0.9, "pasted": 5, "untyped": 2},
        "contrary": lambda rater: {"answer": "insufficient", "seconds": 0.9},
    }
    for name, habit in habits.items():
        rater = ScriptedRater(f"{study.link}?id={name}").start()
        while rater.at_work:
            rater.post(**habit(rater))
    assert {person.platform_id: person.flags for person in monitoring.summarise(study.id).people if person.flags} == {
        "hasty": ["fast: 0.1 s an item, against 0.9"],
        "paster": ["60 characters pasted", "24 characters not typed"],
        "contrary": ["same answer 12 times running", "against everyone else on 12 of 12"],
    }
    assert not Respondent.objects.filter(included=False)
    assert "pasted rather than typed" in ScriptedRater(open_study("d", name="other", consent="Ours.").link).page


def test_attention_checks_demographics_and_a_comment(puzzle_study):
    study = puzzle_study(2, 1, attention_checks=2, demographics=["age", "country"], closing_comment=True)
    rater, attentive = ScriptedRater(study.link).start(), [True, False]
    while rater.heading != "Nearly done":
        word = rater.find("choose “(.*?)”")
        rater.post(answer=word if attentive.pop() else "River" if word == "Apple" else "Apple") if word else solve(
            rater
        )
    assert rater.post(age="25–34", country="", comment="Fun", gender="unasked").code
    assert Participant.objects.values_list("demographics", "comment").get() == ({"age": "25–34"}, "Fun")
    assert monitoring.summarise(study.id).people[0].flags == ["failed 1 attention check"]


def test_any_item_can_be_made_a_check(claims, researcher):
    open_study("d", name="draft")
    item = Item.objects.get(key="3", ask="supported")
    assert researcher.post(f"/items/{item.id}/", {"label": "maybe"}).status_code == 400
    researcher.post(f"/items/{item.id}/", {"label": "refuted"})
    assert not Slot.objects.filter(item=item) and not load("d", claims).items
    study = open_study("d")
    rater = ScriptedRater(study.link).start()
    while rater.at_work:
        rater.post(answer="supported")
    assert "failed 1 check" in monitoring.summarise(study.id).people[0].flags
    assert one(estimates("d"), "n_supported")["value"] == 11
    assert researcher.post(f"/items/{item.id}/", {"unmark": ""}).status_code == 400


def test_one_action_erases_a_participant_and_reopens_their_slots(puzzle_study, researcher):
    study = puzzle_study(2, 1, raters_per_item=1)
    solve(solve(ScriptedRater(f"{study.link}?id=someone").start()))
    page = f"/participants/{Participant.objects.get().id}/"
    assert "someone" in researcher.get(page).text and "100.0%" in researcher.get("/datasets/d/").text
    assert researcher.post(page, {"action": "exclude", "reason": " "}).status_code == 400
    researcher.post(page, {"action": "erase", "sure": "on"})
    assert not any(model.objects.exists() for model in (Participant, Respondent, Answer, Assignment))
    assert monitoring.summarise(study.id).filled == 0 and "no answers yet" in researcher.get("/datasets/d/").text


def test_built_in_checks_top_up_the_datasets_own_and_a_flag_fails_them(claims):
    draft = open_study("d", name="draft")
    training.mark_as_check(draft.dataset, own := Item.objects.get(key="3", ask="supported").id, "refuted")
    study = open_study("d", checks=2, items_per_rater=1)
    assert [own] in study.rules.checks and len(study.rules.checks) > 1
    rater = ScriptedRater(study.link).start()
    while rater.at_work:
        rater.post(status="flagged")
    assert "failed 2 checks" in monitoring.summarise(study.id).people[0].flags


def test_someone_erased_while_at_work_is_not_told_to_allow_cookies(puzzle_study, researcher):
    rater = ScriptedRater(puzzle_study().link).start()
    researcher.post(f"/participants/{Participant.objects.get().id}/", {"action": "erase", "sure": "on"})
    assert solve(rater).heading == "Your place is gone" and not Answer.objects.exists()
