"""The tables on grades that did not come from today's rules."""

import pandas as pd

from benchmarks.analysis.accuracy import Outcomes
from benchmarks.analysis.estimates import Estimate, Metric, Table
from benchmarks.store.models import Answer
from benchmarks.store.rows import MISSING, Status


def is_stored(answers: pd.DataFrame) -> pd.Series:
    """Whether each answer keeps the verdict that came with its file."""
    cannot_be_graded = (answers.rule == "none") | answers.value.isna()
    return answers.verdict.notna() & (answers.status == Status.ANSWERED) & cannot_be_graded


def stored_verdicts_table(outcomes: Outcomes) -> Table:
    rows = []
    for source in outcomes.sources:
        answers = outcomes.answers[source.id]
        answers = answers[answers.verdict.notna() & ~answers.status.isin(MISSING)]
        if answers.empty:
            continue
        kept = is_stored(answers)
        figures = {
            Metric("stored_accuracy", "Stored verdicts' mean"): answers.verdict.mean(),
            Metric("n_regraded", "Regraded", "count"): (~kept).sum(),
            Metric("n_differing", "Differ", "count"): ((answers.score - answers.verdict).abs() > 1e-9).sum(),
            Metric("n_stored", "Kept as stored", "count"): kept.sum(),
        }
        for metric, value in figures.items():
            rows.append(Estimate(metric, value, source=source.name, answers=len(answers)))
    about = "The verdicts that came with the files. Every other table uses the grade given here, where there is one."
    return Table("grading", "Stored verdicts", rows, about)


def changed_grades_table(outcomes: Outcomes) -> Table:
    answers = Answer.objects.filter(source__in=outcomes.sources)
    changes = {
        Metric("n_overruled", "Overruled by a researcher", "count"): answers.filter(overruled__isnull=False),
        Metric("n_changed_by_upgrade", "Changed by an upgrade", "count"): answers.filter(former__isnull=False),
    }
    rows = []
    for metric, changed in changes.items():
        ids = list(changed.values_list("id", flat=True))
        if not ids:
            continue
        for source in outcomes.sources:
            rows.append(Estimate(metric, outcomes.answers[source.id].id.isin(ids).sum(), source=source.name))
    return Table("changed_grades", "Changed grades", rows, "An export has the earlier grade of each.")
