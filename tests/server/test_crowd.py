import time
from concurrent.futures import ThreadPoolExecutor

import psutil

from tests.support.datasets import solve, write_puzzles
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


def test_no_process_outlives_a_killed_server(site):
    site.serve()
    children = psutil.Process(site.servers[0].pid).children(recursive=True)
    site.servers[0].kill()
    deadline = time.monotonic() + 30
    while any(child.is_running() and child.status() != "zombie" for child in children):
        assert time.monotonic() < deadline
        time.sleep(0.05)
