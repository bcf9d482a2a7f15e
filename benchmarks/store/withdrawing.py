"""Emptying the items that showed an erased person's answers.

They are not deleted: others have been paid to answer them, and someone may have one on their screen.
"""

from collections.abc import Sequence

from benchmarks.store import items
from benchmarks.store.models import Answer, Change, Dataset, Item
from benchmarks.store.rows import Role

NOTICE = "This answer has been withdrawn. Choose any grade to go on; it will not be counted."


def withdraw(item_ids: Sequence[int]) -> None:
    """The caller holds a transaction."""
    for item_id in item_ids:
        item = items.load(item_id)
        if "text" in item.content:
            item.content["text"] = NOTICE
        item.role = Role.WITHDRAWN
        item.solution = {}  # so that nobody fails it, if it was a check
        Item.objects.filter(id=item_id).update(
            content=item.content, solution=item.solution, role=item.role, digest=item.digest()
        )
    Change.objects.filter(item_id__in=item_ids).delete()
    # The labels stay. A judge's prompt quotes the item, and any reply or explanation may.
    Answer.objects.filter(item_id__in=item_ids).update(raw="", explanation="", detail=None, former=None)
    for dataset in Dataset.objects.filter(item__in=item_ids).distinct():
        dataset.touch()
