import json

import pytest

from benchmarks.errors import UserError
from benchmarks.store.models import Answer, Dataset, Item, PendingImport, Respondent, Source
from benchmarks.store.writing import batch
from tests.support.datasets import estimates, load, one, write_puzzles, write_table

pytestmark = pytest.mark.django_db
RIGHT = {"item": "Hidden0", "test": 0, "answer": "0000|0000"}
WRONG = {"item": "Hidden1", "test": 0, "answer": "[[9]]"}


@pytest.fixture
def puzzles(tmp_path):
    load("d", write_puzzles(tmp_path / "p"))
    return tmp_path / "p"


def stored():
    return [model.with_pending.count() for model in (Dataset, Item, Source, Respondent, Answer)]


def test_a_repeated_import_changes_nothing(puzzles, tmp_path):
    answers = write_table(tmp_path / "a.csv", [RIGHT | {"rater": "r"}, WRONG | {"rater": ""}, WRONG | {"rater": ""}])
    assert load("d", answers, people="crowd").answers == {"crowd": 3}
    before = stored()
    summary = load("d", puzzles, answers, people="crowd")
    assert stored() == before
    assert summary.remarks == {"items already stored": 12, "answers already stored": 3}


def test_unknown_items_stop_it_by_name_and_leave_nothing(tmp_path):
    answers = write_table(tmp_path / "a.csv", [RIGHT | {"rater": "r"}, WRONG | {"item": "Nowhere"}])
    paths = write_puzzles(tmp_path / "p"), answers
    with pytest.raises(UserError, match=r"a\.csv, line 3: .*Nowhere/0.*--skip-unknown"):
        load("d", *paths, model="m")
    assert stored() == [0] * 5
    summary = load("d", *paths, model="m", skip_unknown=True)
    assert summary.answers == {"m": 1}
    assert "Left out, answers to unknown items: 1 (Nowhere/0)" in summary.lines()


def test_a_killed_import_is_invisible_and_the_next_one_clears_it(puzzles, tmp_path, monkeypatch):
    answers = write_table(tmp_path / "a.csv", [RIGHT])
    with monkeypatch.context() as patch:
        patch.setattr(batch, "sweep", lambda: None)
        patch.setattr(batch.Batch, "_refuse", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            load("d", answers, model="m")
    assert (Answer.with_pending.count(), Answer.objects.count(), estimates("d")) == (1, 0, [])
    assert load("d", answers, model="m").answers == {"m": 1}
    assert (Answer.with_pending.count(), PendingImport.objects.count()) == (1, 0)


def test_a_contradicting_answer_is_refused(puzzles, tmp_path):
    with pytest.raises(UserError, match="m already has another answer to Hidden0/0"):
        load("d", write_table(tmp_path / "b.csv", [RIGHT, RIGHT | {"answer": "1"}]), model="m")
    load("d", write_table(tmp_path / "a.csv", [RIGHT]), model="m")
    with pytest.raises(UserError, match=r"m on Hidden0/0: answer '0000\|0000' becomes '1'"):
        load("d", write_table(tmp_path / "b.csv", [RIGHT | {"answer": "1"}]), model="m")


def test_an_item_changes_only_with_update(puzzles):
    path = puzzles / "Secret0/Hidden0.json"
    path.write_text(path.read_text().replace("[[5]]", "[[6]]"))
    with pytest.raises(UserError, match="Hidden0/0: train"):
        load("d", path)
    load("d", path, update=True)
    assert Item.objects.get(key="Hidden0/0").content["train"][0]["input"] == [[6]]


def test_answers_need_an_owner_and_columns_can_be_renamed(puzzles, tmp_path):
    path = write_table(tmp_path / "a.csv", [{"Task": "Hidden0", "answer": "ignored", "Reply": "So:\n0 0 0 0\n0 0 0 0"}])
    with pytest.raises(UserError, match="columns task, answer, reply"):
        load("d", path, model="m")
    columns = {"item": "Task", "answer": "Reply"}
    with pytest.raises(UserError, match="--model or --people"):
        load("d", path, columns=columns)
    load("d", path, model="m", columns=columns)
    assert Answer.objects.values_list("score", "raw").get() == (1, "So:\n0 0 0 0\n0 0 0 0")


def test_an_empty_answer_is_wrong_and_a_failed_call_is_missing(puzzles, tmp_path):
    rows = [RIGHT, WRONG | {"answer": ""}, WRONG | {"item": "Hidden2", "status": "failed"}]
    load("d", write_table(tmp_path / "a.csv", rows), model="m")
    row = one(estimates("d"), "accuracy")
    assert (row["value"], row["items"]) == (0.5, 2)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"train": [', r"t\.json: not valid JSON \(line 1"),
        (
            json.dumps({"train": [{"input": [[1], [1, 2]], "output": [[1]]}], "test": [{"output": [[1]]}]}),
            "demonstration 0",
        ),
        (json.dumps({"train": [{"input": [[1]], "output": [[1]]}], "test": [{"input": [[1]]}]}), "lacks the output"),
        ('{"train": 3, "test": 4}', r"t\.json: `train` is a whole number, but must be a list"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=range(5),
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, content, message):
    (tmp_path / "t.json").write_text(content)
    with pytest.raises(UserError, match=message):
        load("d", tmp_path / "t.json")
