import time

import httpx
import psutil

from tests.support.datasets import write_table


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def start_import(site, tmp_path):
    path = write_table(tmp_path / "c.csv", [{"id": n, "claim": f"C{n}"} for n in range(60_000)])
    client = httpx.Client(base_url=site.url, follow_redirects=True)
    client.get(site.serve().split()[-1])
    client.get("/upload/")
    headers = {"X-CSRFToken": client.cookies["csrftoken"]}
    client.post(
        "/api/imports/", data={"dataset": "d"}, files={"files": ("c.csv", path.read_bytes())}, headers=headers
    ).raise_for_status()
    wait_for(lambda: site.sql("SELECT 1 FROM benchmarks_item LIMIT 1"))


def test_an_import_outlives_a_killed_server(either_site, tmp_path):
    start_import(site := either_site, tmp_path)
    site.kill()
    assert site.sql("SELECT state FROM annotation_job") == [("running",)]
    assert "no dataset named" in site.attempt("report", "d").stderr
    site.serve()
    wait_for(lambda: site.sql("SELECT state FROM annotation_job") == [("done",)])
    assert site.sql("SELECT count(*) FROM benchmarks_item") == [(60_000,)]


def test_a_job_whose_worker_is_killed_says_so(site, tmp_path):
    start_import(site, tmp_path)
    [worker] = [
        child for child in psutil.Process(site.servers[0].pid).children(True) if child.ppid() != site.servers[0].pid
    ]
    worker.kill()
    wait_for(lambda: site.sql("SELECT state FROM annotation_job") == [("failed",)])
    assert "memory" in site.sql("SELECT result FROM annotation_job")[0][0]
