import numpy as np
from scipy.special import stdtrit

from benchmarks.stats.intervals import Array, Interval, dense, from_influence, wilson

FEWEST_CLUSTERS = 10


def prediction_powered(people: Array, judge: Array, cluster: Array) -> tuple[Interval, float]:
    """The share that people would give all items, and how many more of their labels it is worth.

    `people` is NaN where they gave no label. Those that they labelled must be a random part.
    """
    rated = ~np.isnan(people)
    truth = people[rated]
    guess = judge[rated]
    rest = judge[~rated]
    clusters = len(np.unique(cluster[rated]))
    if clusters < FEWEST_CLUSTERS or np.ptp(truth) == 0:
        return Interval(note=f"needs varied labels by people in {FEWEST_CLUSTERS} clusters or more"), np.nan
    covariance = np.cov(truth, guess)[0, 1]
    weight = np.clip(covariance / ((1 + len(truth) / len(rest)) * max(judge.var(ddof=1), 1e-12)), 0, 1)
    value = float(np.clip(truth.mean() + weight * (rest.mean() - guess.mean()), 0, 1))

    residual = truth - weight * guess
    influence = np.empty(len(people))
    # The factor makes up for the mean and the weight having been fitted on these few clusters.
    influence[rated] = (residual - residual.mean()) / len(truth) * np.sqrt(clusters / (clusters - 2))
    influence[~rated] = weight * (rest - rest.mean()) / len(rest)
    se = float(np.sqrt((np.bincount(dense(cluster), influence) ** 2).sum()))
    alone, _ = from_influence(truth.mean(), (truth - truth.mean()) / len(truth), cluster[rated])
    size = min(value * (1 - value) / max(se**2, 1e-24), len(people)) or len(truth)
    saved = len(truth) * (alone.se**2 / se**2 - 1) if se else np.nan
    return Interval(value, se, *wilson(value, size, stdtrit(clusters - 1, 0.975))), max(saved, 0)


def could_be_random(rated: Array, judge: Array, cluster: Array) -> bool:
    """False if the judge's labels differ between the rated items and the rest by far more than chance would give."""
    contrast = np.where(rated, 1 / rated.sum(), -1 / (~rated).sum())
    influence = contrast * (judge - judge.mean())
    gap, _ = from_influence(float(influence.sum()), influence, cluster)
    return not gap.p < 0.001
