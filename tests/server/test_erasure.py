"""Erasing, on a real server, what release 0.1.0 stored."""

import httpx
import pytest

from tests.support.datasets import write_table
from tests.support.endpoint import ScriptedEndpoint, last
from tests.support.installation import Installation
from tests.support.raters import ScriptedRater, prolific_link
from tests.support.releases import FORMAT_1, command_of

PERSON, WORDS = 0xABCDEF123456, "quokka marmalade"
TRACES = (f"{PERSON:024x}".encode(), WORDS.encode())


def files_with_traces(folder):
    files = [path for path in folder.rglob("*") if path.is_file() and "backups" not in path.relative_to(folder).parts]
    return [path.name for path in files if any(trace in path.read_bytes() for trace in TRACES)]


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_no_file_holds_them_and_a_restored_backup_still_turns_them_away(database, request, tmp_path):
    first_release = command_of(FORMAT_1, tmp_path) or pytest.skip("this checkout lacks its history")
    with Installation(tmp_path / "home", first_release) as site:
        if database == "postgresql":
            site.env["DATABASE_URL"] = request.getfixturevalue("postgres").new_database()
        site.run("import", "d", write_table(tmp_path / "q.csv", [{"id": 1, "question": "City?", "answer": "Oslo"}]))
        link = prolific_link(site.study(name="pilot", dataset="d", practice=False, platform="prolific"), PERSON)
        site.serve()
        assert ScriptedRater(link, over_http=True).start().post(answer=WORDS).code
        site.kill()
        site.run("derive", "graded", "rubric", "--from", "d")
        with ScriptedEndpoint(lambda request: f"{last(request)}\n\nAnswer: no") as endpoint:
            site.run("run", "graded", *endpoint.options)
        assert files_with_traces(site.home) or database == "postgresql"

        site.command = Installation(tmp_path).command
        with httpx.Client(base_url=site.url, follow_redirects=True, timeout=60) as client:
            client.get(site.serve().split()[-1])
            assert f"{PERSON:024x}" in client.get("/participants/1/").text
            form = {"action": "erase", "sure": "on", "csrfmiddlewaretoken": client.cookies["csrftoken"]}
            assert "participant is erased" in client.post("/participants/1/", data=form).text
        assert ScriptedRater(link, over_http=True).status == 400
        assert files_with_traces(site.home) == []
        (tmp_path / "later").mkdir()
        site.run("backup", tmp_path / "later/backup")  # every table, from either database
        assert files_with_traces(tmp_path / "later") == []

    with Installation(tmp_path / "restored") as restored:
        restored.run("restore", tmp_path / "later/backup")
        restored.serve()
        assert "has been erased" in ScriptedRater(link.replace(site.url, restored.url), over_http=True).page
