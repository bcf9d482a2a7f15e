"""95% intervals that generalise to new items and new people. docs/methods.md gives the formulas."""

from collections.abc import Callable
from math import nan, sqrt
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit

Array = NDArray[Any]


class Interval(NamedTuple):
    """NaN stands for undefined, and `note` then says why."""

    value: float = nan
    se: float = nan
    low: float = nan
    high: float = nan
    p: float = nan
    note: str = ""


NO_ANSWERS = Interval(note="no answers")
ONE_CLUSTER = "no interval: all items are in one cluster"
ONE_RATER = "one rater, so the interval holds for that person only"


def dense(groups: Array) -> Array:
    """The same grouping, numbered from 0 without gaps."""
    if len(groups) and groups.max() < 20 * len(groups):
        used = np.zeros(groups.max() + 1, bool)
        used[groups] = True
        return groups if used.all() else np.cumsum(used, dtype=np.int32)[groups].astype(int) - 1
    return np.unique(groups, return_inverse=True)[1]


def clustered_variance(one_way: Callable[[Array], Any], cluster: Array, rater: Array | None) -> tuple[Any, Any]:
    """Variance and degrees of freedom. `one_way` sums the squared influence of each of the groups it is given."""

    def part(groups: Array) -> tuple[Any, int]:
        count = int(groups.max()) + 1
        return one_way(groups) * count / (count - 1), count - 1

    cluster = dense(cluster)
    by_cluster, cluster_df = part(cluster)
    if rater is None or rater.min() == rater.max():
        return by_cluster, cluster_df
    rater = dense(rater)
    by_rater, rater_df = part(rater)
    by_cell, _ = part(dense(rater * (cluster_df + 1) + cluster))
    variance = np.maximum(by_rater + by_cluster - by_cell, np.maximum(by_rater, by_cluster))
    df = variance**2 / np.maximum(by_rater**2 / rater_df + by_cluster**2 / cluster_df, 1e-300)
    return variance, np.clip(df, min(rater_df, cluster_df), max(rater_df, cluster_df))


def from_influence(
    value: float, influence: Array, cluster: Array, rater: Array | None = None
) -> tuple[Interval, float]:
    """A t interval, and its t, for an estimate whose error is the sum of `influence`."""
    if cluster.min() == cluster.max():
        return Interval(value, note=ONE_CLUSTER), nan
    variance, df = clustered_variance(lambda groups: (np.bincount(groups, influence) ** 2).sum(), cluster, rater)
    se = sqrt(variance) if variance > 1e-24 else 0.0
    t = float(stdtrit(df, 0.975))
    p = float(2 * stdtr(df, -abs(value) / se)) if se else nan
    note = ONE_RATER if rater is not None and rater.min() == rater.max() else ""
    return Interval(value, se, value - t * se, value + t * se, p, note), t


def item_weights(item: Array) -> Array:
    """Weights that sum to 1 and give every item the same say, however many answers it has."""
    item = dense(item)
    counts = np.bincount(item)
    return 1 / (counts[item] * len(counts))


def mean_and_t(values: Array, item: Array, cluster: Array, rater: Array | None) -> tuple[Interval, float]:
    """The mean over items with its t interval, and that t, from which other intervals can be made."""
    if not len(values):
        return NO_ANSWERS, nan
    weights = item_weights(item)
    item = dense(item)
    value = float(np.mean(np.bincount(item, values) / np.bincount(item)))
    return from_influence(value, weights * (values - value), cluster, rater)


def mean(values: Array, item: Array, cluster: Array, rater: Array | None = None) -> Interval:
    """The mean over items of each item's mean. `p` tests it against 0."""
    interval, _ = mean_and_t(values, item, cluster, rater)
    if interval.se == 0:
        return Interval(interval.value, note="no interval: the values do not vary")
    return interval


def proportion(scores: Array, item: Array, cluster: Array, rater: Array | None = None) -> Interval:
    """As `mean`, for scores from 0 to 1: Wilson's interval on the effective sample size."""
    interval, t = mean_and_t(scores, item, cluster, rater)
    if np.isnan(t):
        return interval
    share = interval.value
    # Without any variation nothing shows how alike the answers to one item are, so each item counts once.
    size = share * (1 - share) / interval.se**2 if interval.se else len(np.unique(item))
    low, high = wilson(share, min(size, len(scores)), t)
    return interval._replace(low=low, high=high, p=nan)


def pooled_proportion(scores: Array, item: Array, cluster: Array, rater: Array | None = None) -> Interval:
    """As `proportion`, but a mean over answers: an item has as much say as it has answers."""
    if len(scores) and scores.min() == scores.max():  # only then does the interval rest on the number of items
        return proportion(scores, item, cluster, rater)
    return proportion(scores, np.arange(len(scores)), cluster, rater)


def difference(differences: Array, item: Array, cluster: Array, rater: Array | None = None) -> Interval:
    """As `mean`, for paired differences between two scores from 0 to 1."""
    interval, t = mean_and_t(differences, item, cluster, rater)
    if np.isnan(t):
        return interval
    if interval.se == 0:
        # No item differed from the rest; Wilson's bound says how many still might.
        unseen = wilson(0, len(np.unique(item)), t)[1]
        reach = unseen * (1 + abs(interval.value))
        interval = interval._replace(low=interval.value - reach, high=interval.value + reach)
    return interval._replace(low=max(interval.low, -1), high=min(interval.high, 1))


def jackknife(statistic: Callable[[Array], Array], sums: Array, low: float = -1, high: float = 1) -> Interval:
    """For any smooth function of totals. `sums` has a row of totals for each cluster."""
    total = sums.sum(axis=0)
    count = len(sums)
    with np.errstate(divide="ignore", invalid="ignore"):
        value = float(statistic(total))
        without_one = statistic(total - sums)
    if not np.isfinite(value):
        return Interval(note="undefined: too few labels, or they do not vary")
    if count < 2 or not np.isfinite(without_one).all():
        return Interval(value, note="no interval: it rests on a single cluster")
    se = sqrt((count - 1) * without_one.var())
    if se < 1e-12:
        return Interval(value, note="no interval: the values do not vary")
    reach = stdtrit(count - 1, 0.975) * se
    p = 2 * stdtr(count - 1, -abs(value) / se)
    return Interval(value, se, max(value - reach, low), min(value + reach, high), p)


def tally(groups: Array, codes: Array, width: int, height: int = 0) -> Array:
    """How often each code occurs in each group."""
    if not height and len(groups):
        height = int(groups.max()) + 1
    return np.bincount(groups * width + codes, minlength=height * width).reshape(height, width)


def wilson(share: float, size: float, t: float) -> tuple[float, float]:
    centre = (share + t * t / (2 * size)) / (1 + t * t / size)
    half = t * sqrt(max(share * (1 - share), 0) / size + (t / size) ** 2 / 4) / (1 + t * t / size)
    low = max(centre - half, 0) if share > 0 else 0.0
    high = min(centre + half, 1) if share < 1 else 1.0
    return low, high


def holm(p_values: Array) -> Array:
    """Holm's adjustment. NaN marks a test that was not made."""
    adjusted = np.full(len(p_values), nan)
    order = np.argsort(p_values)[: np.isfinite(p_values).sum()]
    adjusted[order] = np.minimum(np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted
