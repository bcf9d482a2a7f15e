"""The tables of every kind whose answers are right or wrong."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from benchmarks.analysis.data import ReportData
from benchmarks.analysis.estimates import ALL, Estimate, Metric, Table
from benchmarks.analysis.summaries import adjust_p, paired_gap, pairs_to_compare, raters_if_people, summarise
from benchmarks.errors import counted
from benchmarks.store.models import Source
from benchmarks.store.rows import Status, Who

ACCURACY = Metric("accuracy", "Accuracy")
GAP = Metric("gap", "Gap", "points")
DROPOUT_BOUNDS = {0: Metric("dropouts_failed", "If all had failed"), 1: Metric("dropouts_solved", "If all had solved")}
CHAIN = ["item", "respondent", "trial"]  # one respondent's attempts at one item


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
            chains = _best_scores(self.answers[source.id], attempts)
            self._solved[source.id, attempts] = raters_if_people(source, chains)
        return self._solved[source.id, attempts]

    def first_attempts(self, source: Source) -> pd.DataFrame:
        """Those that have a score."""
        answers = self.answers[source.id]
        return answers[answers.score.notna() & (answers.attempt == 1)]


def _best_scores(answers: pd.DataFrame, attempts: int) -> pd.DataFrame:
    """A row for each chain, with its best score within so many attempts."""
    in_budget = answers.attempt <= attempts
    answers = answers.assign(
        score=answers.score.where(in_budget | answers.score.isna(), 0),
        failed=in_budget & (answers.status == Status.FAILED),
    )
    chains = answers.groupby(CHAIN, as_index=False).agg(
        score=("score", "max"),
        failed=("failed", "any"),
        cluster=("cluster", "first"),
        group=("group", "first"),
    )
    # An attempt lost to an outage might have been the right one.
    return chains[chains.score.notna() & ~(chains.failed & (chains.score < 1))]


def why_not_comparable(source: Source, attempts: int) -> str:
    if attempts == source.attempts or (attempts < source.attempts and source.cuttable):
        return ""
    reason = "had only" if attempts > source.attempts else "has verdicts only at"
    return f"not comparable at {counted(attempts, 'attempt')}: {source.name} {reason} {source.attempts}"


def accuracy_table(outcomes: Outcomes) -> Table:
    rows = []
    for source in outcomes.sources:
        attempts = outcomes.budget(source)
        note = why_not_comparable(source, attempts)
        if note:
            rows.append(Estimate(ACCURACY, note=note, source=source.name, attempts=attempts))
            continue
        for group, part in outcomes.data.groups(outcomes.solved(source)):
            rows.append(summarise(ACCURACY, part, source=source.name, group=group, attempts=attempts))
    about = "The mean over items of the share solved, with 95% intervals clustered by task and by rater."
    return Table("accuracy", "Accuracy", rows, about, down=("group",), across=("source", "attempts"), plot="dots")


def _gaps(outcomes: Outcomes, source: Source, versus: Source, grouped: bool) -> Iterator[Estimate]:
    attempts = outcomes.data.options.attempts or min(source.attempts, versus.attempts)
    labels: dict[str, Any] = {"source": source.name, "versus": versus.name, "attempts": attempts}
    note = why_not_comparable(source, attempts) or why_not_comparable(versus, attempts)
    if note:
        yield Estimate(GAP, note=note, **labels)
        return
    solved = outcomes.solved(source, attempts)
    reference = outcomes.solved(versus, attempts)
    parts = outcomes.data.groups(reference) if grouped else [(ALL, reference)]
    for group, part in parts:
        yield paired_gap(GAP, solved, part, group=group, **labels)


def gap_tables(outcomes: Outcomes) -> Iterator[Table]:
    about = (
        "in percentage points, paired on the items that both answered, at the same number of attempts. "
        "p is adjusted by Holm's method."
    )
    rows: list[Estimate] = []
    for people in outcomes.people:
        for model in outcomes.models:
            rows += _gaps(outcomes, model, people, grouped=True)
    across = ("source", "versus", "attempts")
    yield Table("gap", "Gap to people", adjust_p(rows), f"Model minus people {about}", down=("group",), across=across)

    ranked = sorted(outcomes.models, key=lambda model: -outcomes.solved(model, model.attempts).score.mean())
    rows = []
    for first, second in pairs_to_compare(ranked):
        rows += [row for row in _gaps(outcomes, first, second, grouped=False) if row.items != 0]
    yield Table("model_gap", "Gaps between models", adjust_p(rows), f"First minus second {about}", down=across)


def attempts_table(outcomes: Outcomes) -> Table:
    metric = Metric("solved_by_attempt", "Solved")
    rows = []
    for source in outcomes.sources:
        if not source.cuttable or source.attempts <= 1:
            continue
        for attempts in range(1, min(source.attempts, 10) + 1):
            rows.append(summarise(metric, outcomes.solved(source, attempts), source=source.name, attempts=attempts))
    return Table("attempts", "Accuracy by attempt", rows, "Solved within so many attempts.", across=("attempts",))


def dropout_table(outcomes: Outcomes) -> Table:
    rows = []
    for source in outcomes.people:
        answers = outcomes.answers[source.id]
        attempts = outcomes.budget(source)
        # Only answers with named raters could have recorded who left.
        if not answers.respondent.any() or why_not_comparable(source, attempts):
            continue
        unattempted = answers[answers.status == Status.UNATTEMPTED]
        for score, metric in DROPOUT_BOUNDS.items():
            everything = pd.concat([outcomes.solved(source), unattempted.assign(score=score)])
            rows.append(summarise(metric, everything, source=source.name, attempts=attempts))
    about = "Accuracy if the items that were shown and left unattempted are counted too."
    return Table("dropouts", "Dropout bounds", rows, about)
