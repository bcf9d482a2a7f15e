import sys
from argparse import Namespace

from annotation.cli.terminal import COMMAND_LINE, progress_bar, say
from annotation.datasets.correcting import release
from benchmarks.importing.pipeline import import_files
from benchmarks.kinds import deriving
from benchmarks.store import regrading
from benchmarks.store.models import Dataset
from benchmarks.store.writing.options import Options


def load(arguments: Namespace) -> None:
    given = {name: value for name, value in vars(arguments).items() if name in Options.__struct_fields__}
    options = Options(**given, columns=dict(arguments.column), by=COMMAND_LINE)
    with progress_bar() as progress:
        summary = import_files(arguments.dataset, arguments.paths, options, progress, release=release)
    say(summary.lines())


def regrade() -> None:
    """After an upgrade. It speaks on standard error, since the command's own output may be a table."""
    if Dataset.objects.filter(needs_regrading=True).exists():
        with progress_bar() as progress:
            lines = regrading.upgrade(progress)
        say(lines, sys.stderr)


def get(arguments: Namespace) -> None:
    from benchmarks.importing import catalogue

    if not arguments.name:
        return say(f"{name:16} {entry.about} ({entry.licence})" for name, entry in catalogue.catalogue().items())
    with progress_bar() as progress:
        summary = catalogue.get(arguments.name, progress, COMMAND_LINE)
    return say(summary.lines())


def derive(arguments: Namespace) -> None:
    if not arguments.dataset:
        for name, (_, recipe) in deriving.recipes().items():
            say([f"{name}: {recipe.__doc__}"])
            say(f"    {field}  {recipe.help.get(field, '')}" for field in recipe.__struct_fields__)
        return
    options = Options(update=arguments.update, earlier_answers=arguments.earlier_answers, by=COMMAND_LINE)
    with progress_bar() as progress:
        summary = deriving.derive(
            arguments.dataset, arguments.recipe, arguments.origin, dict(arguments.set), options, progress, release
        )
    say(summary.lines())
