"""Taking an item out of reports, exports and studies. Its rows stay, so pay is unchanged and it can be undone."""

import difflib

from benchmarks.errors import UserError
from benchmarks.store import history
from benchmarks.store.correcting.plans import Plan
from benchmarks.store.history import Corrected
from benchmarks.store.models import Alias, Dataset, Entry, Item
from benchmarks.store.retirement import retire, roles_in_service


class RetireItem(Plan):
    heading = "These will leave reports, exports and studies"
    way_back = "Nobody's pay changes, and it can be undone."
    keeps_rows = True

    def __init__(self, dataset: Dataset, name: str) -> None:
        super().__init__(dataset)
        self.question = f"Retire the item {name} of {dataset.name}"
        self.done = f"Retired the item {name}"
        named = _named(dataset, name)
        self.keys = {item.key for item in named}
        item_ids = {item.id for item in named}
        item_ids.update(dataset.kind.links.quoting(dataset.id, item_ids))
        self.roles = roles_in_service(self.removal.needs.with_parts(item_ids))
        if not self.roles:
            raise UserError(f"{name} is already retired.")
        self.removal.item_ids = set(self.roles)
        self.removal.answer_ids = {answer.id for answer in self.removal.stored if answer.item_id in self.roles}

    def take_effect(self, by: str) -> None:
        entry = history.record(self.dataset, Entry.Action.RETIRE, self.done, by, {Corrected.RETIRED: len(self.keys)})
        retire(entry, self.roles)


def _named(dataset: Dataset, name: str) -> list[Item]:
    """By its key or another of its names, in all its asks. A grid puzzle's name stands for all its test inputs."""
    stored = Item.objects.filter(dataset=dataset).only("key")
    key = Alias.objects.filter(dataset=dataset, name=name).values_list("key", flat=True).first() or name
    named = list(stored.filter(key=key))
    if not named:
        candidates = stored.filter(key__startswith=name)
        named = [item for item in candidates if dataset.kind.name_columns(item.key)["item"] == name]
    if not named:
        likely = difflib.get_close_matches(name, list(stored.values_list("key", flat=True)[:5000]), 1)
        hint = f" Did you mean {likely[0]}?" if likely else ""
        raise UserError(f"{dataset.name} has no item named {name!r}.{hint}")
    return named
