import math
from collections.abc import Callable, Iterable
from dataclasses import replace

import pandas as pd
from msgspec.structs import replace as replace_fields

from benchmarks.analysis.data import ReportData, load
from benchmarks.analysis.estimates import ALL, Estimate, Metric, Options, Report, Table
from benchmarks.store.db import one_moment
from benchmarks.store.models import Dataset
from benchmarks.store.rows import Role, Status

Tables = Callable[[ReportData], Iterable[Table]]  # those of the dataset's kind


@one_moment()
def build_report(dataset: Dataset, tables_of: Tables, options: Options) -> Report:
    data = load(dataset, options)
    tables = [table for table in tables_of(data) if table.rows]
    tables += [table for table in (coverage_table(data), *with_excluded(data, tables_of)) if table.rows]
    for table in tables:
        table.plot *= any(math.isfinite(row.value) for row in table.rows if row.metric == table.rows[0].metric)
    credit = " ".join(filter(None, [dataset.credit, dataset.licence and f"Licence: {dataset.licence}."]))
    return Report(dataset.name, credit, data.by, data.tag_names, tables)


def with_excluded(data: ReportData, tables_of: Tables) -> list[Table]:
    """The overall results again, as they would be had nobody been excluded."""
    if data.excluded.empty:
        return []
    everyone = replace(data, by="", answers=pd.concat([data.answers, data.excluded]).sort_values("id"))
    return [
        replace_fields(
            table,
            name=f"{table.name}_with_excluded",
            title=f"{table.title}, with excluded raters put back",
            rows=[
                replace_fields(row, metric=row.metric._replace(name=f"{row.metric.name}_with_excluded"))
                for row in table.rows
                if row.group == ALL
            ],
            about="",
            plot="",
        )
        for table in tables_of(everyone)
        if table.name in data.dataset.kind.headline_tables
    ]


def coverage_table(data: ReportData) -> Table:
    answers = data.answers[data.answers["item"].map(data.items.role) == Role.SCORED]
    if data.dataset.kind.audit_ask:
        answers = answers[answers.ask != data.dataset.kind.audit_ask]
    excluded = data.excluded.groupby("source").respondent.nunique()
    offered = data.items.ask[data.items.role == Role.SCORED].value_counts()
    statuses = [status for status in Status if (answers.status == status).any()]
    rows = []
    for source, own in data.by_source(answers):
        covered = own["item"][own.score.notna() | own.value.notna()].nunique()
        by_status = own.status.value_counts()
        figures = {
            Metric("items_answered", "Items", "count"): covered,
            Metric("item_coverage", "Coverage"): covered / offered[own.ask.unique()].sum(),
            **{Metric(f"n_{s}", s.replace("_", " ").capitalize(), "count"): by_status[s] for s in statuses},
        }
        if raters := own.respondent[own.respondent > 0].nunique():
            figures[Metric("n_raters", "Raters", "count")] = raters
        if len(excluded):
            figures[Metric("n_excluded", "Excluded raters", "count")] = excluded.get(source.id, 0)
        rows += [Estimate(metric, value, source=source.name) for metric, value in figures.items()]
    about = (
        "Answers by how they ended; each attempt counts. Giving up, timing out, refusing and cut-off or unreadable "
        "replies are wrong. Failed calls, skips, flags and unattempted items are missing."
    )
    return Table("coverage", "Coverage", rows, about)
