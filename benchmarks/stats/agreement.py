"""Agreement between labels. The statistics take totals in their last axis, so that `jackknife` can vary them."""

from math import isqrt
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr

from benchmarks.stats.intervals import Array, Interval, dense, jackknife, tally

FEWEST_ITEMS_OF_A_TESTED_RATER = 30


def alpha(votes: Array, cluster: Array) -> Interval:
    """Krippendorff's nominal alpha. `votes` has a row for each item and a column for each label."""
    pairable = votes.sum(axis=1) > 1
    votes = votes[pairable]
    cluster = dense(cluster[pairable])
    raters = votes.sum(axis=1)
    disagreement = (raters**2 - (votes**2).sum(axis=1)) / (raters - 1)
    sums = np.column_stack([np.bincount(cluster, column) for column in (disagreement, *votes.T)])

    def statistic(totals: Array) -> Array:
        labels = totals[..., 1:]
        count = labels.sum(axis=-1)
        return 1 - (count - 1) * totals[..., 0] / (count**2 - (labels**2).sum(axis=-1))

    return jackknife(statistic, sums)._replace(p=np.nan)


def _confusion(cells: Array) -> tuple[Array, Array, Array]:
    """Hits, true totals and given totals by label, from a flattened matrix with a row for each true label."""
    side = isqrt(cells.shape[-1])
    matrix = cells.reshape(*cells.shape[:-1], side, side)
    return np.diagonal(matrix, axis1=-2, axis2=-1), matrix.sum(axis=-1), matrix.sum(axis=-2)


def accuracy(cells: Array) -> Array:
    return _confusion(cells)[0].sum(axis=-1) / cells.sum(axis=-1)


def kappa(cells: Array) -> Array:
    _, true, given = _confusion(cells)
    chance = (true * given).sum(axis=-1) / cells.sum(axis=-1) ** 2
    return (accuracy(cells) - chance) / (1 - chance)


def macro_f1(cells: Array, labels: int | None = None) -> Array:
    """Over those of the first `labels` labels that either side used."""
    hits, true, given = (part[..., :labels] for part in _confusion(cells))
    return (2 * hits / np.maximum(true + given, 1)).sum(axis=-1) / (true + given > 0).sum(axis=-1)


class AlternativeAnnotator(NamedTuple):
    tested: int
    beaten: int
    advantage: float  # how often the judge does at least as well as a rater


def alternative_annotator(
    item: Array, rater: Array, label: Array, judged: Array, allowance: float, on_scale: bool = False
) -> AlternativeAnnotator:
    """Calderon, Reichart and Dror (2025). One entry for each rating; `judged` is the judge's label of its item."""
    item = dense(item)
    has_others = np.bincount(item)[item] > 1
    item = item[has_others]
    rater = dense(rater[has_others])
    label = label[has_others]
    judged = judged[has_others]
    lead = _lead_on_scale(item, label, judged) if on_scale else _lead_in_matches(item, label, judged)
    tested = np.bincount(rater) >= FEWEST_ITEMS_OF_A_TESTED_RATER
    if not tested.any():
        return AlternativeAnnotator(0, 0, np.nan)
    count = np.bincount(rater)[tested]
    total = np.bincount(rater, lead)[tested]
    squares = np.bincount(rater, lead**2)[tested]
    held = np.bincount(rater, lead <= 0)[tested]  # the ratings against which the judge did at least as well
    se = np.sqrt((squares - total**2 / count) / (count - 1) / count)
    p_values = np.sort(stdtr(count - 1, (total / count - allowance) / np.maximum(se, 1e-12)))
    ranks = np.arange(1, len(count) + 1)
    passing = ranks[p_values <= 0.05 * ranks / len(ranks) / (1 / ranks).sum()]  # Benjamini and Yekutieli
    return AlternativeAnnotator(len(count), int(passing.max(initial=0)), float((held / count).mean()))


def _lead_in_matches(item: Array, label: Array, judged: Array) -> Array:
    """1 where a rating matches more of its item's other ratings than the judge's label does, and -1 where fewer."""
    votes = tally(item, label, int(max(label.max(initial=0), judged.max(initial=0))) + 1)
    for_rater = votes[item, label] - 1
    for_judge = votes[item, judged] - (judged == label)
    return np.sign(for_rater - for_judge)


def _lead_on_scale(item: Array, score: Array, judged: Array) -> Array:
    """Whoever is nearer to the others' mean has the smaller squared error. A judge without a score (NaN) loses."""
    others = (np.bincount(item, score)[item] - score) / (np.bincount(item)[item] - 1)
    margin = np.abs(judged - others) - np.abs(score - others)
    return np.where(np.isnan(judged), 1, np.sign(margin.round(9)))
