"""Estimates from people's marks on a stratified sample of graded answers. docs/grading.md gives the formulas."""

from collections.abc import Sequence
from math import isnan, nan, sqrt

import numpy as np
from scipy.special import ndtr

from benchmarks.stats.intervals import NO_ANSWERS, Array, Interval, from_influence, item_weights, wilson

SPREAD_EVENLY = 0.5  # the share of a sample that does not trust the expected spreads


def allocate(size: int, populations: Sequence[int], spreads: Sequence[float]) -> list[int]:
    """How many to draw from each stratum: in part evenly, and in part as Neyman would. Each gets at least one."""
    available = np.array(populations)
    neyman = available * np.array(spreads)
    wanted = SPREAD_EVENLY / len(available) + (1 - SPREAD_EVENLY) * neyman / neyman.sum()
    counts = np.minimum(available, 1)
    for _ in range(min(size, available.sum()) - counts.sum()):
        counts[np.where(counts < available, wanted / (counts + 0.5), 0).argmax()] += 1
    return counts.tolist()


def corrected(marks: Array, chances: Array) -> tuple[Array, float]:
    """For one stratum, in which `marks` is NaN where there is none.

    Returns a score for each answer, whose mean over any part estimates that part's mean mark: the stratum's rate, plus
    a marked answer's error for all that it stands for. The spread of these scores holds the variance from drawing the
    sample, but only of the errors that were seen. The second value is what each answer must add to it for the rest.
    """
    is_marked = ~np.isnan(marks)
    marked = marks[is_marked]
    count = is_marked.sum()
    weights = 1 / chances[is_marked]
    weights *= len(marks) / weights.sum()
    rate = weights @ marked / len(marks)
    scores = np.full(len(marks), rate)
    scores[is_marked] += weights * (marked - rate)
    jeffreys = (rate * count + 0.5) / (count + 1)
    unseen = max(jeffreys * (1 - jeffreys) * (count + 1) / count - rate * (1 - rate), 0)
    return scores, unseen * (len(marks) / count - 1)


def _mean(scores: Array, item: Array, cluster: Array, rater: Array | None, unseen: float) -> tuple[Interval, float]:
    if not len(scores):
        return NO_ANSWERS, nan
    weights = item_weights(item)
    value = float(weights @ scores)
    interval, t = from_influence(value, weights * (scores - value), cluster, rater)
    return interval._replace(se=sqrt(interval.se**2 + unseen), p=nan), t


def share(scores: Array, item: Array, cluster: Array, rater: Array | None, unseen: float) -> Interval:
    """As `intervals.proportion`, for corrected scores."""
    interval, t = _mean(scores, item, cluster, rater, unseen)
    value = float(np.clip(round(interval.value, 12), 0, 1))
    if isnan(t):
        return interval._replace(value=value)
    size = value * (1 - value) / interval.se**2 if interval.se else len(np.unique(item))
    if not size:  # no marked answer differed from the rest, so the variance is all unseen
        return interval._replace(value=value, low=max(value - 3 * interval.se, 0), high=min(value + 3 * interval.se, 1))
    low, high = wilson(value, min(size, len(scores)), t)
    return interval._replace(value=value, low=low, high=high)


def gap(differences: Array, item: Array, cluster: Array, rater: Array | None, unseen: float) -> Interval:
    """As `intervals.difference`, for corrected scores."""
    interval, t = _mean(differences, item, cluster, rater, unseen)
    value = float(np.clip(interval.value, -1, 1))
    if isnan(t) or not interval.se:
        return Interval(value, note=interval.note or "no interval: the differences do not vary")
    reach = t * interval.se
    p = float(2 * ndtr(-1.959964 * abs(value) / reach))  # below .05 just where the interval leaves out 0
    return interval._replace(value=value, low=max(value - reach, -1), high=min(value + reach, 1), p=p)
