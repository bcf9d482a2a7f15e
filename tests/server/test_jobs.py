import os
import signal

import httpx
import psutil
import pytest
from django.core.files import locks

from tests.support.datasets import write_table
from tests.support.installation import wait_for


def queue_import(site, tmp_path):
    path = write_table(tmp_path / "c.csv", [{"id": n, "claim": f"C{n}"} for n in range(60_000)])
    client = httpx.Client(base_url=site.url, follow_redirects=True)
    client.get(site.serve().split()[-1])
    client.get("/upload/")
    headers = {"X-CSRFToken": client.cookies["csrftoken"]}
    client.post(
        "/api/imports/", data={"dataset": "d"}, files={"files": ("c.csv", path.read_bytes())}, headers=headers
    ).raise_for_status()


def start_import(site, tmp_path):
    queue_import(site, tmp_path)
    wait_for(lambda: site.sql("SELECT 1 FROM benchmarks_item LIMIT 1"))


def test_an_import_outlives_a_killed_server(either_site, tmp_path):
    start_import(site := either_site, tmp_path)
    site.kill()
    assert site.sql("SELECT state FROM annotation_job") == [("running",)]
    assert "no dataset named" in site.attempt("report", "d").stderr
    site.serve()
    wait_for(lambda: site.sql("SELECT state FROM annotation_job") == [("done",)])
    assert site.sql("SELECT count(*) FROM benchmarks_item") == [(60_000,)]


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM])
def test_a_job_whose_worker_is_killed_says_so(site, tmp_path, ending):
    start_import(site, tmp_path)
    [worker] = [
        child for child in psutil.Process(site.servers[0].pid).children(True) if child.ppid() != site.servers[0].pid
    ]
    worker.send_signal(ending)
    wait_for(lambda: site.sql("SELECT state FROM annotation_job") == [("failed",)])
    assert "memory" in site.sql("SELECT result FROM annotation_job")[0][0]


@pytest.mark.parametrize(
    ("send", "ending"),
    [(os.killpg, signal.SIGINT), (os.killpg, signal.SIGTERM), (os.kill, signal.SIGTERM), (os.kill, signal.SIGKILL)],
    ids=["Ctrl+C", "SIGTERM to all", "SIGTERM to the listener", "SIGKILL to the listener"],
)
def test_stopping_the_server_ends_its_worker_and_leaves_the_job_to_resume(site, tmp_path, send, ending):
    with (site.home / "evenfield.sqlite3.import.lock").open("ab") as lock:
        locks.lock(lock, locks.LOCK_EX)  # so that the import cannot finish
        queue_import(site, tmp_path)
        wait_for(lambda: site.sql("SELECT state FROM annotation_job") == [("running",)])
        send(site.servers[0].pid, ending)
        site.servers[0].communicate(timeout=60)  # returns once no process holds its output open
    assert site.sql("SELECT state FROM annotation_job") == [("running",)]


def test_more_waiting_jobs_than_workers_are_all_done_after_a_start(site):
    queue_five = (
        "from annotation.jobs.queue import QUEUE, Job\n"
        "for queue in [QUEUE] * 5 + ['another server']:\n"
        "    arguments = {'upload': 'gone', 'dataset': 'd', 'options': {}}\n"
        "    Job.objects.create(work='import_upload', arguments=arguments, queue=queue)"
    )
    site.run("shell", "-c", queue_five)
    site.serve()
    wait_for(lambda: site.sql("SELECT count(*) FROM annotation_job WHERE result LIKE '%expired%'") == [(5,)])
    assert site.sql("SELECT state FROM annotation_job WHERE queue = 'another server'") == [("waiting",)]
