"""Deleting hidden rows, a chunk at a time."""

from benchmarks.store.db import chunked, execute, marks, query
from benchmarks.store.models import PendingImport

TABLES = ("answer", "respondent", "source", "alias", "item", "dataset")  # those that refer come first


def discard_pending() -> None:
    """Remove what a failed or killed import wrote. The caller holds the import lock."""
    for batch in PendingImport.objects.all():
        for table in TABLES:
            for ids in chunked(
                row[0] for row in query(f"SELECT id FROM benchmarks_{table} WHERE batch = %s", [batch.id])
            ):
                execute(f"DELETE FROM benchmarks_{table} WHERE id IN ({marks(ids)})", ids)
        batch.delete()
