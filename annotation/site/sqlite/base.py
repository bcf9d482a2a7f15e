"""SQLite with every write queued on one lock that holds across processes.

SQLite's own busy handler polls, so under load some writers starve until they time out. Versions up to 3.51.2 can also
corrupt a WAL database when two connections write and checkpoint at once.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from django.core.files import locks
from django.db.backends.sqlite3 import base


class DatabaseWrapper(base.DatabaseWrapper):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.execute_wrappers.append(self._queue_lone_write)

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        self._lock_file = Path(f"{self.settings_dict['NAME']}.write.lock").open("ab")  # noqa: SIM115
        return super().get_new_connection(conn_params)

    def _queue_lone_write(self, execute: Callable[..., Any], sql: str, params: Any, many: bool, context: Any) -> Any:
        if self.connection.in_transaction or sql.lstrip().startswith(("SELECT", "PRAGMA")):
            return execute(sql, params, many, context)
        locks.lock(self._lock_file, locks.LOCK_EX)
        try:
            result = execute(sql, params, many, context)
            if " RETURNING " in sql:  # it commits only once its rows have been read
                rows = iter(result.fetchall())
                context["cursor"].fetchone = lambda: next(rows, None)
                context["cursor"].fetchall = lambda: list(rows)
            return result
        finally:
            self._release()  # keeps the lock if that statement was a BEGIN

    def _release(self) -> None:
        if self.connection and not self.connection.in_transaction:
            locks.unlock(self._lock_file)

    def _commit(self) -> None:
        try:
            super()._commit()  # type: ignore[misc]
        finally:
            self._release()

    def _rollback(self) -> None:
        try:
            super()._rollback()  # type: ignore[misc]
        finally:
            self._release()

    def _close(self) -> None:
        super()._close()  # type: ignore[misc]
        self._lock_file.close()
