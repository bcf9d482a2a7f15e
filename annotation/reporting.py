"""Reports for pages and the API: computed outside the web process, and kept until the data changes."""

from collections.abc import Sequence
from concurrent.futures import Future
from pathlib import Path

from annotation.assignment import expire_leases
from annotation.models import Study
from annotation.site.offload import kept
from benchmarks.models import Answer, Dataset, Source
from benchmarks.reports.estimates import Options, Report
from benchmarks.reports.export import export
from benchmarks.reports.overview import build_overview, comparable
from benchmarks.rows import digest


def settle(dataset: Dataset) -> None:
    """Record who has left, so that the dropout bounds count them."""
    for study_id in Study.objects.filter(dataset=dataset).values_list("id", flat=True):
        expire_leases(study_id)


def build(name: str, options: Options) -> Report:
    from benchmarks.reports.build import build_report

    return build_report(name, options)


def state_of(dataset: Dataset, sources: Sequence[int] = ()) -> str:
    """Changes whenever the answers of these sources do; by default, of all."""
    settle(dataset)
    sources = sources or list(Source.objects.filter(dataset=dataset).values_list("id", flat=True))
    return f"{dataset.revision}-{Answer.with_pending.filter(source_id__in=sources).count()}"


def report(dataset: Dataset, options: Options, as_of: str = "") -> tuple["Future[Report]", str]:
    """A report and the state of the data that it shows. Giving that back gets the same report while it is kept."""
    return kept(build, (dataset.name, options), lambda: state_of(dataset), as_of)


def overview(as_of: str = "") -> tuple["Future[Report]", str]:
    return kept(build_overview, ((),), lambda: digest([(d.name, state_of(d)) for d in comparable()]), as_of)


def export_to(name: str, file_format: str, path: Path) -> None:
    settle(dataset := Dataset.named(name))
    with path.open("wb") as file:
        export(dataset, file_format, file)
