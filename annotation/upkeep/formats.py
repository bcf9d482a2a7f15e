"""Which release a database belongs to. Its format is the set of migrations that it records."""

from collections.abc import Iterable

from django.db import connection, transaction
from django.db.migrations.loader import MigrationLoader

FORMER_QUEUE_APP = "django_tasks_database"  # release 0.1.0 had it, and its databases record its migrations


def is_newer(applied: Iterable[tuple[str, str]]) -> bool:
    """Whether any of these migrations, each an app and a name, is one that this release lacks."""
    known = MigrationLoader(None).disk_migrations
    return any((app, name) not in known for app, name in applied if app != FORMER_QUEUE_APP)


@transaction.atomic
def turn_away_first_release() -> None:
    """Release 0.1.0 does not look for newer migrations, but it applies its missing ones before anything else.

    With no record of its queue, it tries to make the queue's table, finds the name taken, and stops.
    """
    table = f"{FORMER_QUEUE_APP}_dbtaskresult"
    with connection.cursor() as cursor:
        cursor.execute("DELETE FROM django_migrations WHERE app = %s", [FORMER_QUEUE_APP])
        cursor.execute(f"DROP TABLE IF EXISTS {table}")
        cursor.execute(f"CREATE TABLE {table} (kept_to_stop_release_0_1_0 integer)")
