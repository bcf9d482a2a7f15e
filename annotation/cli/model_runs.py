import sys
from argparse import Namespace

from annotation.cli.terminal import progress_bar, say
from annotation.datasets import model_runs
from benchmarks.errors import UserError
from benchmarks.llm.running import Unfinished
from benchmarks.llm.settings import TASKS

GO_ON = "Finished answers are kept. Start the same run again to go on."


def run(arguments: Namespace) -> None:
    names = TASKS[arguments.task].__struct_fields__
    fields = {name: value for name, value in vars(arguments).items() if name in names and value is not None}
    if arguments.dry_run:
        say([model_runs.forecast(arguments.dataset, arguments.task, fields, None)])
        return
    prepared = model_runs.prepare(arguments.dataset, arguments.task, fields)
    print(prepared.forecast(), file=sys.stderr, flush=True)
    try:
        with progress_bar() as progress:
            lines = prepared.carry_out(progress)
    except KeyboardInterrupt:
        print(f"Stopped. {GO_ON}", file=sys.stderr)
        raise
    except Unfinished as error:
        raise UserError(f"{error}\n{GO_ON}") from None
    say(lines)
