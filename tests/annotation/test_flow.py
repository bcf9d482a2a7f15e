import re
from types import SimpleNamespace

import pytest
from django.db import IntegrityError, OperationalError, transaction

from annotation.raters import answers, rate
from annotation.studies.models import Assignment, Participant, Slot
from benchmarks.store.models import Answer, Respondent
from tests.support.datasets import estimates, one, puzzle_of, solve
from tests.support.raters import ScriptedRater

either_way = pytest.mark.parametrize("htmx", [False, True])


@either_way
def test_from_link_to_code_which_the_link_shows_again(puzzle_study, htmx):
    rater = ScriptedRater(puzzle_study(items_per_rater=4, checks=2, completion_code="C0DE").link, htmx=htmx).start()
    for number in range(1, 7):
        assert rater.heading == f"Puzzle {number} of 6"
        assert not re.search("Hidden|Secret|Minimal|check|scored|C0DE", rater.page)
        assert f"{puzzle_of(rater)}|{puzzle_of(rater)}" not in rater.page
        solve(rater)
    assert rater.code == rater.reload().code == "C0DE"
    assert Answer.objects.filter(item__role="check").count() == 2
    assert not Answer.objects.filter(detail__has_key="reloads")
    row = one(estimates("d"), "accuracy", "pilot")
    assert (row["value"], row["items"]) == (1, 4)


def test_three_attempts_and_a_repeat_costs_none(puzzle_study):
    rater = ScriptedRater(puzzle_study().link).start()
    assert "describe the rule" in rater.post(answer="1").notice
    assert "2 attempts left" in rater.post(answer="|0000|", explanation="blank", seconds="0.25").notice
    assert "did not count" in rater.post(answer="[[0,0,0,0]]").notice
    assert "1 attempt left" in rater.post(answer="2").notice
    assert rater.post(answer="3").heading == "Puzzle 2 of 6"
    assert rater.post(status="gave_up").heading == "Puzzle 3 of 6"
    stored = list(Answer.objects.order_by("id").values_list("attempt", "score", "status"))
    assert stored == [(1, 0, "answered"), (2, 0, "answered"), (3, 0, "answered"), (1, 0, "gave_up")]
    assert Answer.objects.earliest("id").seconds == 0.25
    assert Slot.objects.filter(filled=True).count() == 2


@pytest.mark.parametrize("passes", [True, False])
def test_practice_must_be_solved_and_the_questions_passed(puzzle_study, passes):
    rater = ScriptedRater(puzzle_study(practice=True).link).start()
    for guess in "1234":
        assert rater.post(answer=guess).heading == "Practice 1 of 1"
    assert rater.post(status="gave_up").status == 422
    rater.post(answer=str(Assignment.objects.get().item.solution["output"]))
    for _ in range(2):
        assert "question 1 was wrong" in rater.post(**{"question-1": 0, "question-2": 2, "question-3": 2}).notice
    rater.post(**{"question-1": int(passes), "question-2": 2, "question-3": 2})
    assert rater.heading == ("Puzzle 1 of 6" if passes else "Thank you for your time")
    assert Slot.objects.exclude(participant=None).count() == passes
    assert not rater.code and estimates("d") == []


def test_declining_consent_gives_no_work_and_no_code(puzzle_study):
    rater = ScriptedRater(puzzle_study().link).post(consent="no")
    assert not rater.at_work and not rater.code and not Slot.objects.exclude(participant=None)


def test_two_failed_checks_exclude_from_the_analysis_but_not_from_pay(puzzle_study):
    rater = ScriptedRater(puzzle_study(checks=3).link).start()
    while rater.at_work:
        rater.post(status="gave_up") if puzzle_of(rater).startswith("1") else solve(rater)
    assert rater.code
    assert Respondent.objects.values_list("included", "reason").get() == (False, "failed 2 checks")
    assert not Slot.objects.exclude(participant=None)
    assert one(estimates("d"), "accuracy_with_excluded")["items"] == 6


def test_a_reload_resumes_at_the_same_item_and_is_recorded(puzzle_study):
    rater = ScriptedRater(puzzle_study().link).start()
    assert puzzle_of(rater) == puzzle_of(rater.reload())
    solve(rater)
    assert len(Answer.objects.get().detail["reloads"]) == 1


def test_a_failed_save_does_not_advance(puzzle_study, monkeypatch):
    rater = ScriptedRater(puzzle_study().link).start()
    page = rater.page
    with monkeypatch.context() as patch:
        patch.setattr(answers, "close", lambda *_: (_ for _ in ()).throw(OperationalError("disk I/O error")))
        assert solve(rater).status == 503
    assert not Answer.objects.exists()
    rater.page = page
    assert solve(rater).heading == "Puzzle 2 of 6"


@either_way
def test_a_double_submit_gets_the_same_response_and_one_answer(puzzle_study, htmx):
    rater = ScriptedRater(puzzle_study().link, htmx=htmx).start()
    page, first = rater.page, solve(rater).page
    rater.page = page
    assert solve(rater).page == first
    twin = Answer.objects.get()
    twin.pk = None
    with pytest.raises(IntegrityError), transaction.atomic():
        twin.save()


def test_a_stale_tab_is_told_and_overwrites_nothing(puzzle_study):
    rater = ScriptedRater(puzzle_study().link).start()
    other_tab = rater.page
    solve(rater)
    rater.page = other_tab
    rater.post(answer="9", explanation="other")
    assert (rater.status, rater.heading, "out of date" in rater.notice) == (409, "Puzzle 2 of 6", True)
    assert Answer.objects.get().score == 1


def test_going_back_carries_nothing_into_a_later_step(puzzle_study):
    rater = ScriptedRater(puzzle_study().link)
    consent = rater.page
    assert rater.post(consent="yes").response.redirect_chain[0][1] == 303
    assert rater.response["Cache-Control"] == "no-store"
    rater.post().page = consent
    assert rater.post(consent="no").heading == "Puzzle 1 of 6"


def test_a_form_from_another_site_does_nothing(puzzle_study):
    rater = ScriptedRater(puzzle_study().link).start()
    assert rater.post(step="2", status="gave_up").status == 409
    assert not Answer.objects.exists()


def test_a_missing_cookie_is_found_before_any_work(puzzle_study):
    rater = ScriptedRater(puzzle_study().link)
    assert rater.response["X-Frame-Options"] == "DENY"
    rater.client.cookies.clear()
    assert rater.post(consent="yes").heading == "Cookies are off"


def test_a_class_behind_one_address_are_all_different_people(puzzle_study):
    link = puzzle_study().link
    assert all(ScriptedRater(link).start().at_work for _ in range(40))
    assert Participant.objects.count() == 40


def test_stimuli_are_kept_from_translation(puzzle_study):
    rater = ScriptedRater(puzzle_study().link)
    assert '<html lang="en">' in rater.page and 'translate="no"' in rater.page
    assert 'class="puzzle" translate="no"' in rater.start().page
    assert "default-src 'none'" in rater.response["Content-Security-Policy"]


def test_one_rater_past_the_rate_limit_holds_up_nobody_at_their_address(puzzle_study, monkeypatch):
    monkeypatch.setattr(rate, "REQUESTS_A_MINUTE", 5)
    monkeypatch.setattr(rate, "time", SimpleNamespace(monotonic=lambda: 20))
    link = puzzle_study(raters_per_item=20).link
    hasty, *classroom = (ScriptedRater(link).start() for _ in range(12))
    assert [hasty.reload().status for _ in range(2)] == [200, 429] and hasty.response["Retry-After"] == "40"
    assert {rater.reload().status for rater in classroom} == {200}
    rate.time.monotonic = lambda: 60
    assert solve(hasty.reload()).status == 200
