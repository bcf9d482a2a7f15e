from collections.abc import Iterator

import numpy as np
from msgspec.json import decode

from benchmarks.analysis import accuracy
from benchmarks.analysis.calibration import calibration_table
from benchmarks.analysis.data import ReportData
from benchmarks.analysis.estimates import Metric, Table
from benchmarks.analysis.summaries import summarise

ERRORS = (
    Metric("error_wrong_size", "Wrong size"),
    Metric("error_copied_input", "Test input copied"),
    Metric("error_copied_demonstration", "Demonstration copied"),
    Metric("error_cells_wrong", "Cells wrong, if right-sized"),
)


def tables(data: ReportData) -> Iterator[Table]:
    outcomes = accuracy.Outcomes(data)
    yield accuracy.accuracy_table(outcomes)
    yield from accuracy.gap_tables(outcomes)
    yield task_score_table(outcomes)
    yield accuracy.attempts_table(outcomes)
    yield accuracy.dropout_table(outcomes)
    yield error_table(outcomes)
    yield from (calibration_table(outcomes, column) for column in ("confidence", "confidence_before"))


def task_score_table(outcomes: accuracy.Outcomes) -> Table:
    rows = []
    # With the same number of inputs in every task, this would only repeat the accuracy.
    if outcomes.data.items.cluster.value_counts().nunique() > 1:
        for source in outcomes.sources:
            if not accuracy.why_not_comparable(source, attempts := outcomes.budget(source)):
                solved = outcomes.solved(source)
                inputs = solved.groupby("item", as_index=False).agg(
                    cluster=("cluster", "first"), score=("score", "mean")
                )
                tasks = inputs.assign(item=inputs.cluster)
                rows.append(summarise(Metric("task_score", "Score"), tasks, source=source.name, attempts=attempts))
    about = "Each task scores its share of solved test inputs, as in the ARC Prize. Intervals cluster by task alone."
    return Table("task_score", "Score by task", rows, about, down=("source", "attempts"))


def error_table(outcomes: accuracy.Outcomes) -> Table:
    data, rows = outcomes.data, []
    wrong = data.answers[(data.answers.score == 0) & data.answers.value.notna()]
    contents, solutions = (data.details("content"), data.details("solution")) if len(wrong) else ({}, {})

    def describe(item: int, value: str) -> tuple[float, ...]:
        grid, content, solution = decode(value), contents[item], solutions[item]["output"]
        right_size = (len(grid), len(grid[0])) == (len(solution), len(solution[0]))
        copied = any(grid in pair.values() for pair in content["train"])
        return (
            not right_size,
            grid == content["input"],
            copied,
            np.not_equal(grid, solution).mean() if right_size else np.nan,
        )

    for source in outcomes.sources:
        own = wrong[(wrong.source == source.id) & (wrong.attempt <= outcomes.budget(source))]
        own = own if source in outcomes.people else own.drop(columns="respondent")
        if len(own):
            scores = np.array(list(map(describe, own["item"], own.value)), float).T
            rows += [
                summarise(metric, own.assign(score=score).dropna(subset="score"), source=source.name)
                for metric, score in zip(ERRORS, scores, strict=True)
            ]
    return Table("errors", "Kinds of error", rows, "Shares of the wrong grids, averaged over items.")
