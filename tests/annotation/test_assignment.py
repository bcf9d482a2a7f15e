import random
from collections import Counter

import pytest
from django.db import transaction
from msgspec.structs import replace

from annotation.raters import assignment, exclusion, settling
from annotation.raters.rater import Rater
from annotation.studies import lifecycle
from annotation.studies.models import Assignment, Participant, Slot
from benchmarks.store.models import Answer
from tests.support.datasets import estimates, load, one, open_study, puzzle_of, solve, write_puzzles, write_table
from tests.support.raters import ScriptedRater


def time_passes():
    Participant.objects.exclude(lease_until=None).update(lease_until=1)


def ratings():
    counted = Answer.objects.filter(superseded=False, respondent__included=True).exclude(status="unattempted")
    return Counter(item for item, _ in set(counted.values_list("item", "respondent")))


@pytest.mark.parametrize("seed", range(5))
def test_any_mix_of_arrivals_and_dropouts_fills_every_item_exactly(puzzle_study, seed):
    chance = random.Random(seed)
    study = puzzle_study(raters_per_item=3, items_per_rater=chance.randint(2, 7), seed=seed)
    working = []
    while Slot.objects.filter(filled=False).exists():
        roll = chance.random()
        if roll < 0.25 or not working:
            working.append(ScriptedRater(study.link, htmx=True).start())
        elif roll < 0.3:
            working.clear()
            time_passes()
        else:
            solve(chance.choice(working))
        working = [rater for rater in working if rater.at_work]
    assert list(ratings().values()) == [3] * 12
    assert max(Counter(Assignment.objects.values_list("participant", "item__family")).values()) == 1


def test_items_fill_evenly(puzzle_study):
    link = puzzle_study(tests=1, items_per_rater=3).link
    for _ in range(4):
        rater = ScriptedRater(link).start()
        while rater.at_work:
            solve(rater)
    assert list(ratings().values()) == [2] * 6


def test_a_live_lease_counts_and_a_full_study_says_so_before_any_work(puzzle_study):
    link = puzzle_study(1, 1, raters_per_item=1).link
    first, second = ScriptedRater(link), ScriptedRater(link)
    first.start()
    assert "full" in second.post(consent="yes").heading
    assert "full" in ScriptedRater(link).heading


def test_an_abandoned_slot_returns_and_a_late_answer_is_kept(puzzle_study):
    study = puzzle_study(1, 1, raters_per_item=1)
    slow = ScriptedRater(study.link).start()
    time_passes()
    settling.settle(study.dataset)
    assert one(estimates("d"), "n_unattempted")["value"] == 1
    assert solve(ScriptedRater(study.link).start()).code
    assert puzzle_of(slow.reload()) and solve(slow).code
    assert list(ratings().values()) == [2]
    assert not [row for row in estimates("d") if row["metric"] == "n_unattempted"]


def test_a_late_answer_takes_its_slot_back_if_it_is_still_open(puzzle_study):
    study = puzzle_study(1, 1, raters_per_item=1)
    slow = ScriptedRater(study.link).start()
    time_passes()
    settling.settle(study.dataset)
    solve(slow)
    assert "full" in ScriptedRater(study.link).heading


def test_leaving_after_a_wrong_attempt_is_a_failure_that_keeps_its_slot(puzzle_study):
    link = puzzle_study(1, 1, raters_per_item=1).link
    ScriptedRater(link).start().post(answer="1", explanation="guess")
    time_passes()
    assert "full" in ScriptedRater(link).heading
    assert one(estimates("d"), "accuracy")["value"] == 0


def test_someone_for_whom_the_items_run_out_gets_their_code(puzzle_study):
    link = puzzle_study(3, 1, raters_per_item=1).link
    first, second = ScriptedRater(link).start(), ScriptedRater(link).start()
    solve(first)
    assert solve(second).code


def test_an_exclusion_reopens_slots_and_undoing_it_takes_them_back(puzzle_study):
    solve(solve(ScriptedRater(puzzle_study(2, 1, raters_per_item=1).link).start()))
    with transaction.atomic():
        [rater] = Rater.locked("TRUE", [])
        exclusion.exclude(rater, "asked to be left out")
        assert Slot.objects.filter(participant=None, filled=False).count() == 2
        exclusion.include(rater)
    assert Slot.objects.filter(filled=True).count() == 2


def test_a_revision_adds_raters_to_the_items_that_the_study_began_with(puzzle_study, tmp_path):
    study = puzzle_study(4, 1, sample=2, raters_per_item=1)
    began_with = list(Slot.objects.values_list("item", flat=True))
    load("d", write_puzzles(tmp_path / "more", 40, 1))
    for raters in (1, 3):
        lifecycle.revise(study, replace(study.rules.protocol, raters_per_item=raters))
        assert Counter(Slot.objects.values_list("item", flat=True)) == dict.fromkeys(began_with, raters)


def test_a_flagged_slot_reopens_until_a_second_person_flags_it(db, tmp_path):
    load("d", write_table(tmp_path / "c.csv", [{"id": 1, "claim": "Garbled"}]))
    link = open_study("d", raters_per_item=1).link
    ScriptedRater(link).start().post(status="flagged")
    with transaction.atomic():
        [rater] = Rater.locked("TRUE", [])
        exclusion.exclude(rater, "by mistake")
        exclusion.include(rater)
    assert Slot.objects.get().participant is None
    ScriptedRater(link).start().post(status="flagged")
    assert Slot.objects.get().filled


def test_a_check_gives_way_to_another_if_the_rater_has_seen_its_family(puzzle_study):
    study = puzzle_study(1, 1, checks=1)
    ScriptedRater(study.link).post(consent="yes")
    with transaction.atomic():
        [rater] = Rater.locked("TRUE", [])
        [planned] = rater.progress.checks.values()
        assert assignment.unseen_check(rater, planned) == planned
        assignment.show(rater, planned, "scored")
        other = assignment.unseen_check(rater, planned)
    assert other != planned and [other] in study.rules.checks


def test_a_long_serving_rater_still_takes_a_slot_that_reopened_behind_them(db, tmp_path):
    load("d", write_table(tmp_path / "c.csv", [{"id": n, "claim": f"Claim {n}."} for n in range(70)]))
    link = open_study("d", raters_per_item=1, items_per_rater=70, checks=0).link
    leaver, stayer = ScriptedRater(link).start(), ScriptedRater(link).start()
    for _ in range(60):
        stayer.post(answer="supported")
    leaver.post(answer="supported").post(back="1").post(status="flagged")
    while stayer.at_work:
        stayer.post(answer="supported")
    assert Slot.objects.filter(filled=True).count() == 69 and not Slot.objects.filter(participant=None).exists()
    assert Answer.objects.filter(value="supported", superseded=False).count() == 69
