"""What a source's raters say together, and how well they agree. For every kind that is answered by labels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.analysis.data import ReportData
from benchmarks.analysis.estimates import Estimate, Metric, Table
from benchmarks.analysis.summaries import counts, estimate, summarise
from benchmarks.stats.agreement import alpha
from benchmarks.stats.intervals import Array, tally
from benchmarks.stats.scales import ordinal_alpha
from benchmarks.store.db import to_json
from benchmarks.store.models import Source
from benchmarks.store.rows import MISSING, Who

OPEN = -1  # the label of a tie that nobody has adjudicated
TIES = Metric("open_ties", "Open ties", "count")
PAIRWISE = Metric("rater_agreement", "Raters agree")


@dataclass
class Panel:
    """One source's labels for one ask. A label is its index; a reply without one has the index after the last."""

    source: Source
    labels: Sequence[str]
    replies: pd.DataFrame
    rulings: pd.Series
    on_scale: bool = False  # the labels are scores in order, and `mean_label` is their consensus

    @cached_property
    def ratings(self) -> pd.DataFrame:
        return self.replies[self.replies.label < len(self.labels)]

    def tally(self, ratings: pd.DataFrame) -> tuple[pd.DataFrame, Array]:
        codes, _ = pd.factorize(ratings["item"])
        items = ratings.drop_duplicates("item")[["item", "cluster", "group"]]
        return items.set_index(items["item"].to_numpy()), tally(codes, ratings.label.to_numpy(), len(self.labels))

    @cached_property
    def consensus(self) -> pd.DataFrame:
        """By item: `label`, and `first_share`, the share of its raters who gave the first label."""
        items, votes = self.tally(self.ratings)
        is_clear = (votes == votes.max(axis=1, keepdims=True)).sum(axis=1) == 1
        majority = pd.Series(np.where(is_clear, votes.argmax(axis=1), OPEN), items.index)
        label = items["item"].map(self.rulings).fillna(majority).astype(int)
        return items.assign(label=label, first_share=votes[:, 0] / votes.sum(axis=1))

    @cached_property
    def mean_label(self) -> pd.Series:
        """By item: the ruling, or else the mean of its ratings. A mean is never tied."""
        means = self.ratings.groupby("item").label.mean()
        return self.rulings.reindex(means.index).fillna(means)

    @cached_property
    def settled(self) -> pd.DataFrame:
        return self.consensus[self.consensus.label != OPEN]

    def pairwise(self) -> pd.DataFrame:
        """For each item with several raters, the share of their pairs that agree."""
        items, votes = self.tally(self.ratings)
        raters = votes.sum(axis=1)
        agreeing_pairs = (votes * (votes - 1)).sum(axis=1)
        all_pairs = np.maximum(raters * (raters - 1), 1)
        return items.assign(score=agreeing_pairs / all_pairs)[raters > 1]


def panels(data: ReportData, ask: str, labels: Sequence[str], answers: pd.DataFrame | None = None) -> list[Panel]:
    """People first. Sources are never pooled: they may have had other instructions, or be a consensus already."""
    answers = data.answers if answers is None else answers
    answers = answers[(answers.ask == ask) & ~answers.status.isin(MISSING)]
    if "label" not in answers:
        codes = {to_json(label): index for index, label in enumerate(labels)}
        answers = answers.assign(label=answers.value.map(codes).astype(float).fillna(len(labels)).astype(int))
    ruled = [part for _, part in data.by_source(answers, Who.ADJUDICATOR)]
    rulings = pd.concat([answers[:0], *ruled]).sort_values("id").groupby("item").label.last()
    on_scale = ask in data.dataset.kind.scales
    people = [
        Panel(source, labels, replies, _disputed(rulings, replies), on_scale)
        for source, replies in data.by_source(answers, Who.PEOPLE)
    ]
    no_rulings = rulings[:0]
    models = [
        Panel(source, labels, replies, no_rulings, on_scale) for source, replies in data.by_source(answers, Who.MODEL)
    ]
    return people + models


def _disputed(rulings: pd.Series, answers: pd.DataFrame) -> pd.Series:
    """A ruling on one group's disagreement does not overrule another group that agrees."""
    different = answers[answers["item"].isin(rulings.index)].groupby("item").label.nunique()
    return rulings[different.index[different > 1]]


def label_table(data: ReportData, ask: str, ask_panels: Sequence[Panel]) -> Table:
    rows: list[Estimate] = []
    for panel in ask_panels:
        for group, consensus in data.groups(panel.consensus):
            rows += _label_rows(panel.labels, consensus, source=panel.source.name, group=group)
    about = "Each item counts once, with its majority or adjudicated label. Open ties are left out of the shares."
    return Table("labels", "Labels", rows, about, ask)


def _label_rows(labels: Sequence[str], consensus: pd.DataFrame, **where: Any) -> Iterator[Estimate]:
    settled = consensus[consensus.label != OPEN]
    for index, label in enumerate(labels):
        has_label = settled.label == index
        yield summarise(Metric(f"share_{label}", label.capitalize()), settled.assign(score=has_label), **where)
        yield Estimate(Metric(f"n_{label}", f"n {label}", "count"), has_label.sum(), **where)
    yield Estimate(TIES, len(consensus) - len(settled), **where)


def agreement_table(ask: str, ask_panels: Sequence[Panel]) -> Table:
    rows = []
    for panel in ask_panels:
        if panel.source.who != Who.PEOPLE:
            continue
        pairs = panel.pairwise()
        if pairs.empty:
            continue
        statistic = ordinal_alpha if panel.on_scale else alpha
        name = "ordinal alpha" if panel.on_scale else "alpha"
        subsets = {Metric("alpha", f"Krippendorff's {name}", "decimal"): panel.ratings}
        if panel.ratings.confidence.notna().any():
            confident = panel.ratings[panel.ratings.confidence > 0.5]
            subsets[Metric("alpha_confident", "Among confident answers", "decimal")] = confident
        for metric, ratings in subsets.items():
            items, votes = panel.tally(ratings)
            interval = statistic(votes, items.cluster.to_numpy())
            rows.append(estimate(metric, interval, source=panel.source.name, **counts(ratings)))
        rows.append(summarise(PAIRWISE, pairs, source=panel.source.name))
    about = "On the items with two or more raters. Adjudications are left out. Intervals hold for these raters."
    return Table("agreement", "Agreement among raters", rows, about, ask)
