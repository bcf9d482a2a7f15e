"""Each correction of a large dataset, and how long it holds up a rater of another study."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

from tests.perf.measuring import databases, installation, row, timed_command
from tests.support.datasets import write_lines
from tests.support.raters import ScriptedRater

QUESTIONS, MODELS, VOTES = 100_000, 5, 300_000


def questions(site, name, count, wrong_keys=0):
    rows = [{"id": n, "question": f"What is {n}?", "answer": n + (n < wrong_keys)} for n in range(count)]
    return write_lines(site.home / f"{name}.jsonl", rows)


def replies(site):
    rows = [{"item": n, "model": f"m{m}", "answer": n} for m in range(MODELS) for n in range(QUESTIONS)]
    return write_lines(site.home / "replies.jsonl", rows)


def votes(site):
    chance = random.Random(0)
    pairs = list(combinations([f"m{m}" for m in range(10)], 2))
    rows = []
    for n in range(VOTES):
        first, second = chance.choice(pairs)
        rows.append(
            {"prompt": f"P{n // 10}", "model_a": first, "model_b": second, "winner": "model_a", "rater": n % 500}
        )
    return write_lines(site.home / "votes.jsonl", rows)


def steps(site):
    """Each is a name and a command. The imports are the yardstick."""
    site.run("import", "d", questions(site, "wrong", QUESTIONS, wrong_keys=10_000))
    yield "`import` of 500,000 replies", ["import", "d", replies(site)]
    yield "`--update` of 10,000 keys", ["import", "d", questions(site, "right", QUESTIONS), "--update"]
    yield "`undo` of that", ["undo", "d", "--yes"]
    yield "`remove --item`", ["remove", "d", "--item", "7", "--yes"]
    yield "`remove --source`, 100,000 replies", ["remove", "d", "--source", "m0", "--yes"]
    yield "`undo` of the other 400,000", ["undo", "d", "2", "--yes"]
    site.study(name="large", dataset="d", raters_per_item=5, practice=False)
    yield "`remove` of the dataset, with 500,000 slots", ["remove", "d", "--yes"]
    yield "`import` of 300,000 votes", ["import", "v", votes(site)]
    yield "`rename` of one of their ten models", ["rename", "v", "--source", "m0", "--to", "z"]
    yield "`remove` of one", ["remove", "v", "--source", "m1", "--yes"]


def slowest_step(rater, is_over):
    slowest = 0
    while not is_over():
        start = time.perf_counter()
        assert rater.post(answer="1").status == 200
        slowest = max(slowest, time.perf_counter() - start)
        time.sleep(0.02)
    return slowest


def measure():
    for database, cluster in databases():
        with installation(cluster) as site, ThreadPoolExecutor(1) as pool:
            site.run("import", "other", questions(site, "other", 30_000))
            link = site.study(name="other", dataset="other", practice=False, raters_per_item=1, items_per_rater=30_000)
            site.serve()
            rater = ScriptedRater(link, over_http=True, htmx=True).start()
            for name, command in steps(site):
                running = pool.submit(timed_command, site, *command)
                waited = slowest_step(rater, running.done)
                run = running.result()
                if command[0] == "import" and "--update" not in command:
                    yardstick = run.seconds
                against = f"{run.seconds / yardstick:.2f} of the import; a rater's slowest step {waited * 1000:.0f} ms"
                row(f"{name}, {database}", f"{run.seconds:.1f} s, {run.megabytes:.0f} MB", against)
