"""Accuracy as people would grade it, from their marks on a sample."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.analysis.data import ReportData
from benchmarks.analysis.estimates import Estimate, Metric, Table
from benchmarks.analysis.summaries import adjust_p, counts, estimate, pairs_to_compare, raters_if_people, raters_of
from benchmarks.errors import counted
from benchmarks.kinds.qa import audits
from benchmarks.kinds.qa.audit_sample import SETTLED, population
from benchmarks.stats import auditing
from benchmarks.stats.intervals import Array, item_weights
from benchmarks.store.models import Source
from benchmarks.store.rows import Who

ACCURACY = Metric("audited_accuracy", "Accuracy")
GAP = Metric("audited_gap", "Gap", "points")
ABOUT = (
    "People marked a random sample of each source's replies, blind to source and grade, and their marks are weighted "
    "up to all its replies. The 95% intervals allow for that sample, the questions and the raters."
)
LATE_SHARE_WORTH_A_NOTE = 0.05
ABOUT_GAPS = "in percentage points, on the questions that both answered. p is adjusted by Holm's method."


@dataclass
class Audited:
    source: Source
    answers: pd.DataFrame  # with `mark`, and with `score` corrected by the marks
    why_not: str = ""  # why it has no estimate

    def unseen_variance(self, items: pd.Series) -> float:
        """Of the mean over these items."""
        part = self.answers[self.answers["item"].isin(items)]
        return float(item_weights(part["item"].to_numpy()) ** 2 @ part.unseen.to_numpy())

    def scores(self) -> pd.DataFrame:
        return raters_if_people(self.source, self.answers)


def audit_tables(data: ReportData) -> Iterator[Table]:
    marks = data.answers[(data.answers.ask == audits.ASK) & data.answers.value.notna()]
    marks = marks[marks.source.isin([source.id for source in data.sources if source.who == Who.PEOPLE])]
    if marks.empty:
        return
    share_right = (marks.value == '"yes"').groupby(data.items.key[marks["item"]].to_numpy()).mean()
    majority = (np.sign(share_right - 0.5) + 1) / 2  # 1 for right, 0 for wrong, and a half for a tie
    answers = population(data)
    answers["mark"] = answers.audit.astype(object).map(majority).astype(float)
    for ask, asked in answers.groupby("ask", observed=True):
        if asked.mark.notna().any():
            parts = data.by_source(asked, Who.PEOPLE) + data.by_source(asked, Who.MODEL)
            yield from _tables([corrected(source, part) for source, part in parts], str(ask))


def corrected(source: Source, answers: pd.DataFrame) -> Audited:
    answers = answers.assign(unseen=0.0)
    for stratum, part in answers[answers.stratum != SETTLED].groupby("stratum"):
        if part.mark.isna().all():
            which = "have no grade" if stratum == "ungraded" else f"were graded {stratum}"
            return Audited(source, answers, f"none of the replies that {which} has been marked yet")
        scores, unseen = auditing.corrected(part.mark.to_numpy(), part.chance.to_numpy())
        answers.loc[part.index, "score"] = scores
        answers.loc[part.index, "unseen"] = unseen
    if (answers.stratum == SETTLED).all() and (answers.value.isna() & (answers.score > 0)).any():
        return Audited(source, answers, "only its verdicts are stored, so there are no replies to mark")
    return Audited(source, answers.dropna(subset="score"))


def _tables(sources: list[Audited], ask: str) -> Iterator[Table]:
    rows: list[Estimate] = []
    for audited in sources:
        rows += _accuracy_rows(audited)
    yield Table("audited_accuracy", "Audited accuracy", rows, ABOUT, ask, plot="dots")
    ready = [audited for audited in sources if not audited.why_not]
    people = [audited for audited in ready if audited.source.who == Who.PEOPLE]
    models = [audited for audited in ready if audited.source.who == Who.MODEL]
    models.sort(key=lambda model: -model.answers.groupby("item").score.mean().mean())
    down = ("source", "versus")
    gaps = adjust_p(_gap(model, group) for group, model in product(people, models))
    yield Table("audited_gap", "Audited gap to people", gaps, f"Model minus people {ABOUT_GAPS}", ask, down)
    gaps = adjust_p(_gap(first, second) for first, second in pairs_to_compare(models))
    yield Table("audited_model_gap", "Audited gaps between models", gaps, f"First minus second {ABOUT_GAPS}", ask, down)


def accuracy(audited: Audited) -> Estimate:
    name = audited.source.name
    answers = audited.scores()
    if audited.why_not:
        return Estimate(ACCURACY, note=audited.why_not, source=name)
    interval = auditing.share(*_arrays(answers), audited.unseen_variance(answers["item"]))
    row = estimate(ACCURACY, interval, source=name, **counts(answers))
    # Each drawn answer stands for so many of those that there were then.
    later = round((answers.stratum != SETTLED).sum() - (1 / answers.chance).sum())
    if later > LATE_SHARE_WORTH_A_NOTE * len(answers):
        row.note = f"{counted(later, 'answer')} came after the sample was drawn, and are taken to be like the rest"
    return row


def _accuracy_rows(audited: Audited) -> Iterator[Estimate]:
    name = audited.source.name
    marked = audited.answers.dropna(subset="mark")
    yield accuracy(audited)
    yield Estimate(Metric("n_audited", "Marked", "count"), len(marked), source=name)
    missed = (marked.stratum == "wrong") & (marked.mark == 1)
    yield Estimate(Metric("n_audit_missed", "Right, but graded wrong", "count"), missed.sum(), source=name)
    passed = (marked.stratum == "right") & (marked.mark == 0)
    yield Estimate(Metric("n_audit_passed", "Wrong, but graded right", "count"), passed.sum(), source=name)


def _gap(first: Audited, second: Audited) -> Estimate:
    labels: dict[str, Any] = {"source": first.source.name, "versus": second.source.name}
    paired = second.scores()
    paired = paired.assign(score=paired["item"].map(first.answers.groupby("item").score.mean()) - paired.score)
    paired = paired.dropna(subset="score")
    if paired.empty:
        return Estimate(GAP, note="no items in common", items=0, **labels)
    unseen = first.unseen_variance(paired["item"]) + second.unseen_variance(paired["item"])
    return estimate(GAP, auditing.gap(*_arrays(paired), unseen), **counts(paired), **labels)


def _arrays(frame: pd.DataFrame) -> tuple[Array, Array, Array, Array | None]:
    return frame.score.to_numpy(float), frame["item"].to_numpy(), frame.cluster.to_numpy(), raters_of(frame)
