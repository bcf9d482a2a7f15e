"""Every row, from the installation's database to a plain SQLite connection and back."""

from collections.abc import Iterator
from sqlite3 import Connection

from django.apps import apps
from django.db import transaction
from django.db.models import DateTimeField, Field, JSONField
from msgspec.json import decode

from benchmarks.store.db import chunked, execute, insert_many, on_postgres, query, stream, to_json

# Id counters are copied, never worked out from the rows: `batch` and `showing` name rows that have been deleted.
COUNTER = "pg_get_serial_sequence(%s, 'id')"


def _tables() -> Iterator[tuple[str, dict[str, Field]]]:
    for model in apps.get_models(include_auto_created=True):
        yield model._meta.db_table, {f'"{field.column}"': field for field in model._meta.concrete_fields}


@transaction.atomic
def from_postgres(file: Connection) -> None:
    execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
    # Reports compare answers as text, so JSON must be spelt as it is when written to SQLite directly.
    file.create_function("respelt", 1, lambda text: text and to_json(decode(text)))
    for table, columns in _tables():
        file.execute(f"DELETE FROM {table}")  # migrating makes a few rows
        values = (name + "::timestamp::text" * isinstance(field, DateTimeField) for name, field in columns.items())
        marks = ",".join("respelt(?)" if isinstance(field, JSONField) else "?" for field in columns.values())
        for rows in stream(f"SELECT {','.join(values)} FROM {table}"):
            file.executemany(f"INSERT INTO {table} ({','.join(columns)}) VALUES ({marks})", rows)
        if '"id"' in columns:
            [[last]] = query(f"SELECT coalesce(pg_sequence_last_value({COUNTER}), 0)", [table])
            file.execute("DELETE FROM sqlite_sequence WHERE name = ?", [table])
            file.execute("INSERT INTO sqlite_sequence VALUES (?, ?)", [table, last])
    file.commit()


def to_installation(file: Connection) -> None:
    """The caller holds a transaction."""
    counters = dict(file.execute("SELECT name, seq FROM sqlite_sequence"))
    for table, columns in _tables():
        execute(f"DELETE FROM {table}")
        for rows in chunked(file.execute(f"SELECT {','.join(columns)} FROM {table}"), 5000):
            insert_many(table, list(columns), rows)
        last = counters.get(table)
        if last and on_postgres():
            query(f"SELECT setval({COUNTER}, greatest(%s, nextval({COUNTER})))", [table, last, table])
        elif last:
            execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
            execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, last])
        if on_postgres():
            execute(f"ANALYZE {table}")
