"""Raters answer from another connection between any two of the reads of a report, an export or a ZIP."""

import csv
import io
import json
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from django.db import DatabaseError, connection

from annotation.datasets import publishing
from benchmarks.output.export import export
from benchmarks.store.db import one_moment
from benchmarks.store.models import Answer, Dataset
from tests.support.datasets import load, one, open_study, report_of, write_table
from tests.support.raters import ScriptedRater

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def raters(tmp_path):
    """One in each of two studies. Each has given one answer."""
    load("d", write_table(tmp_path / "q.csv", [{"id": n, "question": f"{n}?", "answer": "Oslo"} for n in range(300)]))
    studies = [open_study("d", name=name, raters_per_item=1, items_per_rater=300) for name in ("first", "second")]
    return [ScriptedRater(study.link).start().post(answer="Oslo") for study in studies]


@contextmanager
def answering_meanwhile(raters):
    """After each statement of this connection, and before the next: a reader that held them up would never end."""

    def answer():
        try:
            for rater in raters:
                assert rater.post(answer="Bergen").status == 200
        finally:
            connection.close()

    def then_answer(execute, sql, params, many, context):
        result = execute(sql, params, many, context)
        if sql.lstrip().startswith("SELECT"):
            pool.submit(answer).result(timeout=60)
        return result

    pool = ThreadPoolExecutor(1)
    with connection.execute_wrapper(then_answer):
        yield
    pool.shutdown()
    assert Answer.objects.filter(value="Bergen").count() >= 2 * len(raters)


def test_a_report(raters):
    before = report_of("d")
    with answering_meanwhile(raters):
        during = report_of("d")
    assert list(during.records()) == list(before.records())


def test_an_export(raters):
    dataset, file = Dataset.named("d"), io.BytesIO()
    with answering_meanwhile(raters):
        export(dataset, "jsonl", file)
    rows = map(json.loads, file.getvalue().splitlines())
    assert [(row["people"], row["answer"]) for row in rows] == [("first", "Oslo"), ("second", "Oslo")]


def test_a_published_zip(raters):
    dataset, file = Dataset.named("d"), io.BytesIO()
    with answering_meanwhile(raters):
        publishing.publish(dataset, file)
    with zipfile.ZipFile(file) as archive:
        table = list(csv.DictReader(io.StringIO(archive.read("tables/report.csv").decode())))
        assert [float(one(table, "items_answered", name)["value"]) for name in ("first", "second")] == [1, 1]
        assert len(archive.read("data/answers.jsonl").splitlines()) == 2
        assert archive.read("methods.md").decode().count("The analysis uses 1 answer by") == 2


def test_nothing_can_be_written_inside_and_all_is_as_usual_after_a_failure(raters):
    with pytest.raises(DatabaseError, match=r"read-?only"), one_moment():
        Dataset.objects.update(credit="inside")
    assert raters[0].post(answer="Bergen").status == 200
    assert Answer.objects.count() == 3 and Dataset.named("d").credit == ""
