"""Doing work for its result alone, so that a dry run counts exactly what the real one would do."""

import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TypeVar

from django.db import OperationalError, connection, connections, transaction

from benchmarks.store.db import execute, on_postgres

T = TypeVar("T")


def rehearse(work: Callable[[], T]) -> T:
    """Nothing that the work writes is kept, and no rater waits for it."""
    if on_postgres() or connection.in_atomic_block:
        with transaction.atomic():
            result = work()
            transaction.set_rollback(True)
        return result
    # On SQLite such a transaction would hold every rater's lock. Most work writes nothing, and so needs no copy.
    try:
        with _read_only():
            return work()
    except OperationalError as error:
        if getattr(error.__cause__, "sqlite_errorcode", None) != sqlite3.SQLITE_READONLY:
            raise
    with _on_a_copy():
        return work()


@contextmanager
def _read_only() -> Iterator[None]:
    execute("PRAGMA query_only = ON")
    try:
        yield
    finally:
        execute("PRAGMA query_only = OFF")


@contextmanager
def _on_a_copy() -> Iterator[None]:
    """For this thread only."""
    original = connections["default"]
    # Beside the database, which is as private as its contents need.
    with tempfile.TemporaryDirectory(prefix=".rehearsal-", dir=Path(original.settings_dict["NAME"]).parent) as folder:
        copy = original.copy()
        copy.settings_dict["NAME"] = Path(folder) / "copy.sqlite3"
        with closing(sqlite3.connect(copy.settings_dict["NAME"])) as file:
            original.connection.backup(file)
        connections["default"] = copy
        try:
            yield
        finally:
            connections["default"] = original
            copy.close()
