import sqlite3
from pathlib import Path

import pytest
from django.core.files import locks
from django.db import IntegrityError, connection, transaction

from benchmarks.store.models import PendingImport, Source

pytestmark = [pytest.mark.sqlite, pytest.mark.django_db(transaction=True)]


def test_a_lone_insert_is_committed_before_the_lock_is_let_go(monkeypatch):
    other, unlock, visible = sqlite3.connect(connection.settings_dict["NAME"]), locks.unlock, []

    def look_and_unlock(file):
        visible.append(other.execute("SELECT id FROM benchmarks_pendingimport").fetchall())
        unlock(file)

    with monkeypatch.context() as patch:
        patch.setattr(locks, "unlock", look_and_unlock)
        made = PendingImport.objects.create()
    other.close()
    assert visible == [[(made.id,)]]


def test_a_failed_commit_lets_go_of_the_lock():
    with pytest.raises(IntegrityError), transaction.atomic():
        Source.objects.create(dataset_id=404)  # foreign keys are checked at the commit
    with Path(f"{connection.settings_dict['NAME']}.write.lock").open("ab") as file:
        assert locks.lock(file, locks.LOCK_EX | locks.LOCK_NB)


def test_a_commit_is_flushed_past_the_drives_cache():
    with connection.cursor() as cursor:
        assert cursor.execute("PRAGMA fullfsync").fetchone() == (1,)
