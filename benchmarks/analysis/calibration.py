"""Confidence against being right: P(True) after answering, and P(IK) before."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from benchmarks.analysis.accuracy import Outcomes
from benchmarks.analysis.data import ReportData
from benchmarks.analysis.estimates import Estimate, Metric, Table
from benchmarks.analysis.summaries import counts, estimate, raters_of, summarise
from benchmarks.stats import calibration
from benchmarks.stats.intervals import pooled_proportion

ABOUT = (
    "ECE is the mean distance between confidence and accuracy over ten bins of equal count. The floor is the ECE that "
    "perfect calibration would give with this many answers."
)
ForChart = Callable[[ReportData, pd.DataFrame], pd.DataFrame | None]


def calibration_table(outcomes: Outcomes, column: str, for_chart: ForChart | None = None) -> Table:
    suffix, rows = column.removeprefix("confidence"), list[Estimate]()
    for source in outcomes.sources:
        own = outcomes.answers[source.id]
        own = own[own.score.notna() & (own.attempt == 1)]
        own = own.assign(confidence=own[column])
        if source in outcomes.models:
            own = own.drop(columns="respondent")
            if suffix:  # whether a model knows is the share of its samples that are right
                own = own.assign(**own.groupby("item")[["confidence", "score"]].transform("mean")).drop_duplicates(
                    "item"
                )
        if len(own := own.dropna(subset="confidence")):
            charted = for_chart(outcomes.data, own) if for_chart else None
            rows += _scores(own, suffix, source.name)
            rows += _bins(own if charted is None else charted, suffix, source.name)
    title = "Calibration before answering, P(IK)" if suffix else "Calibration, P(True)"
    return Table(f"calibration{suffix}", title, rows, ABOUT, plot="calibration")


def _scores(own: pd.DataFrame, suffix: str, source: str) -> Iterator[Estimate]:
    confidence, score = own.confidence.to_numpy(float), own.score.to_numpy(float)
    labels = {"source": source, **counts(own)}
    yield Estimate(Metric(f"ece{suffix}", "ECE", "decimal"), calibration.ece(confidence, score), **labels)
    yield Estimate(Metric(f"ece_floor{suffix}", "Floor", "decimal"), calibration.ece_floor(confidence), **labels)
    errors = own.assign(score=(confidence - score) ** 2)
    yield summarise(Metric(f"brier{suffix}", "Brier", "decimal"), errors, pooled_proportion, source=source)
    area = calibration.auroc(confidence, score > 0.5, own.cluster.to_numpy(), raters_of(own))
    yield estimate(Metric(f"auroc{suffix}", "AUROC", "decimal"), area, **labels)
    yield Estimate(Metric(f"mean_confidence{suffix}", "Mean confidence"), confidence.mean(), **labels)


def _bins(own: pd.DataFrame, suffix: str, source: str) -> Iterator[Estimate]:
    each = own.assign(item=np.arange(len(own)))
    for number, part in each.groupby(calibration.bins(own.confidence.to_numpy(float)) + 1):
        metric = Metric(f"bin_{number}_confidence{suffix}", "Confidence")
        yield Estimate(metric, part.confidence.astype(float).mean(), source=source, printed=False)
        yield summarise(Metric(f"bin_{number}_accuracy{suffix}", "Accuracy"), part, source=source, printed=False)
