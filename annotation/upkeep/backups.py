"""Writing a backup file, and checking and restoring one."""

import os
import shutil
import sqlite3
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection, transaction

from annotation.jobs.models import Job
from annotation.upkeep import copying, formats
from benchmarks.errors import UserError
from benchmarks.store.db import exclusively, on_postgres
from benchmarks.store.models import Dataset
from benchmarks.store.sweeping import sweep

MARK, MARK_AT = b"Evnf", 68  # the application id in an SQLite file's header
INTERRUPTED = "It had not finished when the backup was made. Start it again."


def back_up(path: Path) -> None:
    if not path.parent.is_dir():
        raise UserError(f"{path}: there is no folder {path.parent}.")
    if path.exists() and not _is_backup(path):
        raise UserError(f"{path} exists and is not a backup, so it was left alone. Choose another name.")
    with _draft(path.parent, f"{path} could not be written") as draft:
        if on_postgres():
            _migrate(draft)
        with closing(sqlite3.connect(draft)) as file:
            file.execute("PRAGMA fullfsync=ON")
            if on_postgres():
                copying.from_postgres(file)
            else:
                connection.ensure_connection()
                connection.connection.backup(file)  # one read snapshot, without the write lock
            file.execute("PRAGMA journal_mode=DELETE")  # one file, with no log beside it
            file.execute(f"PRAGMA application_id={int.from_bytes(MARK)}")
        draft.chmod(0o600)
        draft.replace(path)


def restore(path: Path) -> None:
    path.stat()  # a missing file gets the system's own message
    if not _is_backup(path):
        raise UserError(f"{path} is not a file that `evenfield backup` wrote.")
    with exclusively("import"), _draft(settings.HOME, f"{path} is damaged or cut short") as draft:
        # An account that nobody has used is not data: `serve` makes one by itself.
        if Dataset.objects.exists() or User.objects.exclude(last_login=None).exists():
            raise UserError("This installation holds data. Restore into a new EVENFIELD_HOME or an empty database.")
        shutil.copyfile(path, draft)
        _check(draft, path)
        _migrate(draft)
        with closing(sqlite3.connect(draft)) as file, transaction.atomic():
            copying.to_installation(file)
            # Uploads are in no backup, and a model's run should not start spending money unasked.
            Job.objects.filter(state__in=["waiting", "running"]).update(state="failed", result=INTERRUPTED)
            sweep()


def _is_backup(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(MARK_AT + len(MARK))[MARK_AT:] == MARK


@contextmanager
def _draft(folder: Path, failure: str) -> Iterator[Path]:
    """The database's place in a private, temporary EVENFIELD_HOME."""
    with TemporaryDirectory(prefix=".evenfield-", dir=folder.resolve()) as home:
        try:
            yield Path(home) / "evenfield.sqlite3"
        except sqlite3.Error as error:
            raise UserError(f"{failure}: {error}.") from None


def _check(draft: Path, path: Path) -> None:
    with closing(sqlite3.connect(draft)) as file:
        [[size]] = file.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
        if size != draft.stat().st_size or file.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise sqlite3.DatabaseError("some of its pages cannot be read")
        if formats.is_newer(file.execute("SELECT app, name FROM django_migrations").fetchall()):
            raise UserError(f"{path} is from a newer release. Upgrade Evenfield, then restore it.")


def _migrate(draft: Path) -> None:
    """In a process of its own, where a data migration cannot reach the installation's database."""
    done = subprocess.run(
        [sys.executable, "-m", "django", "migrate", "--skip-checks"],
        cwd=settings.PACKAGE.parent,
        env=os.environ | {"EVENFIELD_HOME": str(draft.parent), "DATABASE_URL": ""},
        capture_output=True,
        text=True,
    )
    if done.returncode:
        reason = done.stderr.strip().rpartition("\n")[2]
        raise UserError(f"The backup's tables could not be brought up to date: {reason}")
