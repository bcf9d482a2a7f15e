import socket

import httpx
import pytest

from tests.support.datasets import read_table, write_puzzles, write_table


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ('name = "p"', "needs a `name` and a `dataset`"),
        ('name = "p"\ndataset = "x"', "There are: d"),
        ('name = "p"\ndataset = "d"\nrater_per_item = 2', "Did you mean `raters_per_item`"),
        ('name = "p"\ndataset = "d"\nraters_per_item = 0', "`raters_per_item`: Expected `int` >= 1"),
        ('name = "p"\ndataset = "d"\nchecks = 50', "only 6 different check items"),
        ("name = p", r"s.toml: not valid TOML.*line 1"),
    ],
)
def test_a_bad_study_file_is_refused_and_leaves_nothing(db, tmp_path, toml, message):
    from annotation.studies.lifecycle import create_from_file
    from annotation.studies.models import Study
    from benchmarks.errors import UserError
    from benchmarks.store.models import Source
    from tests.support.datasets import load

    load("d", write_puzzles(tmp_path / "p"))
    (tmp_path / "s.toml").write_text(toml)
    with pytest.raises(UserError, match=message):
        create_from_file(tmp_path / "s.toml")
    assert not Study.objects.exists() and not Source.objects.exists()


def test_a_mistake_gives_one_message_and_no_traceback(site, tmp_path):
    site.run("import", "d", write_puzzles(tmp_path / "p"))
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for arguments in (
            ["report", "nothing"],
            ["import", "d", "missing.csv"],
            ["study", "create", "missing.toml"],
            ["export", "d", "--output", "no/folder.csv"],
            ["report", "d", "--format", "png", "--output", "empty.png"],
            ["get", "nothing"],
            ["serve", "--port", taken.getsockname()[1]],
        ):
            done = site.attempt(*arguments)
            assert (done.returncode, done.stderr.count("\n"), done.stderr[:11]) == (1, 1, "evenfield: "), done.stderr
    assert not list(tmp_path.glob("*empty*"))


def test_the_sign_in_link_works_once_and_the_secret_is_private(site):
    link = site.serve().split()[-1]
    assert httpx.get(site.url).status_code == 302
    assert "Sign out" in httpx.Client(follow_redirects=True).get(link).text
    assert "has been used" in httpx.Client(follow_redirects=True).get(link).text
    assert (site.home / "secret_key").stat().st_mode & 0o077 == 0
    assert site.sql("SELECT substr(password, 1, 1) FROM auth_user") == [("!",)]


def test_the_migrations_match_the_models(site):
    assert "No changes" in site.run("makemigrations", "--check", "--dry-run")


def test_a_new_audit_sheet_never_replaces_a_marked_one(site, tmp_path):
    questions = write_table(tmp_path / "q.csv", [{"id": 1, "question": "Who?", "answer": "Ada"}])
    site.run("import", "d", questions, write_table(tmp_path / "a.csv", [{"item": 1, "model": "m", "answer": "Bo"}]))
    (tmp_path / "sheet.csv").write_text("marks")
    assert "is now sheet-earlier-1.csv" in site.run("audit", "d", "--output", "sheet.csv")
    assert (tmp_path / "sheet-earlier-1.csv").read_text() == "marks"
    assert [row["reply"] for row in read_table(tmp_path / "sheet.csv")] == ["Bo"]
