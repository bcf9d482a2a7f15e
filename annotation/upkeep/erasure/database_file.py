"""Getting deleted rows out of the database's own files."""

import time

from django.db import DatabaseError

from annotation.jobs.offload import offload
from benchmarks.errors import UserError
from benchmarks.store.db import exclusively, execute, on_postgres, query

PAUSE_SECONDS = 0.2
TRIES_AT_ONCE = 25
TRIES_LATER = 18_000  # an hour's worth


def purge_deleted_rows() -> None:
    if on_postgres():
        # The planner's statistics hold samples of each column.
        execute("ANALYZE annotation_participant, annotation_job, benchmarks_respondent, benchmarks_overruling")
        execute("ANALYZE benchmarks_answer, benchmarks_item")
        return
    try:
        # `secure_delete` blanks a row where it is, but not the traces of it in pages that it was moved from.
        execute("VACUUM")
    except DatabaseError as error:
        raise UserError(
            f"The participant is erased, but the database's file could not be written anew: {error}. "
            "It may hold traces of them until the next erasure."
        ) from None
    finally:
        if not empty_log(TRIES_AT_ONCE):
            offload(empty_log, TRIES_LATER)


def empty_log(tries: int) -> bool:
    """SQLite's log keeps old pages, and cannot be emptied while a report or a backup is still reading them."""
    [(usual_timeout,)] = query("PRAGMA busy_timeout")
    query("PRAGMA busy_timeout = 0")  # to wait inside the checkpoint would be to hold up every writer
    try:
        for _ in range(tries):
            with exclusively("write"):  # the lock on which writers queue
                [(is_busy, _, _)] = query("PRAGMA wal_checkpoint(TRUNCATE)")
            if not is_busy:
                return True
            time.sleep(PAUSE_SECONDS)
        return False
    finally:
        query(f"PRAGMA busy_timeout = {usual_timeout:d}")
