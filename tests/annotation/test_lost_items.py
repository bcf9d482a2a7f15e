"""An item, or a whole study, can be taken away at any moment of a rater's visit."""

from decimal import Decimal

import pytest
from django.db import connection

from annotation.raters import settling
from annotation.raters.rater import decode_progress
from annotation.recruiting import payments
from annotation.studies import discarding, sampler
from annotation.studies.models import Assignment, Participant, Slot
from benchmarks.store.models import Answer, Item, PendingImport
from tests.support.datasets import load, open_study, solve, write_table
from tests.support.raters import ScriptedRater

either_way = pytest.mark.parametrize("htmx", [False, True])


def delete(*item_ids):
    sampler.drop_slots(item_ids, only_unfilled=False)
    Answer.objects.filter(item_id__in=item_ids).delete()
    with connection.cursor() as cursor:  # the record of its showings stays
        cursor.executemany("DELETE FROM benchmarks_item WHERE id = %s", [[item_id] for item_id in item_ids])


def retire(*item_ids):
    """Its slots are still there, as they are for a moment."""
    Item.objects.filter(id__in=item_ids).update(role="retired")


either_loss = pytest.mark.parametrize("lose", [delete, retire])


def progress():
    return decode_progress(Participant.objects.latest("id").progress)


def finish(rater):
    while rater.at_work:
        assert rater.post(answer="supported").status == 200
    return rater


@pytest.fixture
def claims_study(db, tmp_path):
    def make(claims=6, **fields):
        rows = [{"id": n, "claim": f"Claim {n}."} for n in range(claims)]
        load("d", write_table(tmp_path / "c.csv", rows))
        return open_study("d", **{"checks": 0, "raters_per_item": 1, "items_per_rater": 3} | fields)

    return make


@either_way
@pytest.mark.parametrize("form", [None, {"answer": "supported"}, {"answer": "nonsense"}, {"step": "stale"}])
def test_a_deleted_item_on_screen_gives_way_to_the_next_and_does_not_count(claims_study, htmx, form):
    rater = ScriptedRater(claims_study().link, htmx=htmx).start()
    lost = progress().showing.item
    delete(lost)
    rater.post(**form) if form else rater.reload()
    assert (rater.status, rater.heading) == (200, "Item 1 of 3") and "has withdrawn the item" in rater.notice
    assert progress().showing.item != lost and not Answer.objects.exists()
    assert finish(rater).code and Answer.objects.count() == Slot.objects.filter(filled=True).count() == 3


def test_the_form_of_a_deleted_item_never_answers_the_next(claims_study):
    rater = ScriptedRater(claims_study().link, htmx=True).start()
    old_tab = rater.page
    delete(progress().showing.item)
    rater.reload().page = old_tab
    assert rater.post(answer="supported").status == 409 and not Answer.objects.exists()


def test_losing_the_last_item_ends_with_the_code(claims_study):
    rater = ScriptedRater(claims_study(1).link).start()
    delete(progress().showing.item)
    assert rater.post(answer="supported").code and rater.notice.endswith("You did nothing wrong.")


@pytest.mark.parametrize("method", ["get", "post"])
def test_a_preview_goes_on_past_a_deleted_item(claims_study, researcher, method):
    study = claims_study()
    rater = ScriptedRater(study.link + "preview/")
    rater.client = researcher
    rater.reload().start()
    delete(Slot.objects.earliest("position").item_id)
    rater.reload() if method == "get" else rater.post(answer="supported")
    assert rater.heading == "Item 1 of 3" and "withdrawn" in rater.notice
    assert finish(rater).code and not Assignment.objects.exists()


def test_a_retired_item_on_screen_can_still_be_answered(claims_study):
    rater = ScriptedRater(claims_study().link).start()
    item_id = progress().showing.item
    retire(item_id)
    sampler.drop_slots([item_id], only_unfilled=True)
    assert rater.reload().post(answer="supported").heading == "Item 2 of 3"
    assert Answer.objects.get().item_id == item_id


@either_loss
def test_a_leased_item_is_passed_over(claims_study, lose):
    rater = ScriptedRater(claims_study().link).post(consent="yes")
    [lease] = progress().leases
    lose(lease.item)
    assert finish(rater.post()).code and Answer.objects.count() == 3
    assert not Assignment.objects.filter(item_id=lease.item)


@pytest.mark.parametrize("included", [True, False])
def test_the_open_slots_of_hidden_and_retired_items_are_never_taken(claims_study, included):
    study = claims_study()
    in_order = list(Slot.objects.order_by("position").values_list("item_id", flat=True))
    retire(*in_order[:2])
    Item.objects.filter(id__in=in_order[2:4]).update(batch=PendingImport.objects.create().id)
    rater = ScriptedRater(study.link)
    study.source.respondent_set.update(included=included)
    assert finish(rater.start()).code
    assert list(Answer.objects.order_by("id").values_list("item_id", flat=True)) == in_order[4:]


@pytest.mark.parametrize("when", ["before going back", "while correcting", "both items"])
def test_a_deleted_previous_item_cannot_be_corrected(claims_study, when):
    rater = ScriptedRater(claims_study().link, htmx=True).start().post(answer="supported")
    previous, current = progress().previous.item, progress().showing.item
    if when == "before going back":
        delete(previous)
        rater.post(back="1")
    else:
        rater.post(back="1")
        delete(previous, *[current] if when == "both items" else [])
        rater.post(answer="refuted")
    assert rater.heading == "Item 2 of 3" and "withdrawn" in rater.notice
    assert not Answer.objects.exists() and finish(rater).code


def test_a_correction_is_kept_when_the_item_after_it_was_deleted(claims_study):
    rater = ScriptedRater(claims_study().link, htmx=True).start().post(answer="supported").post(back="1")
    delete(progress().showing.item)
    assert rater.post(answer="refuted").heading == "Item 2 of 3"
    assert Answer.objects.current().get().value == "refuted"


@either_loss
@pytest.mark.parametrize("left", [0, 1, 3])
def test_lost_checks_give_way_to_spare_ones_or_are_left_out(puzzle_study, lose, left):
    study = puzzle_study(items_per_rater=3, checks=3, attention_checks=1)
    rater = ScriptedRater(study.link).post(consent="yes")
    for family in study.rules.checks[left:]:
        lose(*family)
    rater.post()
    attention_checks = 0
    while rater.at_work:
        if progress().showing:
            solve(rater)
        else:
            attention_checks += 1
            rater.post(answer="Apple")
    roles = sorted(Answer.objects.values_list("item__role", flat=True))
    assert rater.code and attention_checks == 1 and roles == ["check"] * left + ["scored"] * 3


def test_nobody_fails_a_check_that_was_retired_on_their_screen(puzzle_study):
    rater = ScriptedRater(puzzle_study(items_per_rater=1, checks=1).link).start()
    if progress().showing.role != "check":
        solve(rater)
    retire(progress().showing.item)
    assert rater.post(status="gave_up").status == 200 and not progress().failed_checks


@either_loss
@pytest.mark.parametrize("is_on_screen", [False, True])
def test_a_lost_practice_item_holds_nobody_up(puzzle_study, lose, is_on_screen):
    study = puzzle_study(practice=True)
    rater = ScriptedRater(study.link).post(consent="yes")
    if is_on_screen:
        assert rater.post().heading == "Practice 1 of 1"
    lose(*study.rules.practice)
    assert 'name="question-1"' in rater.post(answer="1").page


def test_nothing_is_stored_for_someone_who_left_a_deleted_item(claims_study):
    study = claims_study()
    rater = ScriptedRater(study.link).start()
    delete(progress().showing.item)
    Participant.objects.update(lease_until=1)
    settling.settle(study.dataset)
    assert not Answer.objects.exists() and Participant.objects.get().lease_until is None
    assert finish(rater.reload()).code


def test_the_console_and_pay_outlive_every_item(claims_study, researcher):
    study = claims_study(items_per_rater=6, raters_per_item=4, payment=2)
    for number in range(4):
        finish(ScriptedRater(f"{study.link}?id=p{number}").start())
    delete(*Item.objects.filter(dataset=study.dataset, role="scored").values_list("id", flat=True))
    for path in (f"/studies/{study.id}/", f"/participants/{Participant.objects.latest('id').id}/"):
        assert "p3" in researcher.get(path).text
    assert list(payments.owed(study, "approval", Decimal(0)).values()) == [200] * 4


def test_a_retired_practice_item_earns_no_bonus(puzzle_study):
    study = puzzle_study(1, 1, practice=True)
    rater = ScriptedRater(study.link + "?id=p").start()
    rater.post(answer=str(Assignment.objects.get().item.solution["output"]))
    assert solve(rater.post(**{"question-1": 1, "question-2": 2, "question-3": 2})).code
    retire(*study.rules.practice)
    assert list(payments.owed(study, "solved", Decimal(1)).values()) == [100]


@either_way
@pytest.mark.parametrize("remove", [discarding.hide, discarding.discard])
def test_a_study_that_is_hidden_or_gone_says_that_it_has_been_withdrawn(claims_study, htmx, remove):
    study = claims_study()
    rater = ScriptedRater(study.link, htmx=htmx).start()
    remove(study)
    assert (rater.post(answer="supported").status, rater.heading) == (409, "This study has been withdrawn")
    assert (rater.reload().status, rater.heading) == (404, "This study has been withdrawn")
    assert "has been withdrawn" in ScriptedRater(rater.link).page
    assert not Answer.objects.exists()


@pytest.mark.sqlite
def test_an_answer_reads_only_its_own_item_and_the_next(claims_study):
    rater = ScriptedRater(claims_study().link, htmx=True).start()
    statements = []
    connection.connection.set_trace_callback(statements.append)
    rater.post(answer="supported")
    connection.connection.set_trace_callback(None)
    reads = [sql for sql in statements if sql.lstrip().startswith("SELECT")]
    assert len(reads) == 3 and sum("FROM benchmarks_item" in sql for sql in reads) == 2
