import sys
from argparse import Namespace

from annotation import model_runs
from annotation.commands.terminal import progress_bar, say
from benchmarks.llm.settings import TASKS


def run(arguments: Namespace) -> None:
    names = TASKS[arguments.task].__struct_fields__
    fields = {name: value for name, value in vars(arguments).items() if name in names and value is not None}
    prepared = model_runs.prepare(arguments.dataset, arguments.task, fields)
    print(prepared.forecast(), file=sys.stdout if arguments.dry_run else sys.stderr, flush=True)
    if not arguments.dry_run:
        with progress_bar() as progress:
            lines = prepared.carry_out(progress)
        say(lines)
