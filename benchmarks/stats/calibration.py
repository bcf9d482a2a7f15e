"""How well confidence matches being right."""

import numpy as np
from scipy.special import gammaln, xlogy

from benchmarks.stats.intervals import Array, Interval, dense, from_influence

BINS = 10


def _twice_count_below(ordered: Array, values: Array) -> Array:
    """For each value, twice the number of `ordered` that lie below it, where an equal one counts half."""
    return np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")


def bins(confidence: Array) -> Array:
    """Of equal count, as nearly as keeping equal confidences together allows."""
    ordered = np.sort(confidence)
    ends = np.cumsum([len(part) for part in np.array_split(ordered, BINS)])
    middle_rank = (_twice_count_below(ordered, confidence) - 1) // 2
    return dense(np.searchsorted(ends, middle_rank, "right"))


def ece(confidence: Array, outcome: Array) -> float:
    return float(np.abs(np.bincount(bins(confidence), outcome - confidence)).sum() / len(confidence))


def ece_floor(confidence: Array) -> float:
    """The ECE to expect from perfect calibration, by de Moivre's mean deviation of a binomial in each bin."""
    groups = bins(confidence)
    n = np.bincount(groups)
    p = np.clip(np.bincount(groups, confidence) / n, 1e-12, 1 - 1e-12)
    k = np.floor(n * p) + 1
    deviation = 2 * np.exp(gammaln(n + 1) - gammaln(k) - gammaln(n - k + 1) + xlogy(k, p) + xlogy(n - k + 1, 1 - p))
    return float(deviation.sum() / len(confidence))


def auroc(confidence: Array, is_right: Array, cluster: Array, rater: Array | None = None) -> Interval:
    """The chance that a right answer was given with more confidence than a wrong one. DeLong's variance, clustered."""
    if is_right.all() or not is_right.any():
        return Interval(note="undefined: it needs both right and wrong answers")

    def share_below(others: Array) -> Array:
        return _twice_count_below(np.sort(others), confidence) / 2 / len(others)

    placement = np.where(is_right, share_below(confidence[~is_right]), 1 - share_below(confidence[is_right]))
    value = float(placement[is_right].mean())
    influence = (placement - value) / np.where(is_right, is_right.sum(), (~is_right).sum())
    interval, t = from_influence(value, influence, cluster, rater)
    if not interval.se > 0:
        return Interval(value, note=interval.note or "no interval: the values do not vary")
    # On the logit scale, because the estimate is skewed near 1.
    logit = np.log(value / (1 - value))
    reach = t * interval.se / (value * (1 - value))
    return interval._replace(low=1 / (1 + np.exp(reach - logit)), high=1 / (1 + np.exp(-reach - logit)), p=np.nan)
