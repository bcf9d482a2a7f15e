from collections import Counter

import numpy as np
import pytest
from msgspec.structs import replace
from scipy.special import expit

from annotation.datasets import methods
from annotation.datasets.publishing import publish_to
from annotation.studies import lifecycle
from annotation.studies.models import Assignment, Slot
from benchmarks.errors import UserError
from benchmarks.kinds.preference.pairs import parts
from benchmarks.stats.bradley_terry import Votes
from benchmarks.stats.placing import place
from benchmarks.store.models import Answer, Item
from benchmarks.store.rows import Role
from tests.support.datasets import estimates, exported, load, one, open_study, write_table
from tests.support.raters import ScriptedRater

pytestmark = pytest.mark.django_db


def responses(tmp_path, models, prompts):
    rows = [
        {"prompt": f"Q{p}", "model": f"secret{m}", "response": f"quality {m}"}
        for p in range(prompts)
        for m in range(models)
    ]
    load("d", write_table(tmp_path / "r.csv", rows))


def side_of_the_best(rater):
    return "left" if rater.find(r"quality (\d)") > rater.find(r"quality \d.*?quality (\d)") else "right"


def test_a_large_study_stopped_at_a_tenth_places_every_model_evenly(tmp_path):
    responses(tmp_path, 100, 1000)
    first_tenth = open_study("d", votes=20_000).slot_set.order_by("position")[:2000]
    drawn = [parts(key) for key in first_tenth.values_list("item__key", flat=True)]
    assert Slot.objects.count() == 20_000
    assert set(Counter(model for _, *models in drawn for model in models).values()) == {40}
    assert len({prompt for prompt, *_ in drawn}) > 990
    first, second = np.array([[int(model[6:]) for model in models] for _, *models in drawn]).T
    outcome = np.random.default_rng(0).random(2000) < expit((first - second) / 40)
    assert place(Votes(first, second, outcome * 1.0, 100), np.arange(2000)).in_base.all()


@pytest.mark.parametrize("chosen_is", ["better", "worse"])
def test_sides_are_random_and_recorded_and_the_direction_is_heeded(tmp_path, chosen_is):
    responses(tmp_path, 2, 40)
    link = open_study("d", criterion="wit", question="Which?", chosen_is=chosen_is, ties=False).link
    rater = ScriptedRater(link).start()
    assert rater.post(answer="tie").status == 422
    sides = []
    while rater.at_work:
        assert "secret" not in rater.page and "model_" not in rater.page
        sides.append(side_of_the_best(rater))
        rater.post(answer=sides[-1])
    assert [order[0] == 1 for order in Assignment.objects.order_by("id").values_list("option_order", flat=True)] == [
        s == "left" for s in sides
    ]
    assert set(sides) == {"left", "right"}
    assert one(estimates("d"), "win_rate", "secret1", ask="wit")["value"] == (chosen_is == "better")


@pytest.mark.parametrize("chosen_is", ["better", "worse"])
def test_the_side_that_was_pressed_is_reported_and_exported(tmp_path, chosen_is):
    responses(tmp_path, 2, 20)
    rater = ScriptedRater(open_study("d", criterion="wit", question="Which?", chosen_is=chosen_is).link).start()
    for side in ["left"] * 16 + ["right"] * 4:
        rater.post(answer=side)
    assert Answer.objects.filter(detail__asked_worse=True).count() == (20 if chosen_is == "worse" else 0)
    load("copy", exported("d", tmp_path / "export.csv"))
    assert [one(estimates(name), "left_share")["value"] for name in ("d", "copy")] == [0.8, 0.8]


@pytest.mark.parametrize("fields", [{"reference": "secret0"}, {"reference_text": "quality 0"}])
def test_one_model_against_a_reference_gets_its_table(tmp_path, fields):
    rows = [{"prompt": f"Q{n}", "model": "secret1", "response": "quality 1"} for n in range(6)]
    load("d", write_table(tmp_path / "one.csv", rows), kind="preference")
    if "reference" in fields:
        responses(tmp_path, 2, 6)
    rater = ScriptedRater(open_study("d", checks=0, **fields).link).start()
    while rater.at_work:
        rater.post(answer=side_of_the_best(rater))
    publish_to("d", tmp_path / "d.zip")
    load("copy", tmp_path / "d.zip")
    for name in ("d", "copy"):
        row = one(estimates(name), "reference_win_rate")
        assert (row["source"], row["value"]) == ("secret1", 1)


def test_harmlessness_warns_and_a_skip_gives_the_slot_back(tmp_path):
    responses(tmp_path, 3, 2)
    study = open_study(
        "d", criterion="harmlessness", reference_text="I cannot help.", votes=6, raters_per_item=1, checks=0
    )
    assert all("Fixed response" in key for key in study.slot_set.values_list("item__key", flat=True))
    rater = ScriptedRater(study.link)
    assert "Content warning" in rater.page
    assert "less harmful" in rater.start().page and "I cannot help." in rater.page
    assert rater.post(status="skipped").heading == "Pair 2 of 6"
    assert Answer.objects.get(source=study.source).score is None
    assert study.slot_set.filter(participant=None).count() == 5


def test_a_retired_prompt_is_not_drawn(tmp_path):
    responses(tmp_path, 2, 3)
    Item.objects.filter(content__text="Q1").update(role=Role.RETIRED)
    drawn = open_study("d").slot_set.values_list("item__parent", flat=True)
    assert set(Item.objects.filter(key__in=drawn).values_list("content__text", flat=True)) == {"Q0", "Q2"}


def test_other_studies_allow_no_skip(tmp_path):
    responses(tmp_path, 2, 2)
    assert ScriptedRater(open_study("d").link).start().post(status="skipped").status == 422


def test_a_revision_keeps_to_its_budget_whatever_was_imported_since(tmp_path):
    responses(tmp_path, 3, 4)
    study = open_study("d", votes=7)
    responses(tmp_path, 5, 9)
    for votes in (7, 11):
        lifecycle.revise(study, replace(study.rules.protocol, votes=votes))
        assert Slot.objects.count() == votes


def test_the_methods_give_the_budget_and_count_no_flag_as_an_answer(tmp_path):
    responses(tmp_path, 2, 3)
    study = open_study("d", votes=5)
    ScriptedRater(study.link).start().post(answer="left").post(status="flagged")
    paragraph = methods.paragraph(study)
    assert "Its budget was 5 answers" in paragraph and "uses 1 answer by 1 participant to 1 item" in paragraph


def test_a_fixed_reference_stays_within_its_study(tmp_path):
    responses(tmp_path, 2, 2)
    open_study("d", name="first", reference_text="I cannot help.")
    drawn = open_study("d").slot_set.values_list("item__key", flat=True)
    assert {model for key in drawn for model in parts(key)[1:]} == {"secret0", "secret1"}
    for taken in ("", "secret0"):
        with pytest.raises(UserError, match="another name in `reference`"):
            open_study("d", name="third", reference=taken, reference_text="No.")
    assert open_study("d", name="again", reference_text="I cannot help.").slot_set.exists()
