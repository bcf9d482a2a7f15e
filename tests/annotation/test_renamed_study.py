import pytest
from msgspec.structs import replace

from annotation.jobs.models import Job
from annotation.studies import lifecycle
from annotation.studies.models import Slot, Study
from benchmarks.store.design import design_of, record_design
from benchmarks.store.models import Dataset, Source
from tests.support.datasets import load, open_study, write_table
from tests.support.forms import filled_in


def rename(study):
    Study.objects.update(name="main")
    Source.objects.filter(id=study.source_id).update(name="main")
    Dataset.objects.filter(id=study.dataset_id).update(name="e")


def test_a_renamed_study_can_be_edited_and_an_edit_sent_twice_counts_once(puzzle_study, researcher):
    study = puzzle_study(raters_per_item=1)
    assert study.protocol == study.rules.protocol
    rename(study)
    url = f"/studies/{study.id}/edit/"
    form = researcher.get(url)
    assert form.context["form"]["name"].value() == "main"
    researcher.post(url, filled_in(form) | {"raters_per_item": 2})
    assert Job.objects.get().state == "done" and Slot.objects.count() == 24
    Study.objects.update(name="last")
    study = Study.objects.get()
    lifecycle.revise(study, study.protocol, based_on=1)
    assert (study.protocol.name, study.protocol.dataset, Study.objects.get().version) == ("last", "e", 2)


def test_a_stale_form_does_not_take_a_new_name_for_an_edit(puzzle_study, researcher):
    study = puzzle_study()
    url = f"/studies/{study.id}/edit/"
    tab = filled_in(researcher.get(url))
    rename(study)
    researcher.post(url, tab | {"payment": 2})
    refused = researcher.post(url, tab | {"title": "Mine"})
    assert [change.field.name for change in refused.context["changes"]] == ["payment"]
    researcher.post(url, filled_in(refused))
    protocol = Study.objects.get().protocol
    assert (protocol.name, protocol.payment, protocol.title) == ("main", 2, "Mine")


@pytest.mark.django_db
def test_the_budget_can_be_raised_after_the_reference_is_renamed(tmp_path, researcher):
    rows = [{"prompt": f"Q{p}", "model": model, "response": f"{model} {p}"} for p in range(9) for model in "abc"]
    load("d", write_table(tmp_path / "r.csv", rows))
    study = open_study("d", reference="a", votes=8)
    rename(study)
    Source.objects.filter(name="a").update(name="anchor")
    source = Source.objects.get(id=study.source_id)
    record_design(source, replace(design_of(source), reference="anchor"))
    url = f"/studies/{study.id}/edit/"
    researcher.post(url, filled_in(researcher.get(url)) | {"votes": 16})
    assert Job.objects.get().state == "done" and Slot.objects.count() == 16
    assert Study.objects.get().rules.protocol.reference == "anchor"
