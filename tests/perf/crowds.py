"""Raters who arrive within 30 s and answer every 10 s, and the memory of a server that waits for them."""

from tests.perf import workloads
from tests.perf.crowd import paced
from tests.perf.measuring import databases, family, installation, row


def measure():
    for database, cluster in databases():
        with installation(cluster) as site:
            study = workloads.study(site, "claims", 20_000)
            site.serve()
            memory = [process.memory_full_info() for process in family(site.servers[0].pid)]
            resident, shared_once = (sum(getattr(m, part) for m in memory) / 2**20 for part in ("rss", "pss"))
            row(f"Idle server, {database}", f"{resident:.0f} MB; {shared_once:.0f} MB counting shared pages once")
            for raters in (500, 1000, 2000):
                arriving, answering, errors = paced(*study, raters)
                figures = f"p99 {arriving:.0f} ms arriving, {answering:.0f} ms answering; {errors} errors"
                row(f"{raters:,} raters, {database}", figures)
