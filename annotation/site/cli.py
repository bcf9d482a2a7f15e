"""The `evenfield` command. Nothing heavy is imported until a command needs it."""

import gc
import json
import os
import sys
from importlib import import_module

from annotation.site.arguments import make_parser
from benchmarks.errors import UserError

DJANGO_COMMANDS = {"changepassword", "check", "dbshell", "makemigrations", "migrate", "shell", "showmigrations"}


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotation.site.settings"
    if prepared := os.environ.pop("EVENFIELD_LISTEN", ""):
        return import_module("annotation.site.listener").listen(*json.loads(prepared))
    if sys.argv[1:2] and sys.argv[1] in DJANGO_COMMANDS:
        return import_module("django.core.management").execute_from_command_line()
    gc.set_threshold(100_000)  # the default spends a fifth of a large import or report looking for cycles
    arguments = make_parser().parse_args()
    from django.db import Error

    try:
        prepare()
        module, function = arguments.run.split(":")
        getattr(import_module(f"annotation.commands.{module}"), function)(arguments)
        sys.stdout.flush()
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
    return None


def prepare() -> None:
    """Create or upgrade the database."""
    import django
    from django.core.management import call_command
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    from benchmarks.db import exclusively

    django.setup()
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        with exclusively("migrate"):
            call_command("migrate", verbosity=0, skip_checks=True)
    import_module("annotation.commands.data").regrade()
