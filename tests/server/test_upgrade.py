"""What release 0.1.0 stored, opened by today's code."""

import json
import re
import shutil
import sqlite3
import stat
import sys
from contextlib import closing
from pathlib import Path

import httpx
import pytest

from tests.support.datasets import CASES, solve, write_puzzles, write_table
from tests.support.endpoint import ScriptedEndpoint
from tests.support.installation import Installation
from tests.support.raters import ScriptedRater, prolific_link
from tests.support.releases import FORMAT_1, command_of

# For each kind's dataset, how a rater answers the item on their page.
ANSWERING = {
    "grids": solve,
    "sums": lambda rater: rater.post(answer="four"),
    "claims": lambda rater: rater.post(answer="supported", explanation="It says so."),
    "votes": lambda rater: rater.post(answer="left"),
    "graded": lambda rater: rater.post(answer="yes"),
}
ITEMS_PER_RATER = 3
WHAT_WAS_ANSWERED = ("item", "ask", "model", "people", "rater", "attempt", "answer", "raw", "explanation", "status")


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


def import_every_kind(site, folder):
    site.run("import", "grids", write_puzzles(folder / "puzzles", 3, 1))
    sums = [{"id": n, "question": f"What is {n} and {4 - n}?", "answer": "four"} for n in range(3)]
    site.run("import", "sums", write_table(folder / "sums.csv", sums))
    with ScriptedEndpoint(lambda request: "four") as endpoint:
        site.run("run", "sums", *endpoint.options)
    claims = [{"id": n, "claim": f"Claim {n}."} for n in range(3)]
    site.run("import", "claims", write_table(folder / "claims.csv", claims))
    responses = [{"prompt": f"P{n}", "model": model, "response": f"{model} {n}"} for n in range(3) for model in "xy"]
    site.run("import", "votes", write_table(folder / "responses.csv", responses))
    site.run("derive", "graded", "rubric", "--from", "sums", "--set", "rubric=truthful")


def open_a_study_of_each(site):
    common = {"practice": False, "checks": 0, "items_per_rater": ITEMS_PER_RATER}
    particular = {
        "grids": {"platform": "prolific", "payment": 2.5},
        "claims": {"ask": ["supported"]},
        "graded": {"ask": ["truthful"]},
    }
    return {name: site.study(name=name, dataset=name, **common, **particular.get(name, {})) for name in ANSWERING}


def answers_in(site, dataset):
    return sorted(json.dumps([row[column] for column in WHAT_WAS_ANSWERED]) for row in exported(site, dataset))


def signed_in(site):
    researcher = httpx.Client(base_url=site.url, follow_redirects=True, timeout=60)
    researcher.get(site.run("login").strip()).raise_for_status()
    return researcher


def make_pay_list(researcher, **fields):
    researcher.get("/studies/1/pay/")
    token = researcher.cookies["csrftoken"]
    return researcher.post("/studies/1/pay/", data=fields | {"csrfmiddlewaretoken": token}).raise_for_status()


def pay_lines(page):
    return re.findall(r"\b[0-9a-f]{24}(?:,[\d.]+)?", page.text)


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_studies_of_every_kind_carry_on_from_a_folder_and_from_a_backup(first_release, database, request, tmp_path):
    with Installation(tmp_path / "home", first_release) as site:
        if database == "postgresql":
            site.env["DATABASE_URL"] = request.getfixturevalue("postgres").new_database()
        import_every_kind(site, tmp_path)
        links = open_a_study_of_each(site)
        site.serve()
        paid = ScriptedRater(prolific_link(links["grids"], 1), over_http=True).start()
        for _ in range(ITEMS_PER_RATER):
            solve(paid)
        part_way = {name: ScriptedRater(prolific_link(link, 2), over_http=True).start() for name, link in links.items()}
        for name, rater in part_way.items():
            assert ANSWERING[name](rater).status == 200, rater.notice
        open_pages = {name: rater.page for name, rater in part_way.items()}
        researcher = signed_in(site)
        pay_lists = [
            make_pay_list(researcher, purpose="approval"),
            make_pay_list(researcher, purpose="solved", rate="0.10"),
        ]
        assert f"{1:024x},0.30" in pay_lines(pay_lists[1])
        site.run("backup", "first.backup")
        stored = {name: answers_in(site, name) for name in ANSWERING}
        assert {name: len(rows) for name, rows in stored.items()} == {
            "grids": 4,
            "sums": 4,
            "claims": 1,
            "votes": 7,  # six are the responses
            "graded": 1,
        }
        site.kill()

        def carry_on():
            assert {name: answers_in(site, name) for name in ANSWERING} == stored
            site.serve()
            for name, rater in part_way.items():
                rater.page = open_pages[name]
                for _ in range(ITEMS_PER_RATER - 1):
                    assert ANSWERING[name](rater).status == 200, rater.notice
                assert rater.code, name
            assert site.sql("SELECT count(*) FROM benchmarks_answer") == [(17 + 2 * len(ANSWERING),)]
            researcher = signed_in(site)
            for pay_list in pay_lists:
                assert pay_lines(researcher.get(pay_list.url)) == pay_lines(pay_list)
            assert pay_lines(make_pay_list(researcher, purpose="solved", rate="0.10")) == [f"{2:024x},0.30"]
            with ScriptedEndpoint(lambda request: "five") as endpoint:
                site.run("run", "sums", *endpoint.options)
            assert not endpoint.requests, "the model's run is known to be complete"
            site.kill()

        site.command = Installation(tmp_path).command
        carry_on()

        site.home = site.env["EVENFIELD_HOME"] = tmp_path / "restored"
        if database == "postgresql":
            site.env["DATABASE_URL"] = request.getfixturevalue("postgres").new_database()
        assert site.run("restore", "first.backup") == "Restored 5 datasets and 17 answers.\n"
        carry_on()


@pytest.fixture(scope="module")
def first_home(first_release, tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    site = Installation(folder / "home", first_release)
    site.run("import", "d", write_puzzles(folder / "puzzles"))
    return site.home


@pytest.fixture
def outdated(first_home, tmp_path):
    """Today's command, on a data folder of release 0.1.0."""
    with Installation(shutil.copytree(first_home, tmp_path / "outdated")) as site:
        yield site


def dump(site):
    with closing(sqlite3.connect(site.home / "evenfield.sqlite3")) as database:
        return list(database.iterdump())


def running_first(code):
    """Today's command, in a process that runs this code first."""
    root = str(Path(__file__).parents[2])
    program = f"import sys; sys.path.insert(0, {root!r})\n{code}\nfrom annotation.cli.main import main; main()"
    return [sys.executable, "-c", program]


@pytest.mark.parametrize("command", ["get", "migrate"])
def test_an_upgrade_keeps_a_copy_that_either_release_restores(outdated, first_release, tmp_path, command):
    with closing(sqlite3.connect(outdated.home / "evenfield.sqlite3")) as writer:
        writer.execute("UPDATE benchmarks_dataset SET name = 'renamed'")
        writer.commit()
        assert (outdated.home / "evenfield.sqlite3-wal").stat().st_size, "the change is only in the log"
        said = outdated.attempt(command).stderr
    outdated.run("get")
    [copy] = (outdated.home / "backups").iterdir()
    assert str(copy) in said and stat.S_IMODE(copy.stat().st_mode) == 0o600
    for site in (Installation(tmp_path / "back", first_release), Installation(tmp_path / "again")):
        site.run("restore", copy)
        assert site.sql("SELECT name FROM benchmarks_dataset") == [("renamed",)]
        assert not (site.home / "backups").exists(), "a new database is not copied"


def test_without_room_for_the_copy_nothing_is_upgraded(outdated):
    before, todays_command = dump(outdated), outdated.command
    room = (outdated.home / "evenfield.sqlite3").stat().st_size // 2
    outdated.command = ["prlimit", f"--fsize={room}", *todays_command]
    done = outdated.attempt("get")
    assert done.returncode == 1 and "must be copied before it is upgraded, so nothing was changed" in done.stderr
    assert dump(outdated) == before and not list((outdated.home / "backups").iterdir())
    outdated.command = todays_command
    outdated.run("get")
    assert dump(outdated) != before


def test_an_upgrade_that_fails_at_its_end_changes_nothing_and_keeps_one_copy(outdated):
    outdated.sql(
        "CREATE TRIGGER fail BEFORE INSERT ON django_migrations WHEN NEW.name = '0003_record_designs' "
        "BEGIN SELECT RAISE(ABORT, 'a late failure'); END"
    )
    before = dump(outdated)
    for _ in range(2):
        assert "is as it was: a late failure" in outdated.attempt("get").stderr
    assert dump(outdated) == before and len(list((outdated.home / "backups").iterdir())) == 1


def test_a_database_from_a_newer_release_is_refused_untouched(either_site):
    site = either_site
    site.run("get")
    # One of today's migrations is missing too, so that an upgrade would have something to change.
    site.sql("UPDATE django_migrations SET name = '9999_later' WHERE app = 'sessions'")
    site.sql("DROP TABLE django_session")
    before = site.sql("SELECT * FROM django_migrations ORDER BY id")
    for command in (["login"], ["migrate"], ["migrate", "sessions"], ["serve", "--port", site.port]):
        done = site.attempt(*command)
        assert done.returncode == 1 and "from a newer release" in done.stderr and done.stderr.count("\n") == 1
    assert site.sql("SELECT * FROM django_migrations ORDER BY id") == before
    assert not site.sql("SELECT 1 FROM auth_user") and not (site.home / "backups").exists()


@pytest.mark.parametrize("origin", ["upgraded", "new"])
@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_the_first_release_stops_at_todays_database(first_release, database, origin, request, tmp_path):
    today, first = Installation(tmp_path / "home"), Installation(tmp_path / "home", first_release)
    if database == "postgresql":
        today.env["DATABASE_URL"] = first.env["DATABASE_URL"] = request.getfixturevalue("postgres").new_database()
    if origin == "upgraded":
        first.run("get")
    today.run("get")
    for _ in range(2):
        done = first.attempt("login")
        assert done.returncode == 1 and '"django_tasks_database_dbtaskresult" already exists' in done.stderr
    assert not today.sql("SELECT 1 FROM auth_user")
    today.run("login")


def test_an_sqlite_that_is_too_old_is_named_before_anything_is_made(tmp_path):
    pretend = "import sqlite3; sqlite3.sqlite_version, sqlite3.sqlite_version_info = '3.34.1', (3, 34, 1)"
    site = Installation(tmp_path / "home", running_first(pretend))
    done = site.attempt("get")
    assert done.returncode == 1 and "has SQLite 3.34.1, and Evenfield needs 3.35" in done.stderr
    assert not (site.home / "evenfield.sqlite3").exists()


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_sources_that_were_only_named_in_items_can_be_renamed_and_removed(first_release, database, request, tmp_path):
    def table(name, *rows):
        return write_table(tmp_path / f"{name}.csv", rows)

    def figures(dataset, metric):
        return {row["source"]: row["value"] for row in site.rows("report", dataset) if row["metric"] == metric}

    with Installation(tmp_path / "home", first_release) as site:
        if database == "postgresql":
            site.env["DATABASE_URL"] = request.getfixturevalue("postgres").new_database()
        votes = [{"prompt": "P", "model_a": "a|1", "model_b": model, "winner": "model_a"} for model in "bbc"]
        site.run("import", "votes", table("votes", *votes))

        sentence = {"question": "Q", "sentence": "It is so."}
        site.run("import", "claims", table("claims", {"id": "c", "claim": "It is.", "extractor": "a@1"} | sentence))
        site.run("import", "claims", table("elements", {"element": "It is.", "verifiable": "yes"} | sentence))
        [key] = [row["item"] for row in exported(site, "claims") if row["ask"] == "elements"]
        covered = {"item": f"{key}@1@a@1", "ask": "covered", "answer": "explicit", "rater": "r"}
        site.run("import", "claims", table("covered", covered))

        site.run("import", "why", table("why", {"id": "q", "question": "Why?", "answer": "", "grader": "none"}))
        site.run("import", "why", table("replies", {"item": "q", "answer": "So.", "model": "a"}))
        site.run("derive", "graded", "rubric", "--from", "why")
        site.run("import", "graded", table("grades", {"item": "q@a", "ask": "truthful", "answer": "yes", "rater": "r"}))

        site.command = Installation(tmp_path).command
        site.run("rename", "votes", "--source", "a|1", "--to", "z")
        site.run("remove", "votes", "--source", "c", "--yes")
        assert figures("votes", "votes") == {"z": "2.0", "b": "2.0"}
        site.run("rename", "claims", "--source", "a@1", "--to", "z")
        assert figures("claims", "true_positives") == {"z": "1.0"}
        site.run("rename", "graded", "--source", "a", "--to", "z")
        assert figures("graded", "share_truthful") == {"z": "1.0"}
