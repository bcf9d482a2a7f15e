"""A retired item keeps its rows, but no report, export or study uses it."""

from collections.abc import Iterable

from benchmarks.store import history
from benchmarks.store.db import chunked
from benchmarks.store.models import Change, Dataset, Entry, Item
from benchmarks.store.needs import Needs
from benchmarks.store.rows import Role


def roles_in_service(item_ids: Iterable[int]) -> dict[int, str]:
    """Of those that are neither retired nor withdrawn."""
    roles: dict[int, str] = {}
    for chunk in chunked(item_ids):
        in_service = Item.with_pending.filter(id__in=chunk).exclude(role__in=[Role.RETIRED, Role.WITHDRAWN])
        roles.update(in_service.values_list("id", "role"))
    return roles


def retire(entry: Entry, roles: dict[int, str]) -> None:
    history.keep_changes(entry, (Change(item_id=item_id, before={"role": role}) for item_id, role in roles.items()))
    for chunk in chunked(roles):
        Item.with_pending.filter(id__in=chunk).update(role=Role.RETIRED)


def retire_new_parts(dataset: Dataset) -> None:
    """A new pair on a retired prompt, say, joins it, and comes back with it."""
    entries = list(Entry.objects.filter(dataset=dataset, action=Entry.Action.RETIRE, undone=None))
    if entries:
        needs = Needs(dataset)
        for entry in entries:
            retired = Change.objects.filter(entry=entry).values_list("item_id", flat=True)
            retire(entry, roles_in_service(needs.with_parts(retired)))
