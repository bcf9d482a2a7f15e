import os
import signal

import httpx

from tests.support.datasets import write_puzzles

THREADS_THAT_END = """
import gc, threading
import annotation.site.wsgi
from benchmarks.db import query

gc.disable()
opened = []
def use():
    from django.db import connections
    query("SELECT 1")
    opened.append(connections["default"].connection)
(thread := threading.Thread(target=use)).start()
thread.join()
print(opened[0].closed)
"""


def test_a_thread_that_ends_closes_its_postgresql_connection(site, postgres):
    site.env["DATABASE_URL"] = postgres.new_database()
    site.run("get")
    assert site.run("shell", "--no-imports", "-c", THREADS_THAT_END).split() == ["True"]


def test_ctrl_c_after_a_report_ends_every_process_quietly(site, tmp_path, capfd):
    site.run("import", "d", write_puzzles(tmp_path / "p"))
    with httpx.Client(base_url=site.url, follow_redirects=True, timeout=60) as client:
        client.get(site.serve().split()[-1])
        client.get("/api/datasets/d/report/").raise_for_status()
        os.killpg(site.servers[0].pid, signal.SIGINT)
        site.servers[0].communicate(timeout=60)  # returns once no process holds its output open
    assert (site.servers[0].returncode, capfd.readouterr().err) == (0, "")
