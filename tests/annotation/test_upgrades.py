"""The data migrations, run on rows from which all that 0.1.0 did not store has been taken away."""

import pytest
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from annotation.studies.models import Study
from benchmarks.store.design import design_of
from benchmarks.store.models import Answer, Source
from tests.support.datasets import load, open_study, write_table
from tests.support.endpoint import run_model
from tests.support.raters import ScriptedRater

pytestmark = pytest.mark.django_db


def upgrade():
    for answer in Answer.objects.filter(detail__has_key="asked_worse"):
        del answer.detail["asked_worse"]
        answer.detail = answer.detail or None
        answer.save()
    Source.objects.filter(who="people").update(settings={})
    loader = MigrationLoader(connection)
    models_then = loader.project_state(("annotation", "0001_initial")).apps
    for name in ("0002_mark_votes_for_the_worse", "0003_record_designs"):
        [operation] = loader.get_migration("annotation", name).operations
        operation.code(models_then, None)


def test_votes_for_the_worse_response_get_their_mark(tmp_path):
    rows = [{"prompt": f"Q{n}", "model": model, "response": "Text"} for n in range(3) for model in "xy"]
    load("d", write_table(tmp_path / "r.csv", rows))
    for name, question, chosen_is in (
        ("better", "Which?", "better"),
        ("worse", "Which?", "worse"),
        ("duller", "Which is duller?", "worse"),
    ):
        study = open_study("d", name=name, criterion="wit", question=question, chosen_is=chosen_is, votes=6)
        ScriptedRater(study.link).start().post(answer="left").post(answer="tie")
        run_model("d", lambda request: "Answer: **A**", study=name, label=f"{name} judge")
    run_model("d", lambda request: "B", study="duller", label="terse judge")
    expected = dict(Answer.objects.values_list("id", "detail"))
    upgrade()
    assert dict(Answer.objects.values_list("id", "detail")) == expected
    marked = Answer.objects.filter(detail__asked_worse=True).values_list("source__name", flat=True)
    assert set(marked) == {"worse", "duller", "worse judge", "duller judge", "terse judge"}


def test_a_stored_study_gets_its_design(tmp_path):
    def add_claims(numbers):
        rows = [{"id": n, "claim": f"C{n}", "topic": ("law", "art")[n % 2]} for n in numbers]
        load("d", write_table(tmp_path / "c.csv", rows))

    add_claims(range(50))
    open_study("d", only={"Topic": "law"}, sample=3)
    add_claims(range(50, 60))
    open_study("d", name="later")
    expected = [design_of(study.source) for study in Study.objects.order_by("id")]
    assert [(design.only, design.last_item[0]) for design in expected] == [({"topic": "law"}, "49"), ({}, "59")]
    upgrade()
    assert [design_of(study.source) for study in Study.objects.order_by("id")] == expected
