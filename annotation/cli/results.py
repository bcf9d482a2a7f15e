from argparse import Namespace

from annotation.cli.terminal import destination, format_for
from annotation.datasets import publishing, reporting
from annotation.raters import settling
from benchmarks.analysis.estimates import Options
from benchmarks.analysis.overview import build_overview
from benchmarks.output import export as exporting
from benchmarks.output import formats
from benchmarks.store.models import Dataset


def report(arguments: Namespace) -> None:
    file_format = format_for(arguments.format, arguments.output, formats.FORMATS, "text")
    settling.settle(Dataset.named(arguments.dataset))
    with destination(arguments.output) as file:
        file.write(formats.render(reporting.build(arguments.dataset, Options.parse(vars(arguments))), file_format))


def overview(arguments: Namespace) -> None:
    file_format = format_for(arguments.format, arguments.output, formats.FORMATS, "text")
    with destination(arguments.output) as file:
        file.write(formats.render(build_overview(arguments.datasets, reporting.build), file_format))


def export(arguments: Namespace) -> None:
    file_format = format_for(arguments.format, arguments.output, exporting.FORMATS, "csv")
    dataset = Dataset.named(arguments.dataset)
    settling.settle(dataset)
    with destination(arguments.output) as file:
        exporting.export(dataset, file_format, file)


def publish(arguments: Namespace) -> None:
    dataset = Dataset.named(arguments.dataset)
    settling.settle(dataset)
    with destination(arguments.output) as file:
        publishing.publish(dataset, file)
