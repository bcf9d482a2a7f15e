import threading

import pytest

from annotation.datasets import model_runs, work
from annotation.jobs import queue
from annotation.jobs.models import Job
from benchmarks.errors import UserError
from benchmarks.store.models import Answer
from tests.support.endpoint import Response, ScriptedEndpoint, error, last


def test_the_console_lists_failures_by_cause_and_goes_on(sums, researcher):
    sums(6)
    troubles = {"Q0": 429, "Q1": 429, "Q2": error(500, "<b>Down</b>\n- again"), "Q3": error(400, "prompt is too long")}

    def script(request):
        return next((reply for name, reply in troubles.items() if name in last(request)), "4")

    with ScriptedEndpoint(script) as endpoint:
        fields = {"model": "scripted", "base_url": endpoint.url, "retries": 0}
        job = queue.start("A run", work.run_model, dataset="d", task="run", fields=fields)
        page = researcher.get(f"/jobs/{job.id}/").text
        causes = " ".join(page.split()).replace('<br> <span class="written">', "<br>")
        assert page.count("<strong>") == 3 and "Rate limit</strong><br>2 answers" in causes and ">Go on<" in page
        assert "Failure at the provider</strong><br>1 answer (q2). HTTP 500: &lt;b&gt;Down" in causes
        assert f'value="{endpoint.url}"' in researcher.get(f"/datasets/d/run/?task=run&job={job.id}").text
        troubles.clear()
        page = researcher.post(f"/jobs/{job.id}/", {"go_on": 1}, follow=True).text
    assert "3 calls" in page and "Too long for the model" in page and ">Go on<" not in page
    assert Answer.objects.filter(score=1).count() == 5


@pytest.mark.parametrize("reply", ["4", Response(503, {}, {"Retry-After-Ms": 1})], ids=["follow-up", "retry"])
def test_nothing_is_sent_once_a_run_is_stopped(sums, reply):
    sums(10)
    under_way = threading.Barrier(3)

    def script(request):
        under_way.wait(60)
        run.endpoint.stopped.wait(60)
        return reply

    def progress(step, done, total):
        if under_way.n_waiting == 2:
            under_way.wait()
            raise UserError("Stop")

    with ScriptedEndpoint(script) as endpoint, pytest.raises(UserError, match=r"^Stop$"):
        fields = {"model": "scripted", "base_url": endpoint.url, "concurrency": 2, "confidence": True}
        run = model_runs.prepare("d", "run", fields)
        run.carry_out(progress)
    assert len(endpoint.requests) == 2 and not Answer.objects.exists()


@pytest.mark.parametrize("fails", [False, True])
def test_a_job_that_is_stopped_in_its_last_step_stays_stopped(db, researcher, monkeypatch, fails):
    def download(progress):
        queue.stop(Job.objects.get().id)
        if fails:
            raise UserError("Something else")
        return ["Added it."], "/"

    monkeypatch.setattr(work, "download", download)
    job = queue.start("A download", download)
    page = researcher.get(f"/jobs/{job.id}/").text
    assert Job.objects.get().state == "failed" and "You stopped it" in page
    assert ("its work is complete" in page) == (not fails)
    assert '<span class="tag">stopped</span>' in researcher.get("/").text


def test_a_job_that_nobody_stopped_is_listed_as_failed(researcher):
    queue.start("An import", work.import_upload, upload="gone", dataset="d", options={})
    assert '<span class="tag bad">failed</span>' in researcher.get("/").text
