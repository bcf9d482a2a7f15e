"""The `evenfield` command. Nothing heavy is imported until a command needs it."""

import gc
import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from annotation.cli.arguments import make_parser
from benchmarks.errors import UserError

DJANGO_COMMANDS = {"changepassword", "check", "dbshell", "makemigrations", "migrate", "shell", "showmigrations"}
DJANGO_COMMANDS_THAT_WRITE = {"changepassword", "migrate"}
SERVING_COMMANDS = {"serving:demo", "serving:serve"}


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotation.site.settings"
    if sys.argv[1:2] and sys.argv[1] in DJANGO_COMMANDS:
        _run_django_command(sys.argv[1:])
        return
    arguments = make_parser().parse_args()
    if arguments.run in SERVING_COMMANDS:
        from annotation.cli import listener

        listener.prepare_and_listen(run_command, arguments)
    else:
        run_command(arguments)


def run_command(arguments: Namespace) -> Any:
    """Bring the database up to date, and return what the command's function returns."""
    gc.set_threshold(100_000)  # the default spends a fifth of a large import or report looking for cycles
    with _errors_as_messages():
        import_module("django").setup()
        from annotation.cli.data import regrade
        from annotation.upkeep import upgrading

        upgrading.bring_up_to_date()
        regrade()
        module, function = arguments.run.split(":")
        result = getattr(import_module(f"annotation.cli.{module}"), function)(arguments)
        sys.stdout.flush()
        return result


def _run_django_command(words: list[str]) -> None:
    if words[0] in DJANGO_COMMANDS_THAT_WRITE:
        with _errors_as_messages():
            import_module("django").setup()
            from annotation.upkeep import upgrading

            if words == ["migrate"]:
                upgrading.bring_up_to_date()
            else:
                upgrading.check()
    import_module("django.core.management").execute_from_command_line()


@contextmanager
def _errors_as_messages() -> Iterator[None]:
    from django.db import Error

    try:
        yield
    except UserError as error:
        sys.exit(f"evenfield: {error}")
    except BrokenPipeError:
        os._exit(1)
    except OSError as error:
        sys.exit(f"evenfield: {error.filename or 'error'}: {error.strerror or error}.")
    except Error as error:
        sys.exit(f"evenfield: the database reported: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
