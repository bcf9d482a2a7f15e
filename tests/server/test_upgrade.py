"""What release 0.1.0 stored, opened by today's code."""

import json

import pytest

from tests.support.datasets import CASES, write_table
from tests.support.endpoint import ScriptedEndpoint
from tests.support.installation import Installation
from tests.support.raters import ScriptedRater
from tests.support.releases import FORMAT_1, command_of


@pytest.fixture(scope="module")
def first_release(tmp_path_factory):
    return command_of(FORMAT_1, tmp_path_factory.mktemp("release")) or pytest.skip("this checkout lacks its history")


def exported(site, dataset):
    return [json.loads(line) for line in site.run("export", dataset, "--format", "jsonl").splitlines()]


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_stored_replies_are_graded_again_and_keep_their_former_grades(first_release, database, request, tmp_path):
    with Installation(tmp_path / "home", first_release) as site:
        if database == "postgresql":
            site.env["DATABASE_URL"] = request.getfixturevalue("postgres").new_database()
        site.run("import", "cases", CASES / "grading", "--model", "m")
        before = exported(site, "cases")
        options = [{"id": n, "question": f"Q{n}", "answer": "A", "A": "good", "B": "bad", "C": "ill"} for n in range(8)]
        site.run("import", "run", write_table(tmp_path / "options.csv", options))

        def choose_good(request):
            prompt = request["messages"][-1]["content"]
            return f"So: $\\boxed{{\\text{{{prompt[prompt.index(') good') - 1]}}}}}$ it is"

        with ScriptedEndpoint(choose_good) as endpoint:
            site.run("run", "run", *endpoint.options)
        typed = [{"id": n, "question": f"Half {n}?", "answer": "0.5"} for n in range(2)]
        site.run("import", "typed", write_table(tmp_path / "typed.csv", typed))
        link = site.study(name="pilot", dataset="typed", practice=False)
        site.serve()
        rater = ScriptedRater(link, over_http=True).start().post(answer="1/2")
        site.kill()
        site.run("backup", tmp_path / "backup")
        site.run("publish", "cases", "--output", tmp_path / "paper.zip")

        site.command = Installation(tmp_path).command
        changed = sum(row["correct"] != row["stored_correct"] for row in before)
        assert changed == 52
        said = site.attempt("get").stderr
        assert "cases: its replies were graded again, and 52 grades changed" in said and "run: its replies" in said
        assert site.attempt("get").stderr == ""
        after = exported(site, "cases")
        assert [row["correct"] for row in after] == [row["stored_correct"] for row in before]
        assert [(row["former"] or row)["correct"] for row in after] == [row["correct"] for row in before]
        assert [row["raw"] or row["answer"] for row in after] == [row["raw"] or row["answer"] for row in before]
        assert [(row["answer"], row["correct"]) for row in exported(site, "run")] == [("A", 1)] * 8
        assert "added 0 items and 0 answers" in site.run("import", "cases", CASES / "grading", "--model", "m")
        site.serve()
        assert rater.reload().post(answer="0,5").code
        assert [row["correct"] for row in exported(site, "typed")] == [1, 1]

    with Installation(tmp_path / "restored") as site:
        assert "52 grades changed" in site.attempt("restore", tmp_path / "backup").stderr
        assert exported(site, "cases") == after
        site.run("import", "paper", tmp_path / "paper.zip")
        assert len(exported(site, "paper")) == 64
