"""What every command does first: check that this release can use the database, then create or upgrade it."""

import sqlite3
import sys
from datetime import date
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import Error, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder

from annotation.upkeep import backups, formats
from benchmarks.errors import UserError
from benchmarks.store.db import exclusively, on_postgres
from benchmarks.store.rows import digest

OLDEST_SQLITE = (3, 35)  # the first with RETURNING


def check() -> None:
    """It changes nothing."""
    if not on_postgres() and sqlite3.sqlite_version_info < OLDEST_SQLITE:
        needed = ".".join(map(str, OLDEST_SQLITE))
        raise UserError(
            f"This Python has SQLite {sqlite3.sqlite_version}, and Evenfield needs {needed} or later. "
            "Use a Python with a newer SQLite, or set DATABASE_URL to a PostgreSQL database."
        )
    if formats.is_newer(_applied_migrations()):
        name = connection.settings_dict["NAME"]
        raise UserError(
            f"The database {name} is from a newer release, and was left alone. Upgrade Evenfield to open it."
        )


def bring_up_to_date() -> None:
    check()
    if not _is_outdated():
        return
    with exclusively("migrate"):
        check()  # another command, perhaps of another release, may have migrated while this one waited
        if not _is_outdated():
            return
        if on_postgres():
            _migrate()
        else:
            _migrate_sqlite()


def _applied_migrations() -> list[tuple[str, str]]:
    return sorted(MigrationRecorder(connection).applied_migrations())


def _is_outdated() -> bool:
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def _migrate() -> None:
    MigrationRecorder(connection).ensure_schema()
    formats.turn_away_first_release()
    call_command("migrate", verbosity=0, skip_checks=True)


def _migrate_sqlite() -> None:
    if _applied_migrations():
        print(f"Upgrading the database. A copy of it as it was is in {_keep_copy()}", file=sys.stderr)
    # One transaction, so that a failure changes nothing. SQLite cannot switch off foreign keys once inside it.
    try:
        with connection.constraint_checks_disabled(), transaction.atomic():
            _migrate()
    except Error as error:
        raise UserError(f"The database could not be upgraded, and is as it was: {_first_cause(error)}.") from None


def _first_cause(error: BaseException) -> BaseException:
    """Tidying up after a failed migration raises errors of its own, which hide the one that matters."""
    while isinstance(error.__context__, Error):
        error = error.__context__
    return error


def _keep_copy() -> Path:
    # Named after the format, so that a service which fails to upgrade and restarts does not fill the disk with copies.
    format_name = digest(str(_applied_migrations()))[:6]
    path = settings.HOME / "backups" / f"before-upgrade-{date.today()}-{format_name}.backup"
    try:
        path.parent.mkdir(mode=0o700, exist_ok=True)
        backups.back_up(path)
    except (OSError, UserError) as error:
        raise UserError(f"The database must be copied before it is upgraded, so nothing was changed. {error}") from None
    return path
