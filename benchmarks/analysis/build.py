"""A dataset's report: the tables of its kind, and those that every kind has."""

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
    tables = [*tables_of(data), coverage_table(data), *with_excluded(data, tables_of)]
    tables = [table for table in tables if table.rows]
    for table in tables:
        plotted = table.rows[0].metric
        if not any(math.isfinite(row.value) for row in table.rows if row.metric == plotted):
            table.plot = ""
    credit = dataset.credit
    if dataset.licence:
        licence = f"Licence: {dataset.licence}."
        credit = f"{credit} {licence}" if credit else licence
    return Report(dataset.name, credit, data.by, data.tag_names, tables)


def with_excluded(data: ReportData, tables_of: Tables) -> list[Table]:
    """The overall results again, as they would be had nobody been excluded."""
    if data.excluded.empty:
        return []
    everyone = replace(data, by="", answers=pd.concat([data.answers, data.excluded]).sort_values("id"))
    tables = []
    for table in tables_of(everyone):
        if table.name not in data.dataset.kind.headline_tables:
            continue
        rows = []
        for row in table.rows:
            if row.group == ALL:
                metric = row.metric._replace(name=f"{row.metric.name}_with_excluded")
                rows.append(replace_fields(row, metric=metric))
        name = f"{table.name}_with_excluded"
        title = f"{table.title}, with excluded raters put back"
        tables.append(replace_fields(table, name=name, title=title, rows=rows, about="", plot=""))
    return tables


def coverage_table(data: ReportData) -> Table:
    answers = data.answers[data.answers["item"].map(data.items.role) == Role.SCORED]
    if data.dataset.kind.audit_ask:
        answers = answers[answers.ask != data.dataset.kind.audit_ask]
    excluded = data.excluded.groupby("source").respondent.nunique()
    offered = data.items.ask[data.items.role == Role.SCORED].value_counts()
    statuses = [status for status in Status if (answers.status == status).any()]
    rows = []
    for source, part in data.by_source(answers):
        covered = part["item"][part.score.notna() | part.value.notna()].nunique()
        by_status = part.status.value_counts()
        figures = {
            Metric("items_answered", "Items", "count"): covered,
            Metric("item_coverage", "Coverage"): covered / offered[part.ask.unique()].sum(),
        }
        for status in statuses:
            figures[Metric(f"n_{status}", status.replace("_", " ").capitalize(), "count")] = by_status[status]
        raters = part.respondent[part.respondent > 0].nunique()
        if raters:
            figures[Metric("n_raters", "Raters", "count")] = raters
        if len(excluded):
            figures[Metric("n_excluded", "Excluded raters", "count")] = excluded.get(source.id, 0)
        rows += [Estimate(metric, value, source=source.name) for metric, value in figures.items()]
    about = (
        "Answers by how they ended; each attempt counts. Giving up, timing out, refusing and cut-off or unreadable "
        "replies are wrong. Failed calls, skips, flags and unattempted items are missing."
    )
    return Table("coverage", "Coverage", rows, about)
