"""How many of a study's slots are filled."""

from typing import NamedTuple

from django.db.models import Count, F, Q, Sum

from annotation.studies.models import Slot


class Coverage(NamedTuple):
    items: int
    wanted: int
    filled: int
    leased: int
    complete_items: int


def coverage_of(study_id: int) -> Coverage:
    # "+ 0": sorting is faster than following the item's index all over the table.
    by_item = Slot.objects.filter(study_id=study_id).values(of_item=F("item_id") + 0)
    counts = by_item.annotate(slots=Count("*"), answered=Count("id", filter=Q(filled=True)), held=Count("participant"))
    totals = counts.aggregate(
        items=Count("of_item"),
        wanted=Sum("slots"),
        filled=Sum("answered"),
        leased=Sum(F("held") - F("answered")),
        complete_items=Count("of_item", filter=Q(answered=F("slots"))),
    )
    return Coverage(**{name: int(total or 0) for name, total in totals.items()})
