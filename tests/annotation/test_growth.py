"""Work is counted in steps of SQLite's virtual machine, which no other load on the machine changes."""

import pytest
from django.db import connection

from annotation.studies.models import Assignment
from benchmarks.errors import UserError
from tests.perf import workloads
from tests.support.datasets import load, open_study, write_table
from tests.support.raters import ScriptedRater

pytestmark = pytest.mark.sqlite


def steps(work):
    counted = []
    connection.connection.set_progress_handler(lambda: counted.append(1), 10)
    work()
    connection.connection.set_progress_handler(None, 0)
    return len(counted)


@pytest.mark.parametrize("kind", ["claims", "claims in responses", "questions", "votes"])
def test_adding_items_and_answering_cost_the_same_in_a_larger_dataset(db, tmp_path, kind):
    write, settings, form = workloads.KINDS[kind]

    def costs(name, count):
        load(name, write(tmp_path, count))
        adding = steps(lambda: load(name, write(tmp_path, 200)))
        rater = ScriptedRater(open_study(name, name=name, checks=0, **settings).link).start()
        return adding, steps(lambda: [rater.post(**form) for _ in range(8)])

    small, large = costs("small", 200), costs("large", 8000)
    assert large[0] < 1.1 * small[0] and large[1] < 1.2 * small[1]


def test_a_raters_late_answers_cost_what_their_early_ones_did(db, tmp_path):
    load("d", workloads.responses(tmp_path, 400))
    rater = ScriptedRater(open_study("d", checks=0, votes=1500, items_per_rater=500).link, htmx=True).start()
    hundreds = [steps(lambda: [rater.post(answer="left") for _ in range(100)]) for _ in range(4)]
    assert rater.at_work and hundreds[-1] < hundreds[0]


def test_undoing_an_import_and_replacing_items_read_the_assignments_once_at_most(puzzle_study, tmp_path):
    ScriptedRater(puzzle_study().link).start()
    stray = write_table(tmp_path / "a.csv", [{"item": "unknown", "answer": "x", "model": "m"}])

    def questions(answer):
        rows = [{"id": n, "question": f"Q{n}", "answer": answer} for n in range(200)]
        return write_table(tmp_path / "q.csv", rows)

    def fail(name):
        with pytest.raises(UserError, match="lacks"):
            load(name, questions("x"), stray)

    def costs(name):
        undoing = steps(lambda: fail(name))
        load(name, questions("x"))
        return undoing, steps(lambda: load(name, questions("y"), update=True))

    few = costs("few")
    shown = Assignment.objects.values().get() | {"id": None}
    Assignment.objects.bulk_create(Assignment(**shown) for _ in range(1000))
    many = costs("many")
    assert many[0] < 1.1 * few[0] and many[1] < 1.5 * few[1]
