import re
import shutil
import sqlite3
import stat
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx
import pytest

from tests.support.datasets import puzzle_of, solve, write_puzzles, write_table
from tests.support.installation import Installation
from tests.support.raters import ScriptedRater, prolific_link

PASSWORD = "three blue grids"


def edit(path, script):
    with closing(sqlite3.connect(path)) as file:
        file.executescript(script)


def submit(client, path, **fields):
    client.get(path)
    return client.post(path, data=fields | {"csrfmiddlewaretoken": client.cookies["csrftoken"]})


def refusal(site, *arguments):
    done = site.attempt(*arguments)
    assert done.returncode == 1 and done.stderr.count("\n") == 1, done.stderr
    return done.stderr


@pytest.fixture(scope="module")
def small_backup(tmp_path_factory, migrated_home):
    folder = tmp_path_factory.mktemp("backed-up")
    origin = Installation(shutil.copytree(migrated_home, folder / "home"))
    origin.run("import", "d", write_puzzles(folder / "p"))
    origin.run("backup", "small.backup")
    return folder / "small.backup"


@pytest.fixture
def backup(small_backup, tmp_path):
    return shutil.copyfile(small_backup, tmp_path / "small.backup")


def test_a_study_carries_on_after_moving_to_the_other_database(either_site, postgres, tmp_path):
    site = either_site
    site.run("import", "d", write_puzzles(tmp_path / "p", 3, 1))
    link = site.study(name="s", dataset="d", practice=False, checks=0, platform="prolific", payment=2.5)
    researcher = httpx.Client(base_url=site.url, follow_redirects=True, timeout=60)
    researcher.get(site.serve().split()[-1])
    submit(researcher, "/account/", action="password", new_password1=PASSWORD, new_password2=PASSWORD)
    paid, halfway = (ScriptedRater(prolific_link(link, person), over_http=True).start() for person in (1, 2))
    while paid.at_work:
        solve(paid)
    puzzle = puzzle_of(solve(halfway))
    pay_list = submit(researcher, "/studies/1/pay/", purpose="approval").url
    before = site.rows("report", "d"), site.rows("export", "d")
    site.run("backup", "b")
    site.kill()
    assert stat.S_IMODE((tmp_path / "b").stat().st_mode) == 0o600 and not list(tmp_path.glob(".*"))

    site.home = site.env["EVENFIELD_HOME"] = tmp_path / "new-home"
    if not site.env.pop("DATABASE_URL", None):
        site.env["DATABASE_URL"] = postgres.new_database()
    assert site.run("restore", "b") == "Restored 1 dataset and 4 answers.\n"
    assert (site.rows("report", "d"), site.rows("export", "d")) == before
    # An import that took an earlier one's id would hide that one's rows, and on failing delete them.
    unknown = write_table(tmp_path / "a.csv", [{"item": "Absent", "test": 0, "answer": "1", "model": "m"}])
    assert "lacks 1 item" in site.attempt("import", "d", unknown).stderr
    assert site.rows("export", "d") == before[1]

    site.serve()
    researcher.cookies.clear()
    submit(researcher, "/sign-in/", username="researcher", password=PASSWORD)
    assert f"{1:024x}" in researcher.get(pay_list).text
    assert solve(halfway).status == 200 and puzzle_of(halfway) not in (puzzle, None), "the open page still works"
    assert solve(halfway).code == paid.code
    assert solve(ScriptedRater(prolific_link(link, 3), over_http=True).start()).status == 200
    assert len(site.sql("SELECT DISTINCT value FROM benchmarks_answer")) == 3, "old and new answers compare equal"
    second = submit(researcher, "/studies/1/pay/", purpose="approval").text
    assert f"{2:024x}" in second and f"{1:024x}" not in second


def test_a_backup_made_while_raters_work_is_one_moment(either_site, tmp_path):
    either_site.run("import", "d", write_puzzles(tmp_path / "p", 99, 3))
    link = either_site.study(name="s", dataset="d", practice=False, checks=0, raters_per_item=100)
    either_site.serve()
    solve(ScriptedRater(link, over_http=True).start())
    finished = threading.Event()

    def work():
        while not finished.is_set():
            rater = ScriptedRater(link, over_http=True, htmx=True).start()
            while rater.at_work:
                assert solve(rater).status == 200

    with ThreadPoolExecutor() as pool:
        raters = [pool.submit(work) for _ in range(2)]
        done = either_site.attempt("backup", "b")
        finished.set()
    assert done.returncode == 0 and not any(rater.result() for rater in raters)
    with closing(sqlite3.connect(tmp_path / "b")) as file:
        [[answers]] = file.execute("SELECT count(*) FROM benchmarks_answer")
        [[filled]] = file.execute("SELECT count(*) FROM annotation_slot WHERE filled")
        assert answers == filled > 0 and not file.execute("PRAGMA foreign_key_check").fetchall()


def test_a_backup_does_not_wait_for_a_writer(site, tmp_path):
    program = (
        "import subprocess; from django.db import transaction; from benchmarks.store.models import Dataset\n"
        "with transaction.atomic():\n"
        "    Dataset.objects.create(name='uncommitted')\n"
        f"    subprocess.run({[*site.command, 'backup', 'b']}, check=True, timeout=60)"
    )
    site.run("shell", "-c", program)
    with closing(sqlite3.connect(tmp_path / "b")) as file:
        assert not file.execute("SELECT name FROM benchmarks_dataset").fetchall()


def test_a_backup_replaces_only_another_backup(site, backup):
    assert "is not a backup" in refusal(site, "backup", site.home / "evenfield.sqlite3")
    assert "there is no folder" in refusal(site, "backup", "absent/b")
    site.run("backup", backup)
    assert "Restored 0 datasets" in site.run("restore", backup)


def test_an_older_backup_is_migrated_and_unfinished_work_is_dropped(site, backup, tmp_path):
    old = Installation(tmp_path / "old")
    old.home.mkdir()
    database = backup.replace(old.home / "evenfield.sqlite3")
    old.run("migrate", "authtoken", "zero")
    edit(
        database,
        """INSERT INTO benchmarks_pendingimport VALUES (7);
        INSERT INTO benchmarks_dataset (name, kind_name, questions, batch) VALUES ('half', 'arc', '{}', 7);
        INSERT INTO annotation_job (title, work, arguments, queue, state, step, done, total, result, link)
        VALUES ('Import', 'import_upload', '{}', 'q', 'running', '', 0, 0, '', '');""",
    )
    untouched = database.read_bytes()
    site.run("restore", database)
    assert site.sql("SELECT name FROM benchmarks_dataset") == [("d",)]
    assert site.sql("SELECT state FROM annotation_job") == [("failed",)]
    assert database.read_bytes() == untouched


def test_a_file_that_cannot_be_restored_gets_one_message(site, backup):
    whole = backup.read_bytes()
    assert "No such file" in refusal(site, "restore", "absent")
    assert "not a file that" in refusal(site, "restore", site.home / "evenfield.sqlite3")
    for damaged in (whole[: len(whole) // 2], whole[:-1], whole[:-8192] + bytes(8192)):
        backup.write_bytes(damaged)
        assert "damaged or cut short" in refusal(site, "restore", backup)
    backup.write_bytes(whole)
    edit(backup, "INSERT INTO django_migrations (app, name, applied) VALUES ('annotation', '9999_later', '')")
    assert "newer release" in refusal(site, "restore", backup)
    assert not site.sql("SELECT 1 FROM benchmarks_dataset") and not list(site.home.glob(".*"))


def test_a_restore_is_all_or_nothing_and_never_overwrites(either_site, backup, small_backup):
    site = either_site
    site.run("login", "unused")
    edit(backup, "UPDATE benchmarks_item SET dataset_id = 99")  # noticed only when the last row is in
    assert re.search("foreign key", site.attempt("restore", backup).stderr, re.IGNORECASE)
    assert not site.sql("SELECT 1 FROM benchmarks_dataset")
    assert site.sql("SELECT username FROM auth_user") == [("unused",)]
    site.run("restore", small_backup)
    assert "holds data" in refusal(site, "restore", small_backup)
    assert site.sql("SELECT count(*) FROM benchmarks_item") == [(12,)]
