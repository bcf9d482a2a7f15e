"""Frames of scores to estimates. A frame has `item`, `cluster` and `score`, and `respondent` where people are named."""

from collections.abc import Callable, Iterable, Sequence
from itertools import combinations
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from benchmarks.analysis.estimates import ALL, Estimate, Metric
from benchmarks.stats.intervals import Array, Interval, difference, holm, proportion
from benchmarks.store.models import Source
from benchmarks.store.rows import Who

T = TypeVar("T")
MOST_MODELS_IN_ALL_PAIRS = 8
Statistic = Callable[[Array, Array, Array, Array | None], Interval]
UNNAMED = "the people are not told apart in this data, so the interval clusters by item alone"


def raters_of(frame: pd.DataFrame) -> Array | None:
    if "respondent" not in frame or not frame.respondent.any():
        return None
    named = frame.respondent.to_numpy()
    return np.where(named > 0, named, named.max() + 1 + np.arange(len(named)))


def raters_if_people(source: Source, frame: pd.DataFrame) -> pd.DataFrame:
    """A model has no raters to cluster by, so its frame loses `respondent`."""
    return frame if source.who == Who.PEOPLE else frame.drop(columns="respondent")


def counts(frame: pd.DataFrame) -> dict[str, Any]:
    raters = frame.respondent[frame.respondent > 0].nunique() if "respondent" in frame else 0
    return {"items": frame["item"].nunique(), "raters": raters or None, "answers": len(frame)}


def estimate(metric: Metric, interval: Interval, **labels: Any) -> Estimate:
    return Estimate(metric, **interval._asdict() | labels)


def summarise(metric: Metric, frame: pd.DataFrame, statistic: Statistic = proportion, **labels: Any) -> Estimate:
    raters = raters_of(frame)
    interval = statistic(frame.score.to_numpy(float), frame["item"].to_numpy(), frame.cluster.to_numpy(), raters)
    if raters is None and "respondent" in frame and not interval.note:
        interval = interval._replace(note=UNNAMED)
    return estimate(metric, interval, **counts(frame), **labels)


def paired_gap(
    metric: Metric, frame: pd.DataFrame, reference: pd.DataFrame, statistic: Statistic = difference, **labels: Any
) -> Estimate:
    """`frame` minus `reference` on the items that both answered, clustered by the reference's raters."""
    paired = reference.assign(score=reference["item"].map(frame.groupby("item").score.mean()) - reference.score)
    paired = paired.dropna(subset="score")
    if paired.empty:
        return Estimate(metric, note="no items in common", items=0, **labels)
    return summarise(metric, paired, statistic, **labels)


def pairs_to_compare(best_first: Sequence[T]) -> list[tuple[T, T]]:
    """Every pair of a few models. Of many, the best against each of the others."""
    if len(best_first) <= MOST_MODELS_IN_ALL_PAIRS:
        return list(combinations(best_first, 2))
    return [(best_first[0], other) for other in best_first[1:]]


def adjust_p(rows: Iterable[Estimate]) -> list[Estimate]:
    """Holm's method, with the overall comparisons as one family of tests and those within groups as another."""
    rows = list(rows)
    for overall in (True, False):
        family = [row for row in rows if (row.group == ALL) == overall]
        for row, p in zip(family, holm(np.array([row.p for row in family])), strict=True):
            row.p = float(p)
    return rows
