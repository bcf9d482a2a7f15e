"""The one place where slots are added and dropped. A rater's step only takes, fills and gives back those that exist."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from django.db import transaction
from django.db.models import Count, F, Max, QuerySet

from annotation.studies.models import Slot, Study
from annotation.studies.page import Page, page_of
from annotation.studies.protocol import Protocol
from annotation.studies.serving_order import Wanted
from benchmarks.errors import UserError
from benchmarks.store.db import chunked, exclusively, execute, insert_many, on_postgres
from benchmarks.store.design import Design, record_design
from benchmarks.store.models import Answer, Dataset, Item

MOST_SLOTS = 20_000_000
SLOTS_A_TRANSACTION = 5000
COLUMNS = ("study_id", "item_id", "family", "position", "bundle_end", "chance")


class Stock(NamedTuple):
    """The slots that a study has."""

    slots: Counter[int]  # by item
    chances: dict[int, float | None]  # by item
    last_position: int


def check_size(dataset: Dataset, protocol: Protocol, study: Study | None = None) -> None:
    """Refuse a protocol that would take a study, or a new one, over the limit. Nothing is written."""
    already = _stock(study).slots
    total = already.total()
    for bundle in _page(dataset, protocol).wanted(dataset, protocol, already):
        total += len(bundle)
        _refuse_over_the_limit(total)


def may_be_too_large(dataset: Dataset, protocol: Protocol) -> bool:
    """A quick guess, for a study whose items are yet to be made: one for each stored item and ask."""
    items = Item.with_pending.filter(dataset=dataset).count() * max(len(protocol.asks), 1)
    return items * protocol.raters_per_item > MOST_SLOTS


def top_up(study: Study, protocol: Protocol) -> int:
    """Add the slots that the study lacks under this protocol, and return how many. Calling it again adds none.

    It commits a batch at a time, so call it outside any transaction.
    """
    added = 0
    with exclusively("import"):
        if not study.version:  # within the lock, so that the record and the slots see the same items
            record_design(study.source, _design(study.dataset, protocol))
        stock = _stock(study)
        bundles = _page(study.dataset, protocol).wanted(study.dataset, protocol, stock.slots.copy())
        for chunk in chunked(_rows(study.id, bundles, stock), SLOTS_A_TRANSACTION):
            with transaction.atomic():
                insert_many(Slot._meta.db_table, COLUMNS, chunk)
            added += len(chunk)
    if added and on_postgres():
        execute(f"ANALYZE {Slot._meta.db_table}")
    return added


def quota(study: Study, protocol: Protocol) -> int:
    """How many items one rater can be given. Nobody sees two of a family."""
    families = Slot.objects.filter(study=study).values("family").distinct()
    return families[: protocol.items_per_rater].count()


def drop_slots(item_ids: Iterable[int], only_unfilled: bool) -> None:
    """Delete the slots of these items in every study, a chunk at a time. A leased slot counts as unfilled."""
    slots = Slot.objects.all()
    if only_unfilled:
        slots = slots.filter(filled=False)
    for some_items in chunked(item_ids):
        slot_ids = list(slots.filter(item_id__in=some_items).values_list("id", flat=True))
        for chunk in chunked(slot_ids):
            slots.filter(id__in=chunk).delete()


def drop_open_slots(item_id: int) -> None:
    """Whoever holds one of the item's slots keeps it."""
    Slot.objects.filter(item_id=item_id, participant=None).delete()


def reopen(answers: QuerySet[Answer]) -> None:
    """Open again, for other raters, the slots that these answers filled. Call it while the answers still exist."""
    collected = answers.filter(showing__isnull=False, respondent__participant__isnull=False)
    pairs = set(collected.values_list("respondent__participant", "item_id"))
    for chunk in chunked(sorted(pairs)):
        items_by_participant = defaultdict(list)
        for participant_id, item_id in chunk:
            items_by_participant[participant_id].append(item_id)
        with transaction.atomic():
            for participant_id, item_ids in items_by_participant.items():
                filled = Slot.objects.filter(participant_id=participant_id, item_id__in=item_ids, filled=True)
                filled.update(participant=None, filled=False)


def _page(dataset: Dataset, protocol: Protocol) -> Page:
    return page_of(dataset, protocol).for_asks(protocol.asks)


def _stock(study: Study | None) -> Stock:
    slots: Counter[int] = Counter()
    chances = {}
    last_position = 0
    if study:
        # "+ 0": sorting is faster than following the item's index all over the table.
        by_item = Slot.objects.filter(study=study).values_list(F("item_id") + 0)
        for item_id, count, chance, position in by_item.annotate(Count("id"), Max("chance"), Max("position")):
            slots[item_id] = count
            chances[item_id] = chance
            last_position = max(last_position, position)
    return Stock(slots, chances, last_position)


def _rows(study_id: int, bundles: Iterable[Iterable[Wanted]], stock: Stock) -> Iterator[tuple[float | None, ...]]:
    """The values of `COLUMNS`."""
    position = stock.last_position
    for bundle in map(list, bundles):
        bundle_end = position + len(bundle)
        _refuse_over_the_limit(bundle_end - stock.last_position)  # an import may have added items since the check
        for wanted in bundle:
            position += 1
            chance = stock.chances.get(wanted.item_id, wanted.chance)  # an item is drawn once, for all its raters
            yield study_id, wanted.item_id, wanted.family, position, bundle_end, chance


def _refuse_over_the_limit(slots: int) -> None:
    if slots > MOST_SLOTS:
        raise UserError(f"A study may want up to {MOST_SLOTS:,} answers. Use `sample` or fewer raters.")


def _design(dataset: Dataset, protocol: Protocol) -> Design:
    offered = Item.objects.scored().filter(dataset=dataset, ask__in=protocol.asks)
    last_item = offered.order_by("id").values_list("key", "ask").last() or ("", "")
    only = {name.casefold(): value for name, value in protocol.only.items()}
    return Design(only, last_item, _page(dataset, protocol).reference(protocol))
