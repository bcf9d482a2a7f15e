"""How precise a study of a given size will be."""

from math import sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from benchmarks.stats.intervals import Array, dense, wilson


class Spread(NamedTuple):
    """The share right, and what part of the variance of a single answer is due to each cause."""

    share: float
    cluster: float = 0
    item: float = 0.2
    rater: float = 0.05
    items_a_cluster: float = 1


def spread_of(scores: Array, item: Array, cluster: Array, rater: Array) -> Spread:
    """From a pilot, by the mean product of residuals over pairs of answers that share a cause."""
    residual = (scores - scores.mean()) / max(scores.std(), 1e-9)

    def pairs(groups: Array) -> Array:
        groups = dense(groups)
        sums = np.bincount(groups, residual)
        counts = np.bincount(groups)
        return np.array([sums @ sums - residual @ residual, counts @ counts - len(scores)])

    def correlation(totals: Array) -> float:
        return float(np.clip(totals[0] / totals[1], 0, 1)) if totals[1] else 0.0

    cell = pairs(dense(rater) * len(scores) + dense(cluster))
    of_cluster = correlation(pairs(cluster) - pairs(item) - cell)
    # With one rater an item, nothing shows how much items differ.
    of_item = max(correlation(pairs(item)) - of_cluster, 0) if pairs(item)[1] else Spread(0).item
    size = len(np.unique(item)) / len(np.unique(cluster))
    return Spread(float(scores.mean()), of_cluster, of_item, correlation(pairs(rater) - cell), size)


def precision(spread: Spread, items: int, raters_per_item: int, raters: int) -> tuple[float, float]:
    """Half the width of the 95% interval, and the gap to a model that is detected four times in five.

    The gap supposes a model at 50% whose errors are unrelated to the people's, which is the hardest case.
    """
    share = min(max(spread.share, 0.02), 0.98)  # a pilot without one mistake does not promise a study without any
    clusters = max(items / spread.items_a_cluster, 2)
    noise = max(1 - spread.cluster - spread.item - spread.rater, 0) / (items * raters_per_item)
    by_cluster = spread.cluster / clusters + spread.item / items + noise
    by_rater = spread.rater / raters + noise
    variance = by_cluster + by_rater - noise
    degrees = sorted([clusters - 1, max(raters - 1, 1)])
    df = np.clip(
        variance**2 / (by_cluster**2 / (clusters - 1) + by_rater**2 / max(raters - 1, 1)), degrees[0], degrees[1]
    )
    low, high = wilson(share, 1 / variance, stdtrit(df, 0.975))
    of_gap = share * (1 - share) * variance + 0.25 * (spread.cluster / clusters + (1 - spread.cluster) / items)
    return (high - low) / 2, min(float(stdtrit(df, 0.975) + stdtrit(df, 0.8)) * sqrt(of_gap), 1)
