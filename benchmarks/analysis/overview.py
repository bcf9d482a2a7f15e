"""People and models side by side, across datasets."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from benchmarks.analysis.estimates import Options, Report, Table
from benchmarks.errors import UserError
from benchmarks.store.db import one_moment
from benchmarks.store.models import Dataset, Source
from benchmarks.store.rows import Who


def comparable() -> list[Dataset]:
    """Those whose answers are right or wrong."""
    return [d for d in Dataset.objects.filter(hidden=False).order_by("name") if "accuracy" in d.kind.headline_tables]


@one_moment()
def build_overview(names: Sequence[str], build_report: Callable[[str, Options], Report]) -> Report:
    about = "Each source on all the items that it answered, at its own number of attempts. To compare, use the gaps."
    accuracy = Table("accuracy", "Accuracy", [], about, down=("group",), across=("source",), plot="dots")
    about = "Model minus people in percentage points, paired on the items that both answered, at equal attempts."
    gap = Table("gap", "Gap to people", [], about, down=("group",), across=("source", "versus"))
    about = "As people would grade them, where an audit has been marked."
    audited = [
        replace(table, name=f"audited_{table.name}", title=f"Audited {table.title.lower()}", rows=[], about=about)
        for table in (accuracy, gap)
    ]
    tables = [*audited, accuracy, gap]
    credits = []
    for dataset in list(map(Dataset.named, dict.fromkeys(names))) or comparable():
        if "accuracy" not in dataset.kind.headline_tables:
            raise UserError(f"{dataset.name} holds {dataset.kind.title}, which are not right or wrong.")
        report = build_report(dataset.name, Options(by="none"))
        people = Source.objects.filter(dataset=dataset, who=Who.PEOPLE).values_list("name", flat=True)
        # Studies have names of their own, which would give each dataset's people another column.
        answered = {row.source for table in report.tables if table.name == "accuracy" for row in table.rows} & set(
            people
        )
        renamed = dict.fromkeys(answered, "People") if len(answered) == 1 else {}
        credits.append(report.credit)
        for merged in tables:
            for table in (table for table in report.tables if table.name == merged.name):
                group = f"{dataset.name} {table.ask}".strip()
                merged.rows += [
                    replace(
                        row,
                        group=group,
                        source=renamed.get(row.source, row.source),
                        versus=renamed.get(row.versus, row.versus),
                    )
                    for row in table.rows
                    if row.metric.style != "count"
                ]
    return Report(
        "Overview", " ".join(dict.fromkeys(credits)), "dataset", [], [table for table in tables if table.rows]
    )
