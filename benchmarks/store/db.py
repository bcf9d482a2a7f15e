"""Plain SQL for the few paths where the ORM's own work would be most of the cost. Runs on both databases."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from operator import attrgetter, methodcaller
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from django.core.exceptions import EmptyResultSet
from django.core.files import locks
from django.db import connection, connections, transaction
from django.db.models import QuerySet

T = TypeVar("T")
CHUNK_ROWS = 1000  # one transaction's worth: a rater waits for at most this many rows
PUBLISHED = "batch NOT IN (SELECT id FROM benchmarks_pendingimport)"

_encode = msgspec.json.Encoder(order="sorted").encode


def to_json(value: object) -> str:
    return _encode(value).decode()


def on_postgres() -> bool:
    return connection.vendor == "postgresql"


def query(sql: str, params: Sequence[Any] = ()) -> list[tuple[Any, ...]]:
    return _run(sql, params, methodcaller("fetchall"))


def execute(sql: str, params: Sequence[Any] = ()) -> int:
    return _run(sql, params, attrgetter("rowcount"))


def _run(sql: str, params: Sequence[Any], result: Callable[[Any], T]) -> T:
    database = connections["default"]
    with database.wrap_database_errors:
        if not database.in_atomic_block:
            with database.cursor() as cursor:
                cursor.execute(sql, params)
                return result(cursor)
        # The transaction has connected and holds the lock, so Django's cursor would add nothing but time.
        return result(
            database.connection.execute(sql.replace("%s", "?") if database.vendor == "sqlite" else sql, params)
        )


def stream(sql: str, params: Sequence[Any] = ()) -> Iterator[list[tuple[Any, ...]]]:
    """A large result, a piece at a time."""
    with connection.chunked_cursor() as cursor:
        cursor.execute(sql, params)
        while rows := cursor.fetchmany(5000):
            yield rows


def stream_values(values: QuerySet[Any, Any]) -> Iterator[list[tuple[Any, ...]]]:
    """`stream` for a `values_list`, without the ORM's work on each row. JSON comes as text."""
    try:
        sql, params = values.query.sql_with_params()
    except EmptyResultSet:
        return
    yield from stream(sql, params)


def marks(values: Sequence[object]) -> str:
    return ",".join(["%s"] * len(values))


def insert_many(table: str, columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    if not rows:
        return
    # Python's SQLite driver takes longer over a None than over a value, and most columns hold nothing else.
    by_column = dict(zip(columns, zip(*rows, strict=True), strict=True))
    filled = {name: values for name, values in by_column.items() if values.count(None) < len(rows)}
    columns, rows = list(filled), list(zip(*filled.values(), strict=True))
    target = f"{table} ({','.join(columns)})"
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if on_postgres():
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            cursor.executemany(f"INSERT INTO {target} VALUES ({marks(columns)})", rows)


def chunked(values: Iterable[T], size: int = CHUNK_ROWS) -> Iterator[list[T]]:
    iterator = iter(values)
    while chunk := list(islice(iterator, size)):
        yield chunk


@contextmanager
def one_moment() -> Iterator[None]:
    """Every read inside sees the database as the first did. Nothing can be written, and no writer has to wait.

    Within a transaction, or another of these, it leaves things as they are.
    """
    connection.ensure_connection()
    if connection.in_atomic_block:
        yield
    elif on_postgres():
        with transaction.atomic():
            execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield
    elif connection.connection.in_transaction:
        yield
    else:
        # Straight to the driver: Django's transactions begin by taking the write lock.
        driver = connection.connection
        driver.execute("PRAGMA query_only = ON")
        try:
            driver.execute("BEGIN DEFERRED")
            yield
        finally:
            driver.rollback()
            driver.execute("PRAGMA query_only = OFF")


@contextmanager
def exclusively(name: str) -> Iterator[None]:
    """Wait for a lock shared by every process on this database. A process that dies lets go of it."""
    if on_postgres():
        key = zlib.crc32(name.encode())
        query("SELECT pg_advisory_lock(%s)", [key])
        try:
            yield
        finally:
            query("SELECT pg_advisory_unlock(%s)", [key])
    else:
        with Path(f"{connection.settings_dict['NAME']}.{name}.lock").open("ab") as file:
            locks.lock(file, locks.LOCK_EX)
            yield
