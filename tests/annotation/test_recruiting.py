import io
from decimal import Decimal

import pytest
from msgspec.structs import replace

from annotation.recruiting import payments
from annotation.recruiting.models import Payment
from annotation.studies import lifecycle
from annotation.studies.models import Assignment, Participant, Slot, Study
from benchmarks.errors import UserError
from benchmarks.store.models import Answer, Respondent
from tests.support.datasets import puzzle_of, solve
from tests.support.raters import ScriptedRater, prolific_link


def finish(link, wrong=0):
    rater = ScriptedRater(link).start()
    for _ in range(wrong):
        rater.post(status="gave_up")
    while rater.at_work:
        solve(rater)
    return rater


def test_every_ending_has_its_code_and_redirect_on_a_page_that_reloads(puzzle_study):
    study = puzzle_study(1, 1, platform="prolific", raters_per_item=1, practice=True)
    protocol = study.rules.protocol
    assert study.link.endswith("?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}")
    endings = {protocol.no_consent_code: ScriptedRater(prolific_link(study.link, 1)).post(consent="no")}
    for person, code in ((2, protocol.not_understood_code), (3, protocol.completion_code)):
        endings[code] = rater = ScriptedRater(prolific_link(study.link, person)).start()
        rater.post(answer=str(Assignment.objects.latest("id").item.solution["output"]))
        while "question-1" in rater.page:
            rater.post(**{"question-1": person - 2, "question-2": 2, "question-3": 2})
    solve(rater)
    endings[protocol.full_code] = ScriptedRater(prolific_link(study.link, 4))
    assert len(endings) == 4
    for code, rater in endings.items():
        again = ScriptedRater(rater.link)
        assert (again.code, again.find('id="redirect" href="(.*?)"')) == (
            code,
            f"https://app.prolific.com/submissions/complete?cc={code}",
        )
        assert not any(other in again.page for other in endings if other != code)


def test_the_link_resumes_in_another_browser_but_not_for_a_second_submission(puzzle_study):
    link = puzzle_study(platform="prolific").link
    first = solve(ScriptedRater(prolific_link(link, 1)).start())
    assert puzzle_of(ScriptedRater(prolific_link(link, 1))) == puzzle_of(first)
    assert "already taken part" in ScriptedRater(prolific_link(link, 1, submission=9)).page
    first.link = ScriptedRater(prolific_link(link, 2)).link
    assert "I agree" in first.reload().page, "the next person at a shared computer is someone else"
    assert Participant.objects.count() == 2


def test_bad_ids_are_turned_away_before_any_slot_is_claimed(puzzle_study):
    link = puzzle_study(platform="prolific", prolific_study_ids=["5" * 24]).link
    for bad in (link, link.split("?")[0], prolific_link(link, 1, study="6" * 24)):
        assert ScriptedRater(bad).status == 400
    assert not Participant.objects.exists()


def test_previews_store_nothing_and_give_items_and_the_code_to_researchers_only(puzzle_study, researcher):
    study = puzzle_study(platform="prolific", checks=2, attention_checks=1, closing_comment=True)
    for client in (None, researcher):
        rater = ScriptedRater(prolific_link(study.link, 1, study="0mock1234xyz"))
        rater.client, rater.link = client or rater.client, rater.response.url
        rater.link = rater.client.get(rater.link).url
        rater.reload().start()
        seen = []
        while rater.at_work:
            seen.append(puzzle_of(rater))
            solve(rater) if seen[-1] else rater.post(answer="Apple")
        assert (len(seen), len(set(seen))) == ((10, 9) if client else (0, 0))
        assert rater.code == (client and study.rules.protocol.completion_code)
    assert not any(model.objects.exists() for model in (Participant, Respondent, Answer, Assignment))
    assert not Slot.objects.exclude(participant=None)


def test_one_generic_link_takes_an_id_and_hands_it_back(puzzle_study):
    link = puzzle_study(id_parameter="sona", redirect="https://lab.example/credit?survey_code={id}").link
    assert [ScriptedRater(link + query).status for query in ("", "?sona=%SURVEY_CODE%", "?sona=a,1")] == [400] * 3
    assert (
        finish(link + "?sona=1234").find('id="redirect" href="(.*?)"') == "https://lab.example/credit?survey_code=1234"
    )
    assert 'id="redirect"' not in ScriptedRater(link + "?sona=5").post(consent="no").page


def test_a_replacement_who_came_early_gets_in_once_the_return_is_reconciled(puzzle_study, researcher):
    study = puzzle_study(1, 1, platform="prolific", raters_per_item=2)
    finish(prolific_link(study.link, 1))
    ScriptedRater(prolific_link(study.link, 2)).start()
    early = ScriptedRater(prolific_link(study.link, 3))
    assert "full" in early.heading
    rows = [(1, "TIMED-OUT", "31"), (2, "RETURNED", "CONSENT_REVOKED"), (7, "AWAITING REVIEW", "40")]
    text = "Submission id,Participant id,Status,Started at,Age\n,,APPROVED,,\n"
    export = io.BytesIO(
        (text + "".join(f"b{n:023x},{n:024x},{status},2027-01-01,{age}\n" for n, status, age in rows)).encode()
    )
    export.name = "export.csv"
    page = researcher.post(f"/studies/{study.id}/reconcile/upload/", {"export": export}).text
    for finding, person in (("Only Prolific", 7), ("Only Evenfield", 3), ("Finished here", 1), ("Returned or", 2)):
        assert f"{person:024x}" in page.split(finding)[1].split("<h2>")[0]
    assert "passed over: 1" in page
    stored = Participant.objects.order_by("id").values_list("ending", "platform_status", "demographics")[:2]
    assert list(stored) == [("complete", "timed_out", {"age": "31"}), ("", "returned", {})]
    assert puzzle_of(early.reload().start())
    assert not payments.owed(study, "approval", Decimal(0))


def listed(study, purpose, rate="0"):
    return payments.lines(payments.make_list(study, purpose, Decimal(rate)))


def test_bonuses_are_in_major_units_rounded_up_and_never_listed_twice(puzzle_study):
    study = puzzle_study(3, 1, payment=1.1)
    for name, wrong in (("a", 0), ("b", 2), ("c", 3)):
        finish(f"{study.link}?id={name}", wrong)
    ScriptedRater(f"{study.link}?id=unfinished").start()
    Respondent.objects.update(included=False)
    assert listed(study, "approval") == ["a", "b", "c"]
    assert {payment.cents for payment in Payment.objects.all()} == {110}
    assert listed(study, "solved", "0.335") == ["a,1.01", "b,0.34"]
    for purpose, rate in (("approval", "0"), ("solved", "0.335"), ("solved", "0.10")):
        with pytest.raises(UserError, match="Nobody is owed"):
            listed(study, purpose, rate)
    finish(f"{study.link}?id=d")
    assert listed(study, "approval") == ["d"]
    assert listed(study, "solved", "0.40") == ["a,0.19", "b,0.06", "d,1.20"]


def test_a_top_up_goes_by_the_median_time(puzzle_study):
    study = puzzle_study(1, 1, payment=2)
    for name, minutes in (("a", 5), ("b", 20), ("c", 600)):
        finish(f"{study.link}?id={name}")
        Participant.objects.filter(platform_id=name).update(progress='{"consented": 100}', last_seen=100 + 60 * minutes)
    assert not payments.owed(study, "top_up", Decimal(6))
    assert listed(study, "top_up", "10") == ["a,1.34", "b,1.34", "c,1.34"]
    assert listed(study, "top_up", "12") == ["a,0.66", "b,0.66", "c,0.66"]


def test_a_payment_given_later_serves_those_who_finished_without_one(puzzle_study):
    study = puzzle_study(1, 1)
    finish(f"{study.link}?id=early")
    lifecycle.revise(study, replace(study.rules.protocol, payment=2.5))
    assert list(payments.owed(Study.objects.get(), "approval", Decimal(0)).values()) == [250]


def test_two_ids_in_one_browser_never_answer_for_each_other(puzzle_study):
    link = puzzle_study().link
    first, second = ScriptedRater(f"{link}?id=first").start(), ScriptedRater(f"{link}?id=second").start()
    first.client, puzzle = second.client, puzzle_of(first)
    assert puzzle_of(solve(first)) == puzzle and not Answer.objects.exists()
    solve(first)
    assert Answer.objects.get().respondent_id == Participant.objects.get(platform_id="first").respondent_id
