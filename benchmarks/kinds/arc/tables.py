"""The report on grid puzzles."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from msgspec.json import decode

from benchmarks.analysis import accuracy
from benchmarks.analysis.calibration import calibration_table
from benchmarks.analysis.data import ReportData
from benchmarks.analysis.estimates import Metric, Table
from benchmarks.analysis.summaries import raters_if_people, summarise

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
    yield calibration_table(outcomes, "confidence")
    yield calibration_table(outcomes, "confidence_before")


def task_score_table(outcomes: accuracy.Outcomes) -> Table:
    rows = []
    # With the same number of inputs in every task, this would only repeat the accuracy.
    if outcomes.data.items.cluster.value_counts().nunique() > 1:
        for source in outcomes.sources:
            attempts = outcomes.budget(source)
            if accuracy.why_not_comparable(source, attempts):
                continue
            by_input = outcomes.solved(source).groupby("item", as_index=False)
            inputs = by_input.agg(cluster=("cluster", "first"), score=("score", "mean"))
            tasks = inputs.assign(item=inputs.cluster)
            rows.append(summarise(Metric("task_score", "Score"), tasks, source=source.name, attempts=attempts))
    about = "Each task scores its share of solved test inputs, as in the ARC Prize. Intervals cluster by task alone."
    return Table("task_score", "Score by task", rows, about, down=("source", "attempts"))


def error_table(outcomes: accuracy.Outcomes) -> Table:
    data = outcomes.data
    table = Table("errors", "Kinds of error", [], "Shares of the wrong grids, averaged over items.")
    all_wrong = data.answers[(data.answers.score == 0) & data.answers.value.notna()]
    if all_wrong.empty:
        return table
    contents = data.details("content")
    solutions = data.details("solution")
    for source in outcomes.sources:
        wrong = all_wrong[(all_wrong.source == source.id) & (all_wrong.attempt <= outcomes.budget(source))]
        if wrong.empty:
            continue
        wrong = raters_if_people(source, wrong)
        faults = [
            _faults(decode(value), contents[item], solutions[item]["output"])
            for item, value in zip(wrong["item"], wrong.value, strict=True)
        ]
        for metric, scores in zip(ERRORS, np.array(faults, float).T, strict=True):
            scored = wrong.assign(score=scores).dropna(subset="score")
            table.rows.append(summarise(metric, scored, source=source.name))
    return table


def _faults(grid: list[list[int]], content: dict[str, Any], solution: list[list[int]]) -> tuple[float, ...]:
    """A wrong grid's score on each of `ERRORS`."""
    is_right_size = len(grid) == len(solution) and len(grid[0]) == len(solution[0])
    copies_input = grid == content["input"]
    copies_demonstration = any(grid in pair.values() for pair in content["train"])
    share_wrong = np.not_equal(grid, solution).mean() if is_right_size else np.nan
    return not is_right_size, copies_input, copies_demonstration, share_wrong
