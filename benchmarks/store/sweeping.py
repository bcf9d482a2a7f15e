"""Deleting hidden rows, a chunk at a time, so that no rater waits for more than one chunk."""

from collections.abc import Iterable

from django.db.models import Model

from benchmarks.store.db import chunked, execute, marks
from benchmarks.store.models import Alias, Answer, Dataset, Entry, Item, PendingImport, Respondent, Source

HIDDEN_BY_BATCH = (Entry, Answer, Respondent, Alias, Item, Source, Dataset)


def sweep() -> None:
    """What a removal has hidden, and what a failed or killed import wrote. The caller holds the import lock."""
    for batch in PendingImport.objects.all():
        for model in HIDDEN_BY_BATCH:
            _delete(model, model._base_manager.filter(batch=batch.id).values_list("id", flat=True))
        batch.delete()


def _delete(model: type[Model], ids: Iterable[int]) -> None:
    """After the rows that refer to them. Django's own cascade would be one transaction, with every row in memory."""
    relations = [
        relation for relation in model._meta.related_objects if getattr(relation.field, "db_constraint", False)
    ]
    for chunk in chunked(ids):
        for relation in relations:
            referring = relation.related_model._base_manager.filter(**{f"{relation.field.name}__in": chunk})
            _delete(relation.related_model, referring.values_list("id", flat=True))
        execute(f"DELETE FROM {model._meta.db_table} WHERE id IN ({marks(chunk)})", chunk)
