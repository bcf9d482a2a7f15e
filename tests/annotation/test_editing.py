import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from msgspec.structs import replace

from annotation.jobs import queue
from annotation.jobs.models import Job
from annotation.studies import lifecycle, sampler
from annotation.studies.models import Slot, Study
from benchmarks.errors import UserError
from tests.support.datasets import open_study
from tests.support.forms import filled_in


@pytest.fixture
def url(puzzle_study):
    return f"/studies/{puzzle_study(payment=1).id}/edit/"


def leave_waiting(title, function, **arguments):
    return Job.objects.create(title=title, work=function.__name__, arguments=arguments)


def protocol():
    return Study.objects.get().rules.protocol


def test_a_stale_form_is_refused_and_saving_it_again_keeps_both_edits(url, researcher):
    tab = filled_in(researcher.get(url))
    theirs = {"payment": 4.5, "consent": "As approved", "title": "Theirs", "demographics": ["age"], "practice": True}
    researcher.post(url, tab | theirs)
    refused = researcher.post(url, tab | {"instructions": "My words", "title": "Mine"})
    assert refused.status_code == 409 and Study.objects.get().version == 2
    changes = {change.field.name: change[1:] for change in refused.context["changes"]}
    assert changes.keys() == theirs.keys()
    assert changes["payment"] == ("1.0", "4.5", False) and changes["title"][1:] == ("Theirs", True)
    assert "Theirs" in refused.text and "My words" in refused.text
    researcher.post(url, filled_in(refused))
    expected = theirs | {"instructions": "My words", "title": "Mine"}
    assert {name: getattr(protocol(), name) for name in expected} == expected


def test_a_stale_form_keeps_even_what_is_not_valid(url, researcher):
    tab = filled_in(researcher.get(url))
    researcher.post(url, tab | {"payment": 2})
    assert filled_in(researcher.post(url, tab | {"payment": "lots"}))["payment"] == "lots"


@pytest.mark.parametrize("version", ["", "0", "99", "x"])
def test_a_form_of_no_known_version_cannot_undo_an_edit(url, researcher, version):
    tab = filled_in(researcher.get(url))
    researcher.post(url, tab | {"payment": 2})
    assert researcher.post(url, tab | {"version": version}).status_code == 409 and protocol().payment == 2


def test_of_two_edits_that_are_waiting_the_second_is_refused_with_a_way_back(url, researcher, monkeypatch):
    tab = filled_in(researcher.get(url))
    with monkeypatch.context() as patch:
        patch.setattr(queue, "start", leave_waiting)
        researcher.post(url, tab | {"payment": 4.5})
        researcher.post(url, tab | {"payment": 4.5})  # a double click
        researcher.post(url, tab | {"instructions": "My words"})
    ended = [Job.objects.get(id=queue.go_on(job).id) for job in Job.objects.order_by("id")]
    assert [job.state for job in ended] == ["done", "done", "failed"]
    assert Study.objects.get().version == 2
    way_back = re.search(r'href="([^"]*)">Return to the form', researcher.get(f"/jobs/{ended[-1].id}/").text)[1]
    form = researcher.get(way_back)
    assert [change.field.name for change in form.context["changes"]] == ["payment"]
    researcher.post(way_back, filled_in(form))
    assert (protocol().payment, protocol().instructions) == (4.5, "My words")


def test_a_study_or_an_edit_over_the_limit_writes_nothing(puzzle_study, monkeypatch):
    study = puzzle_study(6, 2, raters_per_item=1)
    monkeypatch.setattr(sampler, "MOST_SLOTS", 6000)  # more than one chunk of slots
    with CaptureQueriesContext(connection) as statements:
        with pytest.raises(UserError, match="up to 6,000 answers"):
            lifecycle.revise(study, replace(study.rules.protocol, raters_per_item=501))
        with pytest.raises(UserError, match="up to 6,000 answers"):
            open_study("d", name="large", raters_per_item=501, practice=True)
    assert {statement["sql"].split()[0] for statement in statements} <= {
        "SELECT",
        "DECLARE",
        "SAVEPOINT",
        "ROLLBACK",
        "RELEASE",
    }
    assert Slot.objects.count() == 12
    lifecycle.revise(study, replace(study.rules.protocol, raters_per_item=500))
    assert Slot.objects.count() == 6000
