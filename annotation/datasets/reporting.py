"""Reports for pages and the API: computed outside the web process, and kept until the data changes."""

from concurrent.futures import Future
from pathlib import Path

from annotation.raters.settling import settle, state_of
from annotation.studies.kept import kept
from benchmarks.analysis.estimates import Options, Report
from benchmarks.analysis.overview import build_overview, comparable
from benchmarks.kinds.registry import KINDS
from benchmarks.output.export import export
from benchmarks.store.db import one_moment
from benchmarks.store.models import Dataset
from benchmarks.store.rows import digest


@one_moment()
def build(name: str, options: Options) -> Report:
    from benchmarks.analysis.build import build_report  # it needs pandas

    dataset = Dataset.named(name)
    return build_report(dataset, KINDS[dataset.kind_name].tables, options)


def report(dataset: Dataset, options: Options, as_of: str = "") -> tuple["Future[Report]", str]:
    """A report and the state of the data that it shows. Giving that back gets the same report while it is kept."""
    return kept(build, (dataset.name, options), lambda: state_of(dataset), as_of)


def overview(as_of: str = "") -> tuple["Future[Report]", str]:
    return kept(build_overview, ((), build), lambda: digest([(d.name, state_of(d)) for d in comparable()]), as_of)


def export_to(name: str, file_format: str, path: Path) -> None:
    dataset = Dataset.named(name)
    settle(dataset)
    with path.open("wb") as file:
        export(dataset, file_format, file)
