"""The prediction-powered estimate speaks only for the items that the people's sample was drawn from."""

import pytest
from pytest import approx

from annotation.datasets.publishing import publish_to
from annotation.studies.models import Assignment
from tests.support.datasets import estimates, exported, load, one, open_study, write_table
from tests.support.raters import ScriptedRater

pytestmark = pytest.mark.django_db


def add_claims(tmp_path, numbers, topic):
    load("d", write_table(tmp_path / f"{topic}.csv", [{"id": n, "claim": f"C{n}", "topic": topic} for n in numbers]))


def truth(number):
    """Three in four of the first hundred claims are supported, and none of the rest."""
    return "supported" if number < 100 and number % 4 else "refuted"


def add_labels(tmp_path, numbers, **source):
    rows = [{"item": n, "ask": "supported", "answer": truth(n)} for n in numbers]
    load("d", write_table(tmp_path / "labels.csv", rows), **source)


def run_study(**fields):
    rater = ScriptedRater(open_study("d", raters_per_item=1, checks=0, **fields).link).start()
    while rater.at_work:
        rater.post(answer=truth(int(Assignment.objects.latest("id").item.key)))


def published_and_imported(tmp_path):
    publish_to("d", tmp_path / "d.zip")
    load("copy", tmp_path / "d.zip")
    return estimates("copy")


def test_a_study_of_one_topic_estimates_that_topic(tmp_path):
    add_claims(tmp_path, range(100), "law")
    add_claims(tmp_path, range(100, 200), "art")
    run_study(only={"Topic": "law"}, sample=30)
    add_labels(tmp_path, range(200), model="judge")
    share = one(estimates("d"), "ppi")
    assert (share["value"], share["items"]) == (approx(0.75, abs=0.01), 100)
    assert share["note"] == "for the 100 of 200 judged items that have topic = law"
    assert one(published_and_imported(tmp_path), "ppi") == approx(share)
    load("plain", tmp_path / "law.csv", tmp_path / "art.csv", exported("d", tmp_path / "export.csv"))
    assert one(estimates("plain"), "ppi") == approx(share)


def test_items_that_came_after_the_study_began_are_not_estimated(tmp_path):
    add_claims(tmp_path, range(100), "law")
    run_study(sample=30)
    add_claims(tmp_path, range(100, 200), "law")
    add_labels(tmp_path, range(200), model="judge")
    share = one(estimates("d"), "ppi")
    assert (share["value"], share["items"]) == (approx(0.75, abs=0.01), 100)
    assert "when the study began" in share["note"]
    assert one(published_and_imported(tmp_path), "ppi") == approx(share)


def test_a_study_of_all_topics_estimates_all(tmp_path):
    add_claims(tmp_path, range(100), "law")
    add_claims(tmp_path, range(100, 200), "art")
    run_study(sample=30)
    add_labels(tmp_path, range(200), model="judge")
    share = one(estimates("d"), "ppi")
    assert (share["value"], share["items"], share["note"]) == (approx(0.375, abs=0.01), 200, "")


def test_nothing_is_left_to_estimate_once_the_whole_topic_is_rated(tmp_path):
    add_claims(tmp_path, range(20), "law")
    add_claims(tmp_path, range(100, 200), "art")
    run_study(only={"topic": "law"})
    add_labels(tmp_path, [*range(20), *range(100, 200)], model="judge")
    assert "prediction_powered" not in {row["table"] for row in estimates("d")}


def test_imported_labels_on_a_part_that_is_plainly_not_random_give_no_estimate(tmp_path):
    add_claims(tmp_path, range(200), "law")
    add_labels(tmp_path, range(40), people="crowd")
    add_labels(tmp_path, range(200), model="judge")
    share = one(estimates("d"), "ppi")
    assert share["value"] is None and "no random sample" in share["note"]
