import os
import signal
import subprocess

import httpx
import psutil
import pytest
from django.core.files import locks

from tests.support.datasets import write_puzzles
from tests.support.installation import Installation, wait_for

THREADS_THAT_END = """
import gc, threading
import annotation.wsgi
from benchmarks.store.db import query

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


@pytest.mark.parametrize(
    ("send", "ending", "code"),
    [(os.killpg, signal.SIGINT, 130), (os.kill, signal.SIGTERM, -15), (os.kill, signal.SIGKILL, -9)],
    ids=["Ctrl+C", "SIGTERM", "SIGKILL"],
)
def test_a_server_that_is_stopped_while_it_prepares_leaves_nothing_running(tmp_path, send, ending, code):
    with Installation(tmp_path) as site, (tmp_path / "evenfield.sqlite3.migrate.lock").open("ab") as lock:
        locks.lock(lock, locks.LOCK_EX)  # so that it waits for its turn to create the database
        command = [*site.command, "serve", "--port", str(site.port)]
        server = subprocess.Popen(command, env=site.env, stderr=subprocess.PIPE, text=True, start_new_session=True)
        site.servers.append(server)
        children = psutil.Process(server.pid).children
        wait_for(lambda: any(file.path == lock.name for child in children() for file in child.open_files()))
        send(server.pid, ending)
        said = server.communicate(timeout=60)[1]  # returns once no process holds its output open
    assert (server.returncode, said) == (code, "")


def test_the_listener_stays_small(site):
    site.serve()
    listener = psutil.Process(site.servers[0].pid)
    web_process_bytes = max(child.memory_info().rss for child in listener.children())
    assert listener.memory_info().rss < web_process_bytes / 2, "it has loaded Django"


def test_a_server_for_other_computers_accepts_any_name_for_itself(site):
    del site.env["EVENFIELD_URL"]
    site.serve(options=["--host", "localhost"])
    assert httpx.get(f"http://localhost:{site.port}/sign-in/", headers={"Host": "lab.test"}).status_code == 200
