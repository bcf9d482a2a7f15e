"""A study of a million items that holds a million answers."""

import time

from tests.perf import console, simulated, workloads
from tests.perf.crowd import Rater, cpu_per_answer, paced
from tests.perf.measuring import databases, installation, interleaved, row, timed_command

ANSWER = {"answer": "supported"}


def open_study(site, name):
    return site.study(name=name, dataset=name, practice=False, checks=0, raters_per_item=3, items_per_rater=100)


def measure():
    for database, cluster in databases():
        with installation(cluster) as site:
            measure_on(site, database)


def measure_on(site, database):
    site.run("import", "small", workloads.bare_claims(site.home, 2000))
    loading = timed_command(site, "import", "large", workloads.bare_claims(site.home, 1_000_000))
    row(f"Import of a million items, {database}", f"{loading.seconds:.0f} s, {loading.megabytes:.0f} MB")
    start = time.perf_counter()
    small, large = open_study(site, "small"), open_study(site, "large")
    row(f"Opening a study of them, {database}", f"{time.perf_counter() - start:.0f} s")
    study_id, participant_id = simulated.fill(site, "large", 1_000_000)
    export = timed_command(site, "export", "large", "--output", site.home / "answers.csv")
    row(f"Export of a million answers, {database}", f"{export.seconds:.0f} s, {export.megabytes:.0f} MB")

    site.serve()
    few, many = interleaved(
        [
            lambda link=link: cpu_per_answer(lambda: Rater(link, ANSWER), site.pids(), answers=90)
            for link in (small, large)
        ]
    )
    row(f"CPU an answer at a million items, {database}", f"{many:.1f} ms", f"{many / few:.2f} of that at 2,000")

    client = console.sign_in(site)
    pages = console.pages(client, "large", study_id, participant_id)
    times = {name: console.seconds_for(client, path) for name, path in pages.items()}
    first = max(seconds for seconds, _ in times.values())
    slow = "; ".join(f"{name} {whole:.1f} s" for name, (_, whole) in times.items() if whole > 1)
    row(f"Console at a million answers, {database}", f"all answer within {first:.1f} s. Whole after over 1 s: {slow}")

    def research():
        more = workloads.bare_claims(site.home, 200_000)
        site.run("import", "more", more)
        client.get("/datasets/large/answers.csv").raise_for_status()
        for name in ("report", "live study", "disagreements", "item search"):
            console.seconds_for(client, pages[name])

    _, p99, errors = paced(large, ANSWER, 500, meanwhile=research)
    row(f"500 raters during an import, export and report, {database}", f"p99 {p99:.0f} ms; {errors} errors")
