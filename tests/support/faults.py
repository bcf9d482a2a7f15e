"""Raters who keep working, and send again as the page's script does, while something goes wrong."""

import itertools
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import httpx
import psutil

from tests.support.datasets import write_lines
from tests.support.raters import ScriptedRater

RATERS = 8


class Load:
    def __init__(self, site, folder):
        rows = ({"id": n, "claim": f"Claim {n}."} for n in range(5000))
        site.run("import", "d", write_lines(folder / "claims.jsonl", rows))
        self.link = site.study(name="s", dataset="d", practice=False, checks=0, items_per_rater=5000)
        self.site, self.links, self.acknowledged, self.refused = site, [self.link], [], 0
        self.stop, self.pool, self.notes = threading.Event(), ThreadPoolExecutor(RATERS), itertools.count()
        self.lose_replies = False

    def __enter__(self):
        raters = [ScriptedRater(self.link, over_http=True, htmx=True).start() for _ in range(RATERS)]
        self.done = dict.fromkeys(raters, 0)
        self.working = [self.pool.submit(self._work, rater) for rater in raters]
        self.carry_on()
        return self

    def __exit__(self, *error):
        self.stop.set()
        self.pool.shutdown()
        if not error[0]:
            for work in self.working:
                work.result()
            self._check()

    def _work(self, rater):
        links = itertools.count()
        while not self.stop.wait(0.02):
            note, claim = f"note {next(self.notes)}", rater.find('class="statement".*?>Claim (.*?)[.]')
            form = {"step": rater.find('name="step" value="(.*?)"'), "answer": "supported", "explanation": note}
            lost, deadline = self.lose_replies, time.monotonic() + 90
            while True:
                with suppress(httpx.TransportError):
                    reply = rater.client.post(
                        self.links[next(links) % len(self.links)], data=form, headers=rater.headers
                    )
                    if reply.status_code < 500 and not lost:
                        break
                lost, self.refused = False, self.refused + 1
                time.sleep(0.05)
                assert time.monotonic() < deadline
            assert reply.status_code == 200, reply.text
            rater.page = reply.text
            self.acknowledged.append((note, claim))
            self.done[rater] += 1

    def wait_until(self, condition):
        deadline = time.monotonic() + 90
        while not condition():
            for work in filter(lambda work: work.done(), self.working):
                work.result()
            assert time.monotonic() < deadline
            time.sleep(0.01)

    def carry_on(self):
        before = dict(self.done)
        self.wait_until(lambda: all(self.done[rater] > done + 1 for rater, done in before.items()))

    def feel_it(self):
        before = self.refused
        self.wait_until(lambda: self.refused > before + RATERS)

    def _check(self):
        sql = self.site.sql
        stored = sql("SELECT explanation, key FROM benchmarks_answer a JOIN benchmarks_item i ON i.id = a.item_id")
        assert sorted(stored) == sorted(self.acknowledged)
        answered = sql("SELECT item_id, respondent_id FROM benchmarks_answer")
        filled = sql(
            "SELECT item_id, respondent_id FROM annotation_slot s "
            "JOIN annotation_participant p ON p.id = s.participant_id WHERE filled"
        )
        assert sorted(answered) == sorted(set(filled))
        shown = sql("SELECT item_id, participant_id FROM annotation_assignment")
        held = sql("SELECT item_id, participant_id FROM annotation_slot WHERE participant_id IS NOT NULL")
        assert sorted(shown) == sorted(held)


@contextmanager
def no_room_on_disk(pid):
    """Every write to a file fails, for this process and those under it."""

    def limit(size):
        for process in (psutil.Process(pid), *psutil.Process(pid).children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                subprocess.run(["prlimit", f"--pid={process.pid}", f"--fsize={size}:"], user=process.uids().real)

    limit(0)
    try:
        yield
    finally:
        with suppress(psutil.NoSuchProcess):
            limit("unlimited")
