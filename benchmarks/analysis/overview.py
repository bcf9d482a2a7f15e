"""People and models side by side, across datasets."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from benchmarks.analysis.estimates import Estimate, Options, Report, Table
from benchmarks.errors import UserError
from benchmarks.store.db import one_moment
from benchmarks.store.models import Dataset, Source
from benchmarks.store.rows import Who


def comparable() -> list[Dataset]:
    """Those whose answers are right or wrong."""
    datasets = Dataset.objects.filter(hidden=False).order_by("name")
    return [dataset for dataset in datasets if "accuracy" in dataset.kind.headline_tables]


@one_moment()
def build_overview(names: Sequence[str], build_report: Callable[[str, Options], Report]) -> Report:
    """Of the named datasets, or else of all that can be compared."""
    datasets = [Dataset.named(name) for name in dict.fromkeys(names)] or comparable()
    merged = {table.name: table for table in _empty_tables()}
    credits = []
    for dataset in datasets:
        if "accuracy" not in dataset.kind.headline_tables:
            raise UserError(f"{dataset.name} holds {dataset.kind.title}, which are not right or wrong.")
        report = build_report(dataset.name, Options(by="none"))
        credits.append(report.credit)
        new_names = _common_name_for_people(dataset, report)
        for table in report.tables:
            if table.name in merged:
                merged[table.name].rows += _relabelled(table, f"{dataset.name} {table.ask}".strip(), new_names)
    tables = [table for table in merged.values() if table.rows]
    return Report("Overview", " ".join(dict.fromkeys(credits)), "dataset", [], tables)


def _empty_tables() -> list[Table]:
    about = "Each source on all the items that it answered, at its own number of attempts. To compare, use the gaps."
    accuracy = Table("accuracy", "Accuracy", [], about, down=("group",), across=("source",), plot="dots")
    about = "Model minus people in percentage points, paired on the items that both answered, at equal attempts."
    gap = Table("gap", "Gap to people", [], about, down=("group",), across=("source", "versus"))
    about = "As people would grade them, where an audit has been marked."
    audited_accuracy = replace(accuracy, name="audited_accuracy", title="Audited accuracy", rows=[], about=about)
    audited_gap = replace(gap, name="audited_gap", title="Audited gap to people", rows=[], about=about)
    return [audited_accuracy, audited_gap, accuracy, gap]


def _common_name_for_people(dataset: Dataset, report: Report) -> dict[str, str]:
    """Studies have names of their own, which would give each dataset's people another column."""
    people = set(Source.objects.filter(dataset=dataset, who=Who.PEOPLE).values_list("name", flat=True))
    answered: set[str] = set()
    for table in report.tables:
        if table.name == "accuracy":
            answered.update(row.source for row in table.rows if row.source in people)
    return {answered.pop(): "People"} if len(answered) == 1 else {}


def _relabelled(table: Table, group: str, new_names: dict[str, str]) -> list[Estimate]:
    rows = []
    for row in table.rows:
        if row.metric.style != "count":
            source = new_names.get(row.source, row.source)
            versus = new_names.get(row.versus, row.versus)
            rows.append(replace(row, group=group, source=source, versus=versus))
    return rows
