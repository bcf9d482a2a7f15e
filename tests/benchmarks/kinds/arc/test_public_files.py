import json

import pytest
from pytest import approx

from annotation.studies.page import get_page
from benchmarks.errors import UserError
from benchmarks.kinds.arc.grids import read_grid
from benchmarks.store import items
from benchmarks.store.models import Answer, Item, Source
from tests.support.datasets import estimates, exported, load, one, read_table

pytestmark = pytest.mark.django_db
COLUMNS = {
    "Humans": "human_mean",
    "Kaggle first place": "kaggle_first",
    "Kaggle second place": "kaggle_second",
    "GPT-4 (T=0)": "gpt4_t0",
    "GPT-4 (T=0.5)": "gpt4_t05",
}


def evaluation_set(data):
    return load("arc", *data.glob("arc-kaggle-pairs/arc-agi_evaluation_*.json"))


def test_the_command_gives_every_cell_of_the_papers_table(data, site):
    site.run("import", "conceptarc", data / "conceptarc")
    rows = site.rows("report", "conceptarc")
    expected = read_table(data / "expected/conceptarc_table1.csv")
    assert len(expected) == 17
    for line in expected:
        for source, column in COLUMNS.items():
            row = one(rows, "accuracy", source, line["concept"].replace("ALL", "all"))
            assert float(row["value"]) == approx(float(line[column]), abs=1e-6)
            assert (row["attempts"], row["items"]) == ("3", line["test_inputs"])
    assert "item alone" in one(rows, "accuracy", "Humans")["note"]


def test_the_workbook_cannot_be_cut_and_survives_export(data, tmp_path):
    load("c", data / "conceptarc")
    assert Item.objects.filter(role="check").count() == 48
    cut = one(estimates("c", attempts=1), "accuracy", "Humans")
    assert cut["value"] is None and "not comparable at 1 attempt" in cut["note"]
    assert not load("c", data / "conceptarc").answers
    load("copy", data / "conceptarc/corpus", exported("c", tmp_path / "all.csv"))
    assert estimates("copy") == estimates("c")


def test_volunteers(data):
    load("c", data / "conceptarc/corpus", data / "conceptarc-volunteers/answers.csv", people="volunteers")
    assert Answer.objects.count() == 726
    assert one(estimates("c", attempts=1), "accuracy")["value"] == approx(0.952130, abs=1e-6)
    assert one(estimates("c", attempts=3), "accuracy")["value"] == approx(0.993519, abs=1e-6)


def test_an_old_version_of_a_task_is_refused(data):
    load("c", data / "conceptarc")
    before = estimates("c")
    old = [path for path in data.glob("conceptarc-old-versions/*/*.json") if "Minimal" not in path.name]
    assert len(old) == 6
    for path in old:
        with pytest.raises(UserError, match=f"(?s)differs from what is stored.*{path.stem}/.: "):
            load("c", path)
    assert estimates("c") == before
    assert len(load("c", *data.glob("conceptarc-old-versions/*/*Minimal.json"), update=True).corrections) == 3


@pytest.mark.parametrize(("folder", "tasks"), [("arc-agi-1", 24), ("arc-agi-2", 23)])
def test_edge_case_tasks_import_and_display(data, researcher, folder, tasks):
    load("edge", data / folder)
    assert Item.objects.values("cluster").distinct().count() == tasks
    for item_id in Item.objects.values_list("id", flat=True):
        assert researcher.get(f"/items/{item_id}/").status_code == 200
        assert get_page("arc").picture(items.load(item_id), "task").startswith(b"\x89PNG")


def test_the_two_arc_sets_do_not_mix(data):
    with pytest.raises(UserError, match="comes twice"):
        load("both", data / "arc-agi-1", data / "arc-agi-2")


@pytest.mark.parametrize(("name", "tasks", "inputs"), [("evaluation", 400, 419), ("concept", 160, 480)])
def test_kaggle_pairs(data, name, tasks, inputs):
    load("k", data / f"arc-kaggle-pairs/arc-agi_{name}_challenges.json")
    assert (Item.objects.values("cluster").distinct().count(), Item.objects.count()) == (tasks, inputs)


def test_o3(data):
    evaluation_set(data)
    load("arc", data / "arc-agi-benchmarking/o3_low_20241220", model="o3")
    rows = estimates("arc")
    assert one(rows, "accuracy", attempts=2)["value"] == approx(349 / 419)
    assert one(rows, "task_score")["value"] == approx(331 / 400)


def test_per_task_folders_name_their_models(data):
    evaluation_set(data)
    load("arc", data / "arc-agi-benchmarking/per-task-2024", data / "arc-agi-benchmarking/per-task-with-metadata")
    assert {"deepseek-r1", "claude_sonnet_20241022", "gpt-4o-2024-11-20"} < {s.name for s in Source.objects.all()}
    assert {source.attempts for source in Source.objects.all()} == {2}
    solutions = json.loads((data / "arc-kaggle-pairs/arc-agi_evaluation_solutions.json").read_text())
    rows = estimates("arc")
    for folder in (data / "arc-agi-benchmarking/per-task-2024").iterdir():
        solved = [
            solution in attempts.values()
            for path in folder.iterdir()
            for attempts, solution in zip(json.loads(path.read_text()), solutions[path.stem], strict=False)
        ]
        assert one(rows, "accuracy", folder.name)["value"] == approx(sum(solved) / len(solved))


def test_kaggle_2020(data):
    evaluation_set(data)
    load("arc", data / "arc-kaggle-2020/submission.csv", model="k-harada")
    row = one(estimates("arc"), "accuracy")
    assert (row["value"], row["items"], row["attempts"]) == (approx(10 / 104), 104, 3)


def test_raw_replies(data):
    records = [json.loads(line) for line in (data / "arc-replies/replies.jsonl").read_text().splitlines()]
    assert len(records) == 16
    assert [read_grid(record["reply"]) for record in records] == [record["grid"] for record in records]
