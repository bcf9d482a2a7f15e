"""The report on claims."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from benchmarks.analysis.consensus import TIES, Panel, agreement_table, label_table, panels
from benchmarks.analysis.data import ReportData
from benchmarks.analysis.estimates import Estimate, Metric, Table
from benchmarks.analysis.judges import judge_tables
from benchmarks.analysis.summaries import summarise
from benchmarks.kinds.claims.asks import ASKS
from benchmarks.kinds.claims.extractors import extractor_tables
from benchmarks.kinds.claims.facts import Facts
from benchmarks.stats.intervals import mean


def tables(data: ReportData) -> Iterator[Table]:
    facts = Facts(data, {ask: panels(data, ask, list(ASKS[ask].labels)) for ask in ASKS})
    yield from extractor_tables(facts)
    yield model_table(facts, "supported")
    yield model_table(facts, "relevant")
    yield claim_count_table(facts)
    for ask, ask_panels in facts.panels.items():
        yield label_table(data, ask, ask_panels)
        yield agreement_table(ask, ask_panels)
        yield from judge_tables(data, ask, ask_panels)


def model_table(facts: Facts, ask: str) -> Table:
    rows: list[Estimate] = []
    if len(facts.responses):
        for panel in facts.panels[ask]:
            rows += _model_rows(facts, panel, Metric(f"response_{ask}", f"Share {ask}"))
    about = "The mean over responses of the share of their labelled claims. A response without one has no share."
    return Table("models", "Responding models", rows, about, ask, ("source", "versus"))


def _model_rows(facts: Facts, panel: Panel, metric: Metric) -> Iterator[Estimate]:
    labelled = facts.claims.assign(label=facts.claims.key.map(facts.labels(panel))).dropna(subset="label")
    for model, claims in facts.responses.merge(labelled, on="parent").groupby("model", sort=False):
        for group, part in facts.data.groups(claims):
            where: dict[str, Any] = {"source": model, "versus": panel.source.name, "group": group}
            settled = part[part.label >= 0]
            yield summarise(metric, settled.assign(item=settled.cluster, score=settled.label == 0), **where)
            yield Estimate(TIES, len(part) - len(settled), **where)


def claim_count_table(facts: Facts) -> Table:
    table = Table("comprehensiveness", "Claims per response", [], down=("source", "versus"))
    if facts.claims.empty:
        return table
    metric = Metric("claims_per_response", "Claims a response", "tenths")
    for extractor, sizes in _claim_counts(facts).items():
        counted = facts.responses.assign(score=facts.responses.parent.map(sizes)).dropna(subset="score")
        for model, responses in counted.groupby("model", sort=False):
            each = responses.assign(item=range(len(responses)), cluster=range(len(responses)))
            row = summarise(metric, each, mean, source=model, versus=extractor)
            row.p = float("nan")
            row.low = max(row.low, 0)
            table.rows.append(row)
    return table


def _claim_counts(facts: Facts) -> dict[str, pd.Series]:
    """By extractor, the number of claims in each response that it worked on."""
    if facts.outputs.empty:
        # Claims that no named extractor wrote are counted as they were imported.
        return {"": facts.claims.groupby("parent").size().reindex(facts.responses.parent.unique(), fill_value=0)}
    counts = {}
    for extractor, outputs in facts.outputs.groupby("extractor", sort=False):
        claims = facts.extracted[facts.extracted.extractor == extractor]
        counts[str(extractor)] = claims.groupby("parent").size().reindex(outputs.parent.unique(), fill_value=0)
    return counts
