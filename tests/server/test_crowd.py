import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil

from tests.support.datasets import puzzle_of, solve, write_puzzles
from tests.support.raters import ScriptedRater

PER_ITEM = "SELECT count(*), count(DISTINCT respondent_id) FROM benchmarks_answer GROUP BY item_id"


def test_32_raters_at_once_give_every_item_exactly_its_raters(either_site, tmp_path):
    either_site.run("import", "d", write_puzzles(tmp_path / "p", 40, 3))
    link = either_site.study(name="s", dataset="d", practice=False, checks=0, raters_per_item=5)
    either_site.serve()

    def work(number):
        while (rater := ScriptedRater(link, over_http=True, htmx=number % 2).start()).at_work:
            while rater.at_work:
                assert solve(rater).status == 200
            assert rater.code
        assert rater.status == 200

    with ThreadPoolExecutor(32) as pool:
        list(pool.map(work, range(32)))
    assert either_site.sql(PER_ITEM) == [(5, 5)] * 120
    twice = "SELECT 1 FROM annotation_assignment GROUP BY participant_id, family HAVING count(*) > 1"
    assert not either_site.sql(twice)


def test_sigkill_loses_no_acknowledged_answer(either_site, tmp_path):
    either_site.run("import", "d", write_puzzles(tmp_path / "p", 99, 3))
    link = either_site.study(name="s", dataset="d", practice=False, checks=0, items_per_rater=99)
    either_site.serve()
    raters = [ScriptedRater(link, over_http=True, htmx=True).start() for _ in range(8)]
    acknowledged, enough = [], threading.Event()

    def work(rater):
        while rater.at_work:
            answer = f"{id(rater)} {puzzle_of(rater)}"
            try:
                rater.post(answer=f"{puzzle_of(rater)}|{puzzle_of(rater)}", explanation=answer)
            except httpx.TransportError:
                return
            acknowledged.append(answer)
            if len(acknowledged) > 100:
                enough.set()

    with ThreadPoolExecutor(8) as pool:
        pool.map(work, raters)
        assert enough.wait(60)
        either_site.kill()
    stored = [text for (text,) in either_site.sql("SELECT explanation FROM benchmarks_answer")]
    assert set(acknowledged) <= set(stored) and len(stored) == len(set(stored))
    either_site.serve()
    assert all(solve(rater.reload()).status == 200 for rater in raters)


def test_no_process_outlives_a_killed_server(site):
    site.serve()
    children = psutil.Process(site.servers[0].pid).children(recursive=True)
    site.servers[0].kill()
    deadline = time.monotonic() + 30
    while any(child.is_running() and child.status() != "zombie" for child in children):
        assert time.monotonic() < deadline
        time.sleep(0.05)
