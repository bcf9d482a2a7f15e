import io
import os
import pty
import subprocess

import pytest

from benchmarks.store.models import Answer, Dataset, Item
from tests.support.datasets import estimates, load, one, open_study, write_table
from tests.support.raters import ScriptedRater

QUESTIONS = [{"id": f"q{n}", "question": f"{n}+0?", "answer": n} for n in range(2)]
REPLIES = [{"item": f"q{n}", "answer": 1, "model": "modle"} for n in range(2)]


@pytest.fixture
def study(db, tmp_path, settings):
    settings.HOME = tmp_path
    load("d", write_table(tmp_path / "q.csv", QUESTIONS))
    load("d", write_table(tmp_path / "a.csv", REPLIES))
    study = open_study("d", checks=0)
    ScriptedRater(study.link).start().post(answer="0")
    return study


def test_by_command(site, tmp_path):
    site.run("import", "d", write_table(tmp_path / "q.csv", QUESTIONS), write_table(tmp_path / "a.csv", REPLIES))
    assert site.run("rename", "d", "--source", "modle", "--to", "model") == "Renamed the source modle to model.\n"
    corrected = write_table(tmp_path / "q.csv", [row | {"answer": 1} for row in QUESTIONS])
    assert "q0: key '0' becomes '1'" in site.attempt("import", "d", corrected).stderr
    assert "1 grade changed" in site.run("import", "d", corrected, "--update")
    assert one(site.rows("report", "d"), "accuracy", "model")["value"] == "1.0"
    site.run("undo", "d", "--yes")
    assert site.run("history", "d").splitlines()[2].endswith("corrected the key or grader of 1 item (undone)")

    assert "--source is empty" in site.attempt("remove", "d", "--source", "", "--yes").stderr
    asked = site.attempt("remove", "d")
    assert (asked.returncode, asked.stdout.splitlines()[2:4]) == (1, ["- 2 items", "- 2 answers of model"])
    link = site.study(name="pilot", dataset="d", practice=False, checks=0)
    site.serve()
    ScriptedRater(link, over_http=True).start().post(answer="0")
    assert "add --yes --collected-too" in site.attempt("remove", "d", "--yes").stderr

    def at_a_terminal(typed):
        keyboard, terminal = pty.openpty()
        os.write(keyboard, typed.encode())
        done = subprocess.run(
            [*site.command, "remove", "d"], env=site.env, stdin=terminal, capture_output=True, text=True
        )
        os.close(keyboard), os.close(terminal)
        return done

    assert "Nothing was changed" in at_a_terminal("y\ny\n").stderr
    assert "Removed the dataset d." in at_a_terminal("y\nd\n").stdout
    assert len(list((site.home / "removed").iterdir())) == 1
    assert "There is no dataset named 'd'" in site.attempt("report", "d").stderr


def test_by_console(study, researcher):
    assert "Imported a.csv; added 0 items and 2 answers" in researcher.get("/datasets/d/manage/").text
    assert "already has a source" in researcher.post("/datasets/d/rename/?source=modle", {"to": "pilot"}).text
    researcher.post("/datasets/d/rename/?source=modle", {"to": "model"})
    assert one(estimates("d"), "accuracy", "model")["value"] == 0.5
    assert "Undid entry 2" in researcher.post("/datasets/d/remove/?undo=2", follow=True).text

    for query in ("source=", "sorce=pilot", "undo=x"):
        assert researcher.post(f"/datasets/d/remove/?{query}", {"name": "d"}).status_code == 400
    assert "That includes 1 answer that people gave here" in researcher.get("/datasets/d/remove/").text
    assert "That is not its name" in researcher.post("/datasets/d/remove/", {"name": "e"}).text
    assert Answer.objects.count() == 1
    assert "Removed the dataset d." in researcher.post("/datasets/d/remove/", {"name": "d"}, follow=True).text
    assert not Dataset.objects.exists()


def test_the_console_offers_each_choice_that_an_update_needs(study, researcher):
    file = io.BytesIO(b"name,question,answer\nq0,Nought?,0\nq1,One?,1\n")
    file.name = "new.csv"
    review = researcher.post("/upload/", {"files": file, "dataset": "d"}).url
    form = {"dataset": "d", "ours": "id", "theirs": "name"}
    for press in ("Take these corrections", "Keep their answers"):
        page = researcher.post(review, form | {"import": ""}, follow=True)
        assert "becomes" in page.text
        assert "--" not in page.context["message"]
        [choice] = [{name: value} for name, value, label in page.context["choices"] if label == press]
        form = dict(page.context["fields"]) | choice
    assert "Corrected:" in researcher.post(review, form | {"import": ""}, follow=True).text
    assert Item.objects.get(key="q0").content["text"] == "Nought?"


def test_by_api(study, researcher):
    def send(route, **body):
        return researcher.post(f"/api/{route}/", body, content_type="application/json")

    assert send("datasets/d/rename", to="e").status_code == 200
    rows = [row | {"answer": 1} for row in QUESTIONS]
    assert send("imports", dataset="e", rows=rows).json()["state"] == "failed"
    assert send("imports", dataset="e", rows=rows, update=True).json()["state"] == "done"
    entry = researcher.get("/api/datasets/e/history/").json()["results"][-1]
    assert (entry["number"], entry["by"]) == (4, "ada")
    assert send("datasets/e/undo", number=4, confirm=True).json()["state"] == "done"
    assert one(estimates("e"), "accuracy", "modle")["value"] == 0.5

    assert send("datasets/e/remove", source="modle").json()["going"] == ["2 answers of modle"]
    for mistake in ({"model": "modle"}, {"source": ""}, {"source": None}):
        assert send("datasets/e/remove", confirm=True, collected_too=True, **mistake).status_code == 400
    assert "add `collected_too`" in send("datasets/e/remove", confirm=True).json()["detail"]
    assert Answer.objects.count() == 3
    assert send("datasets/e/remove", source="pilot", confirm=True, collected_too=True).json()["state"] == "done"
    assert Answer.objects.count() == 2
