from argparse import Namespace

from annotation import publishing, reporting
from annotation.commands.terminal import destination, format_for
from benchmarks.models import Dataset
from benchmarks.reports import export as exporting
from benchmarks.reports import formats
from benchmarks.reports.estimates import Options
from benchmarks.reports.overview import build_overview


def report(arguments: Namespace) -> None:
    file_format = format_for(arguments.format, arguments.output, formats.FORMATS, "text")
    reporting.settle(Dataset.named(arguments.dataset))
    with destination(arguments.output) as file:
        file.write(formats.render(reporting.build(arguments.dataset, Options.parse(vars(arguments))), file_format))


def overview(arguments: Namespace) -> None:
    file_format = format_for(arguments.format, arguments.output, formats.FORMATS, "text")
    with destination(arguments.output) as file:
        file.write(formats.render(build_overview(arguments.datasets), file_format))


def export(arguments: Namespace) -> None:
    file_format = format_for(arguments.format, arguments.output, exporting.FORMATS, "csv")
    reporting.settle(dataset := Dataset.named(arguments.dataset))
    with destination(arguments.output) as file:
        exporting.export(dataset, file_format, file)


def publish(arguments: Namespace) -> None:
    reporting.settle(dataset := Dataset.named(arguments.dataset))
    with destination(arguments.output) as file:
        publishing.publish(dataset, file)
