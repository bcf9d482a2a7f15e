import re
import signal
import subprocess
import threading
import time

import httpx
import pytest

from tests.support.datasets import write_table
from tests.support.endpoint import ScriptedEndpoint, last


def until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    raise AssertionError("It did not happen within a minute")


@pytest.fixture
def stalling(either_site, tmp_path):
    """An endpoint that answers ten calls, and holds the rest until `go` is set."""
    rows = [{"id": n, "question": f"Q{n}", "answer": "x"} for n in range(30)]
    either_site.run("import", "d", write_table(tmp_path / "q.csv", rows))
    go, free = threading.Event(), threading.Semaphore(10)
    with ScriptedEndpoint(lambda request: (free.acquire(False) or go.wait()) and "x") as endpoint:
        endpoint.go = go
        yield endpoint
        go.set()


def stored(site):
    return site.sql(
        "SELECT count(*) FROM benchmarks_answer WHERE batch NOT IN (SELECT id FROM benchmarks_pendingimport)"
    )[0][0]


def test_a_killed_run_resumes_without_repeating_what_was_finished(either_site, stalling):
    site, arguments = either_site, ["run", "d", *stalling.options, "--concurrency", "4"]
    with subprocess.Popen([*site.command, *arguments], env=site.env, stderr=subprocess.DEVNULL) as process:
        until(lambda: stored(site) == 10 and stalling.busy == 4)
        process.kill()
    assert stalling.busiest == 4
    stalling.go.set()
    assert "20 answers to get" in site.run(*arguments, "--dry-run")
    assert "20 calls" in site.run(*arguments)
    assert len(site.rows("export", "d")) == 30 == len(set(map(last, stalling.requests))) == len(stalling.requests) - 4


def test_ctrl_c_ends_a_run_without_waiting_for_slow_replies(either_site, stalling):
    site, arguments = either_site, ["run", "d", *stalling.options, "--concurrency", "4"]
    with subprocess.Popen([*site.command, *arguments], env=site.env, stderr=subprocess.PIPE, text=True) as process:
        try:
            until(lambda: stored(site) == 10 and stalling.busy == 4)
            process.send_signal(signal.SIGINT)
            said = process.communicate(timeout=60)[1]  # the four replies are never sent
        finally:
            process.kill()
    assert process.returncode == 130 and said.endswith("Start the same run again to go on.\n")
    assert (stored(site), len(stalling.requests)) == (10, 14)


def test_a_run_from_the_console_outlives_a_restart_and_can_be_stopped(either_site, stalling):
    site = either_site
    console = httpx.Client(base_url=site.url, follow_redirects=True, timeout=60)
    console.get(site.serve().split()[-1])
    console.get("/datasets/d/run/")
    form = {
        "model": "scripted",
        "base_url": stalling.url,
        "concurrency": 2,
        "csrfmiddlewaretoken": console.cookies["csrftoken"],
    }
    forecast = re.search('name="start" value="(.*?)"', console.post("/datasets/d/run/", data=form).text)[1]
    job = console.post("/datasets/d/run/", data=form | {"start": forecast}).url
    until(lambda: "(100 tokens): 10 of 30" in console.get(job).text and stalling.busy == 2)
    site.kill()
    site.serve()
    until(lambda: stalling.busy == 4)
    assert "You stopped it" in console.post(job, data=form).text
    stalling.go.set()
    until(lambda: stored(site) == 12)
    assert len(stalling.requests) == 14
    again = console.post(job, data=form | {"go_on": 1}).url
    until(lambda: "18 calls" in console.get(again).text)
    assert site.sql("SELECT state FROM annotation_job ORDER BY id") == [("failed",), ("done",)]


def test_a_dry_run_counts_the_calls_and_changes_nothing(either_site, tmp_path):
    site = either_site
    responses = [{"prompt": "P", "model": model, "response": f"{model} is red. It is tall."} for model in "ab"]
    site.run("import", "d", write_table(tmp_path / "r.csv", responses))
    tables = ("dataset", "item", "source", "answer", "pendingimport")
    before = [site.sql(f"SELECT * FROM benchmarks_{table}") for table in tables]
    with ScriptedEndpoint(lambda request: "Claims: NONE") as endpoint:
        extract = ["extract", "d", *endpoint.options, "--method", "one-prompt"]
        assert "4 answers to get" in site.run(*extract, "--dry-run")
        assert "2 answers to get" in site.run("run", "d", *endpoint.options, "--dry-run")
        assert [site.sql(f"SELECT * FROM benchmarks_{table}") for table in tables] == before
        assert not endpoint.requests and not list(site.home.glob(".rehearsal*"))
        site.run(*extract)
        assert len(endpoint.requests) == 4
