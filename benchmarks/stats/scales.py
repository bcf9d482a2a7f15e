"""Statistics for scores on a scale, where a near miss counts for more than a far one."""

from collections.abc import Callable
from math import isqrt, nan

import numpy as np

from benchmarks.stats.intervals import (
    Array,
    Interval,
    dense,
    difference,
    jackknife,
    mean_and_t,
    proportion,
    tally,
    wilson,
)

MOST_JACKKNIFE_GROUPS = 200


def mean_score(scores: Array, item: Array, cluster: Array, rater: Array | None, *, low: float, high: float) -> Interval:
    """The mean over items, with Wilson's interval for its place between the ends of the scale."""
    span = high - low
    shares = (scores - low) / span
    interval, t = mean_and_t(shares, item, cluster, rater)
    if interval.se > 0:
        # Scores vary less than zeros and ones would, so the effective size may well exceed their number.
        size = interval.value * (1 - interval.value) / interval.se**2
        lower, upper = wilson(interval.value, size, t)
        interval = interval._replace(low=lower, high=upper, p=nan)
    else:
        interval = proportion(shares, item, cluster, rater)
    return _rescaled(interval, span, low)


def score_difference(differences: Array, item: Array, cluster: Array, rater: Array | None, *, span: float) -> Interval:
    """The mean of paired differences between scores that can be at most `span` apart."""
    return _rescaled(difference(differences / span, item, cluster, rater), span, 0)


def _rescaled(interval: Interval, span: float, start: float) -> Interval:
    return interval._replace(
        value=start + span * interval.value,
        se=span * interval.se,
        low=start + span * interval.low,
        high=start + span * interval.high,
    )


def ordinal_alpha(votes: Array, cluster: Array) -> Interval:
    """Krippendorff's ordinal alpha. `votes` has a row for each item and a column for each score, in order."""
    pairable = votes.sum(axis=1) > 1
    votes = votes[pairable]
    cluster = dense(cluster[pairable])
    points = votes.shape[1]
    per_pair = 1 / (votes.sum(axis=1) - 1)
    coincidences = [
        np.bincount(cluster, per_pair * votes[:, first] * (votes[:, second] - (first == second)))
        for first in range(points)
        for second in range(points)
    ]

    def statistic(totals: Array) -> Array:
        observed = totals.reshape(*totals.shape[:-1], points, points)
        counts = observed.sum(axis=-1)
        ranks = _centred_ranks(counts)
        distance = (ranks[..., :, None] - ranks[..., None, :]) ** 2
        disagreement = (observed * distance).sum(axis=(-2, -1))
        return 1 - (counts.sum(axis=-1) - 1) * disagreement / _chance_total(counts, counts, distance)

    return jackknife(statistic, np.column_stack(coincidences))._replace(p=nan)


def weighted_kappa(cells: Array) -> Array:
    """Cohen's kappa with quadratic weights, from a flattened square matrix of counts."""
    points = isqrt(cells.shape[-1])
    table = cells.reshape(*cells.shape[:-1], points, points)
    distance = np.subtract.outer(np.arange(points), np.arange(points)) ** 2
    by_chance = _chance_total(table.sum(axis=-1), table.sum(axis=-2), distance) / cells.sum(axis=-1)
    return 1 - (table * distance).sum(axis=(-2, -1)) / by_chance


def spearman(first: Array, second: Array, cluster: Array) -> Interval:
    def statistic(table: Array) -> Array:
        rows, columns = table.sum(axis=-1), table.sum(axis=-2)
        row_ranks, column_ranks = _centred_ranks(rows), _centred_ranks(columns)
        covariance = np.einsum("...ij,...i,...j->...", table, row_ranks, column_ranks)
        return covariance / np.sqrt((rows * row_ranks**2).sum(axis=-1) * (columns * column_ranks**2).sum(axis=-1))

    return _of_cross_table(statistic, first, second, cluster)


def kendall(first: Array, second: Array, cluster: Array) -> Interval:
    """Tau-b, which allows for ties."""

    def statistic(table: Array) -> Array:
        lead = _below_less_above(_below_less_above(table, -1), -2)  # concordant partners less discordant ones
        pairs = table.sum(axis=(-2, -1)) ** 2
        untied_in_first = pairs - (table.sum(axis=-1) ** 2).sum(axis=-1)
        untied_in_second = pairs - (table.sum(axis=-2) ** 2).sum(axis=-1)
        return (table * lead).sum(axis=(-2, -1)) / np.sqrt(untied_in_first * untied_in_second)

    return _of_cross_table(statistic, first, second, cluster)


def _of_cross_table(statistic: Callable[[Array], Array], first: Array, second: Array, cluster: Array) -> Interval:
    """A statistic of how often each two values occur together. Mean scores take few values, so the table is small."""
    rows, row = np.unique(first, return_inverse=True)
    columns, column = np.unique(second, return_inverse=True)
    groups = dense(cluster) % MOST_JACKKNIFE_GROUPS
    sums = tally(groups, row * len(columns) + column, len(rows) * len(columns)).astype(float)

    def of_totals(totals: Array) -> Array:
        return statistic(totals.reshape(*totals.shape[:-1], len(rows), len(columns)))

    return jackknife(of_totals, sums)._replace(p=nan)


def _below_less_above(counts: Array, axis: int) -> Array:
    return 2 * counts.cumsum(axis=axis) - counts - counts.sum(axis=axis, keepdims=True)


def _centred_ranks(counts: Array) -> Array:
    """The mid-rank of each value, less the mean rank, from how often each value occurs."""
    return _below_less_above(counts, -1) / 2


def _chance_total(first: Array, second: Array, distance: Array) -> Array:
    """The distance summed over every way to pair one of `first` with one of `second`."""
    return (first[..., :, None] * second[..., None, :] * distance).sum(axis=(-2, -1))
