"""A million votes on 100 models, beside arena-rank."""

import time

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.stats.bradley_terry import Fit, Votes
from tests.perf.measuring import installation, peer, row, timed, timed_command

ARENA_RANK = """
import sys, time
import pandas as pd
from arena_rank.models.bradley_terry import BradleyTerry
from arena_rank.utils.data_utils import PairDataset

votes = pd.read_csv(sys.argv[1])
for _ in range(int(sys.argv[2])):
    start = time.perf_counter()
    dataset = PairDataset.from_pandas(votes)
    float(BradleyTerry(len(dataset.competitors)).compute_ratings_and_cis(dataset)["rating_upper"][0])
    print(time.perf_counter() - start)
"""


def million_votes():
    random, count = np.random.default_rng(7), 1_000_000
    first = random.integers(0, 100, count)
    second = (first + random.integers(1, 100, count)) % 100
    skill, names = random.normal(0, 0.7, 100), np.array([f"model-{number}" for number in range(100)])
    winner = np.where(random.random(count) < expit(skill[first] - skill[second]), "model_a", "model_b")
    columns = {"prompt": random.integers(0, 1000, count), "model_a": names[first], "model_b": names[second]}
    return pd.DataFrame(
        columns
        | {"winner": np.where(random.random(count) < 0.2, "tie", winner), "rater": random.integers(0, 5000, count)}
    )


def fit_seconds(votes):
    """From the same data frame that arena-rank starts from."""
    start = time.perf_counter()
    first, names = pd.factorize(votes.model_a)
    outcome = pd.Index(["model_b", "tie", "model_a"]).get_indexer(votes.winner) / 2
    Fit(Votes(first, names.get_indexer(votes.model_b), outcome, len(names))).ratings(
        votes.prompt.to_numpy(), votes.rater.to_numpy()
    )
    return time.perf_counter() - start


def measure():
    votes = million_votes()
    with installation() as site:
        votes.to_csv(path := site.home / "votes.csv", index=False)
        arena_rank = [peer("arena") / "python", "-c", ARENA_RANK, path]
        cold, warm = timed([*arena_rank, 1]), min(map(float, timed([*arena_rank, 3]).output.split()[-2:]))
        ours = min(fit_seconds(votes) for _ in range(3))
        row(
            "Fit of a million votes, with intervals",
            f"{ours:.2f} s",
            f"{warm / ours:.1f} times as fast as arena-rank, warm",
        )
        loading = timed_command(site, "import", "votes", path)
        row("Import of a million votes", f"{loading.seconds:.0f} s, {loading.megabytes:.0f} MB")
        report = timed_command(site, "report", "votes")
        against = f"{report.seconds / cold.seconds:.2f} of arena-rank's cold run"
        row("`report` on them", f"{report.seconds:.1f} s, {report.megabytes:.0f} MB", against)
