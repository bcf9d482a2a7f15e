"""The tables of every kind whose answers are right or wrong."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import pandas as pd

from benchmarks.analysis.data import ReportData
from benchmarks.analysis.estimates import Estimate, Metric, Table
from benchmarks.analysis.summaries import adjust_p, paired_gap, summarise
from benchmarks.errors import counted
from benchmarks.store.models import Source
from benchmarks.store.rows import Status, Who

ACCURACY = Metric("accuracy", "Accuracy")
GAP = Metric("gap", "Gap", "points")
CHAIN = ["item", "respondent", "trial"]  # one respondent's attempts at one item
MOST_MODELS_IN_ALL_PAIRS = 8


class Outcomes:
    """Who solved what within a number of attempts."""

    def __init__(self, data: ReportData) -> None:
        self.data = data
        parts = data.by_source(data.answers)
        self.answers = {source.id: answers for source, answers in parts}
        self.people = [source for source, _ in parts if source.who == Who.PEOPLE]
        self.models = [source for source, _ in parts if source.who == Who.MODEL]
        self.sources = self.people + self.models
        self._solved: dict[tuple[int, int], pd.DataFrame] = {}

    def budget(self, source: Source) -> int:
        return self.data.options.attempts or source.attempts

    def solved(self, source: Source, attempts: int | None = None) -> pd.DataFrame:
        attempts = attempts or self.budget(source)
        if (source.id, attempts) not in self._solved:
            answers = self.answers[source.id]
            counts = answers.attempt <= attempts
            chains = (
                answers.assign(
                    score=answers.score.where(counts | answers.score.isna(), 0),
                    failed=counts & (answers.status == Status.FAILED),
                )
                .groupby(CHAIN, as_index=False)
                .agg(
                    score=("score", "max"),
                    failed=("failed", "any"),
                    cluster=("cluster", "first"),
                    group=("group", "first"),
                )
            )
            # An attempt lost to an outage might have been the right one.
            chains = chains[chains.score.notna() & ~(chains.failed & (chains.score < 1))]
            self._solved[source.id, attempts] = (
                chains if source.who == Who.PEOPLE else chains.drop(columns="respondent")
            )
        return self._solved[source.id, attempts]


def why_not_comparable(source: Source, attempts: int) -> str:
    if attempts == source.attempts or (attempts < source.attempts and source.cuttable):
        return ""
    reason = "had only" if attempts > source.attempts else "has verdicts only at"
    return f"not comparable at {counted(attempts, 'attempt')}: {source.name} {reason} {source.attempts}"


def accuracy_table(outcomes: Outcomes) -> Table:
    rows = []
    for source in outcomes.sources:
        attempts = outcomes.budget(source)
        if note := why_not_comparable(source, attempts):
            rows.append(Estimate(ACCURACY, note=note, source=source.name, attempts=attempts))
            continue
        for group, part in outcomes.data.groups(outcomes.solved(source)):
            rows.append(summarise(ACCURACY, part, source=source.name, group=group, attempts=attempts))
    about = "The mean over items of the share solved, with 95% intervals clustered by task and by rater."
    return Table("accuracy", "Accuracy", rows, about, down=("group",), across=("source", "attempts"), plot="dots")


def _gaps(outcomes: Outcomes, source: Source, versus: Source, grouped: bool) -> Iterator[Estimate]:
    attempts = outcomes.data.options.attempts or min(source.attempts, versus.attempts)
    labels: dict[str, Any] = {"source": source.name, "versus": versus.name, "attempts": attempts}
    if note := why_not_comparable(source, attempts) or why_not_comparable(versus, attempts):
        yield Estimate(GAP, note=note, source=source.name, versus=versus.name, attempts=attempts)
        return
    solved, reference = outcomes.solved(source, attempts), outcomes.solved(versus, attempts)
    for group, part in outcomes.data.groups(reference) if grouped else [("all", reference)]:
        yield paired_gap(GAP, solved, part, group=group, **labels)


def gap_tables(outcomes: Outcomes) -> Iterator[Table]:
    about = (
        "in percentage points, paired on the items that both answered, at the same number of attempts. "
        "p is adjusted by Holm's method."
    )
    rows = (
        row for people in outcomes.people for model in outcomes.models for row in _gaps(outcomes, model, people, True)
    )
    across = ("source", "versus", "attempts")
    yield Table("gap", "Gap to people", adjust_p(rows), f"Model minus people {about}", down=("group",), across=across)

    ranked = sorted(outcomes.models, key=lambda model: -outcomes.solved(model, model.attempts).score.mean())
    pairs = combinations(ranked, 2) if len(ranked) <= MOST_MODELS_IN_ALL_PAIRS else [(ranked[0], b) for b in ranked[1:]]
    rows = (row for first, second in pairs for row in _gaps(outcomes, first, second, False) if row.items != 0)
    yield Table("model_gap", "Gaps between models", adjust_p(rows), f"First minus second {about}", down=across)


def attempts_table(outcomes: Outcomes) -> Table:
    metric = Metric("solved_by_attempt", "Solved")
    rows = [
        summarise(metric, outcomes.solved(source, attempts), source=source.name, attempts=attempts)
        for source in outcomes.sources
        if source.cuttable and source.attempts > 1
        for attempts in range(1, min(source.attempts, 10) + 1)
    ]
    return Table("attempts", "Accuracy by attempt", rows, "Solved within so many attempts.", across=("attempts",))


def dropout_table(outcomes: Outcomes) -> Table:
    bounds = {0: Metric("dropouts_failed", "If all had failed"), 1: Metric("dropouts_solved", "If all had solved")}
    rows = []
    for source in outcomes.people:
        answers = outcomes.answers[source.id]
        left = answers[answers.status == Status.UNATTEMPTED]
        attempts = outcomes.budget(source)
        # Only answers with named raters could have recorded who left.
        if answers.respondent.any() and not why_not_comparable(source, attempts):
            rows += [
                summarise(
                    metric,
                    pd.concat([outcomes.solved(source), left.assign(score=score)]),
                    source=source.name,
                    attempts=attempts,
                )
                for score, metric in bounds.items()
            ]
    about = "Accuracy if the items that were shown and left unattempted are counted too."
    return Table("dropouts", "Dropout bounds", rows, about)
