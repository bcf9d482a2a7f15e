"""CPU for each stored answer: beside the peers, for each kind, and late in a long sitting."""

from tests.perf import peers, workloads
from tests.perf.crowd import Rater, cpu_per_answer
from tests.perf.measuring import ROUNDS, databases, installation, interleaved, row, scratch
from tests.support.postgres import Postgres


def ours(site, study, **options):
    return lambda: cpu_per_answer(lambda: Rater(*study), site.pids(), **options)


def measure():
    with (
        Postgres() as postgres,
        peers.otree(postgres, 8 * ROUNDS) as (otree_rater, otree),
        scratch() as folder,
        peers.potato(peers.potato_folder(folder, 2000)) as (potato_rater, potato),
    ):
        for database, cluster in databases():
            with installation(cluster) as site:
                studies = {kind: workloads.study(site, kind, 2000) for kind in workloads.KINDS}
                long = workloads.study(site, "claims", 20_000, "long", items_per_rater=2000)
                site.serve()
                measures = [ours(site, study, answers=90) for study in studies.values()]
                measures += [ours(site, long, raters=4, answers=200, before=before) for before in (10, 1000)]
                if not cluster:
                    measures.append(lambda: cpu_per_answer(otree_rater, [otree, postgres.pid], answers=25))
                    measures.append(lambda: cpu_per_answer(potato_rater, [potato], answers=25))
                figures = interleaved(measures)
            if not cluster:
                *figures, otree_ms, potato_ms = figures
            claims, *others, early, late = figures
            against = f"1/{otree_ms / claims:.1f} of oTree, 1/{potato_ms / claims:.1f} of Potato"
            row(f"CPU an answer, {database}", f"{claims:.1f} ms", against)
            ratios = (f"{kind} {ms / claims:.2f}" for kind, ms in zip(list(studies)[1:], others, strict=True))
            row(f"The same for other kinds, {database}", f"up to {max(others):.1f} ms", ", ".join(ratios))
            row(f"From a rater's 1,000th answer, {database}", f"{late:.1f} ms", f"{late / early:.2f} of from the 10th")
