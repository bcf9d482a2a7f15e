from argparse import Namespace

from annotation.commands.terminal import progress_bar, say
from benchmarks.importing.pipeline import Options, import_files


def load(arguments: Namespace) -> None:
    given = {name: value for name, value in vars(arguments).items() if name in Options.__struct_fields__}
    with progress_bar() as progress:
        summary = import_files(
            arguments.dataset, arguments.paths, Options(**given, columns=dict(arguments.column)), progress
        )
    say(summary.lines())


def get(arguments: Namespace) -> None:
    from benchmarks.importing import catalogue

    if not arguments.name:
        return say(f"{name:16} {entry.about} ({entry.licence})" for name, entry in catalogue.catalogue().items())
    with progress_bar() as progress:
        summary = catalogue.get(arguments.name, progress)
    return say(summary.lines())
