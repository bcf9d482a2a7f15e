"""Items whose raters see something else after a correction."""

from collections.abc import Collection, Iterable

from django.db.models import F

from benchmarks.store.db import chunked
from benchmarks.store.item_changes import ItemChange
from benchmarks.store.models import Dataset, Item


def reworded_by(dataset: Dataset, changes: Collection[ItemChange]) -> set[int]:
    """The items themselves, those that show them as their parent, and those that quote them with their keys."""
    reworded = [change.before for change in changes if change.is_reworded]
    item_ids = {item.id for item in reworded}
    for keys in chunked(item.key for item in reworded):
        item_ids.update(Item.objects.filter(dataset=dataset).children_of(keys).values_list("id", flat=True))
    regraded = {change.before.id for change in changes if change.affects_grades}
    return item_ids.union(dataset.kind.links.quoting(dataset.id, regraded))


def count_revision(item_ids: Iterable[int]) -> None:
    """By this, a rater's step can tell that the item on their screen is out of date."""
    for chunk in chunked(item_ids):
        Item.objects.filter(id__in=chunk).update(revision=F("revision") + 1)
