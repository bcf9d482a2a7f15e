"""How close a judge's scores on a scale come to people's."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd

from benchmarks.analysis.consensus import Panel
from benchmarks.analysis.estimates import Estimate, Metric
from benchmarks.analysis.summaries import counts, estimate, summarise
from benchmarks.stats import scales
from benchmarks.stats.intervals import dense, jackknife, tally

CORRELATIONS = {
    Metric("spearman", "Spearman's rho", "decimal"): scales.spearman,
    Metric("kendall", "Kendall's tau", "decimal"): scales.kendall,
}
OFFSET = Metric("score_offset", "Judge's score minus people's", "decimal")
DISTANCE = Metric("score_distance", "Mean distance from people's", "decimal")
KAPPA = Metric("kappa", "Weighted kappa with single ratings", "decimal")


def closeness(people: Panel, judge: Panel, pair: dict[str, Any]) -> Iterator[Estimate]:
    """On the items to which both gave a score."""
    both = people.consensus.assign(people=people.mean_label, judge=judge.mean_label).dropna(subset="judge")
    if both.empty:
        yield from (Estimate(metric, note="the judge gave no readable score", **pair) for metric in CORRELATIONS)
        return
    for metric, correlation in CORRELATIONS.items():
        interval = correlation(both.people.to_numpy(), both.judge.to_numpy(), both.cluster.to_numpy())
        yield estimate(metric, interval, **counts(both), **pair)
    span = len(people.labels) - 1
    offsets = both.judge - both.people
    yield summarise(OFFSET, both.assign(score=offsets), partial(scales.score_difference, span=span), **pair)
    yield summarise(DISTANCE, both.assign(score=offsets.abs()), partial(scales.mean_score, low=0, high=span), **pair)

    points = len(people.labels)
    paired = paired_ratings(people, judge)
    cells = tally(dense(paired.cluster.to_numpy()), (paired.label * points + paired.said).to_numpy(), points**2)
    kappa = jackknife(scales.weighted_kappa, cells)._replace(p=float("nan"))
    yield estimate(KAPPA, kappa, **counts(paired), **pair)


def paired_ratings(people: Panel, judge: Panel) -> pd.DataFrame:
    """Each of the people's ratings, with each score that the judge gave its item as `said`."""
    said = judge.ratings[["item", "label"]].rename(columns={"label": "said"})
    return people.ratings.merge(said, on="item")
