"""Many scripted raters at once, each with a connection and cookies of their own, at little cost to the machine."""

import asyncio
import random
import re
import time

import aiohttp
import numpy as np

from tests.perf.measuring import cpu_seconds


class Visitor:
    def __init__(self, url):
        self.url, self.page, self.waits = url, "", []
        self.session = aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True))

    async def send(self, method, url, **options):
        start = time.perf_counter()
        async with self.session.request(method, url, **options) as response:
            self.page, self.at = await response.text(), response.url
        self.waits.append(time.perf_counter() - start)
        response.raise_for_status()

    def find(self, pattern):
        return re.search(pattern, self.page, re.DOTALL)[1]


class Rater(Visitor):
    def __init__(self, link, form):
        super().__init__(link)
        self.form = form

    async def start(self):
        await self.send("GET", self.url)
        await self.post({"consent": "yes"})
        await self.post({})

    async def post(self, form):
        form = form | {"step": self.find('name="step" value="(.*?)"'), "seconds": "0"}
        await self.send("POST", self.url, data=form, headers={"HX-Request": "true"})

    async def answer(self):
        await self.post(self.form)


def cpu_per_answer(make, pids, raters=8, answers=50, before=3):
    """Milliseconds, once each rater has given `before` answers. They take turns: Potato fails under overlap."""

    async def work(crowd, count):
        for rater in crowd * count:
            await rater.answer()

    async def measure():
        crowd = [make() for _ in range(raters)]
        for rater in crowd:
            await rater.start()
        await work(crowd, before)
        start = cpu_seconds(*pids)
        await work(crowd, answers)
        spent = cpu_seconds(*pids) - start
        await asyncio.gather(*(rater.session.close() for rater in crowd))
        return 1000 * spent / (raters * answers)

    return asyncio.run(measure())


def paced(link, form, raters, seconds=30, meanwhile=None):
    """Raters arrive within 30 s and answer every 10 s. Returns p99 in ms while they arrive, p99 after, and errors.

    With `meanwhile`, they go on until it has returned.
    """

    async def work(rater, done):
        try:
            await asyncio.sleep(random.uniform(0, 30))
            await rater.start()
            while not done.is_set():
                await asyncio.gather(asyncio.sleep(10), rater.answer())
        finally:
            await rater.session.close()

    def p99(crowd):
        waits = [wait for rater in crowd for wait in rater.waits]
        for rater in crowd:
            rater.waits = []
        return 1000 * np.percentile(waits, 99)

    async def measure():
        crowd, done = [Rater(link, form) for _ in range(raters)], asyncio.Event()
        working = asyncio.gather(*(work(rater, done) for rater in crowd), return_exceptions=True)
        await asyncio.sleep(31)
        arriving = p99(crowd)
        await (asyncio.to_thread(meanwhile) if meanwhile else asyncio.sleep(seconds))
        done.set()
        errors = sum(map(bool, await working))
        return arriving, p99(crowd), errors

    return asyncio.run(measure())
