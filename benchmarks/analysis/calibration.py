"""Confidence against being right: P(True) after answering, and P(IK) before."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from benchmarks.analysis.accuracy import Outcomes
from benchmarks.analysis.data import ReportData
from benchmarks.analysis.estimates import Estimate, Metric, Table
from benchmarks.analysis.summaries import counts, estimate, raters_if_people, raters_of, summarise
from benchmarks.stats import calibration
from benchmarks.stats.intervals import pooled_proportion

ABOUT = (
    "ECE is the mean distance between confidence and accuracy over ten bins of equal count. The floor is the ECE that "
    "perfect calibration would give with this many answers."
)
ForChart = Callable[[ReportData, pd.DataFrame], pd.DataFrame]  # from answers to the rows that the chart bins


def calibration_table(outcomes: Outcomes, column: str, for_chart: ForChart | None = None) -> Table:
    suffix = column.removeprefix("confidence")
    rows: list[Estimate] = []
    for source in outcomes.sources:
        answers = raters_if_people(source, outcomes.first_attempts(source))
        answers = answers.assign(confidence=answers[column])
        if suffix and source in outcomes.models:
            # Whether a model knows is the share of its samples that are right.
            means = answers.groupby("item")[["confidence", "score"]].transform("mean")
            answers = answers.assign(confidence=means.confidence, score=means.score).drop_duplicates("item")
        answers = answers.dropna(subset="confidence")
        if answers.empty:
            continue
        charted = for_chart(outcomes.data, answers) if for_chart else answers
        rows += _scores(answers, suffix, source.name)
        rows += _bins(charted, suffix, source.name)
    title = "Calibration before answering, P(IK)" if suffix else "Calibration, P(True)"
    return Table(f"calibration{suffix}", title, rows, ABOUT, plot="calibration")


def _scores(answers: pd.DataFrame, suffix: str, source: str) -> Iterator[Estimate]:
    confidence = answers.confidence.to_numpy(float)
    score = answers.score.to_numpy(float)
    labels = {"source": source, **counts(answers)}
    yield Estimate(Metric(f"ece{suffix}", "ECE", "decimal"), calibration.ece(confidence, score), **labels)
    yield Estimate(Metric(f"ece_floor{suffix}", "Floor", "decimal"), calibration.ece_floor(confidence), **labels)
    errors = answers.assign(score=(confidence - score) ** 2)
    yield summarise(Metric(f"brier{suffix}", "Brier", "decimal"), errors, pooled_proportion, source=source)
    area = calibration.auroc(confidence, score > 0.5, answers.cluster.to_numpy(), raters_of(answers))
    yield estimate(Metric(f"auroc{suffix}", "AUROC", "decimal"), area, **labels)
    yield Estimate(Metric(f"mean_confidence{suffix}", "Mean confidence"), confidence.mean(), **labels)


def _bins(answers: pd.DataFrame, suffix: str, source: str) -> Iterator[Estimate]:
    each = answers.assign(item=np.arange(len(answers)))
    for number, part in each.groupby(calibration.bins(answers.confidence.to_numpy(float)) + 1):
        metric = Metric(f"bin_{number}_confidence{suffix}", "Confidence")
        yield Estimate(metric, part.confidence.astype(float).mean(), source=source, printed=False)
        yield summarise(Metric(f"bin_{number}_accuracy{suffix}", "Accuracy"), part, source=source, printed=False)
