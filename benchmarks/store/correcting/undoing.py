"""Undoing an entry of the history: what it added goes, and what it changed is put back."""

from collections import defaultdict

from django.db.models import Max, Q
from django.utils import timezone
from msgspec.structs import replace

from benchmarks.errors import UserError, counted
from benchmarks.store import history, item_changes, items, regrading, rewording
from benchmarks.store.correcting.plans import Plan
from benchmarks.store.correcting.removing import hide_dataset
from benchmarks.store.db import chunked
from benchmarks.store.history import Corrected
from benchmarks.store.item_changes import ItemChange
from benchmarks.store.models import Answer, Change, Dataset, Entry, Item, PendingImport, Respondent, Source
from benchmarks.store.removal import InUse, move_to_batch
from benchmarks.store.rows import Role
from benchmarks.store.writing.batch import add_made_items, made_from

WHY_NOT = {
    Entry.Action.RENAME: "is a renaming. Rename it back",
    Entry.Action.REMOVE: "is a removal, which cannot be undone. Import the answers again",
}


def plan_undoing(dataset: Dataset, number: int | None, in_use: InUse) -> Plan:
    """Without a number, of the latest entry that can be undone."""
    entries = history.entries(dataset)
    if number is None:
        chosen = [entry for entry in entries if can_be_undone(entry)]
    else:
        chosen = [entry for entry in entries if entry.number == number]
    if not chosen:
        lacking = "nothing that can be undone" if number is None else f"no entry {number}"
        raise UserError(f"The history of {dataset.name} has {lacking}.")
    entry = chosen[-1]
    if entry.undone:
        raise UserError(f"Entry {entry.number} has already been undone.")
    if entry.action in WHY_NOT:
        raise UserError(f"Entry {entry.number} {WHY_NOT[Entry.Action(entry.action)]}.")
    return UndoImport(entry, in_use) if entry.action == Entry.Action.IMPORT else UndoRetirement(entry)


def can_be_undone(entry: Entry) -> bool:
    return not entry.undone and entry.action not in WHY_NOT


class Undo(Plan):
    def __init__(self, entry: Entry) -> None:
        super().__init__(entry.dataset)
        self.entry = entry
        self.question = f"Undo entry {entry.number} of {self.dataset.name}"
        self.done = f"Undid entry {entry.number} of {self.dataset.name}"
        self.changes = Change.objects.filter(entry=entry)

    def notes(self) -> list[str]:
        return [f"That entry is: {history.in_words(self.entry)}."]

    def mark_as_undone(self, collected: int = 0) -> None:
        counts = self.entry.counts | {Corrected.REMOVED: collected} if collected else self.entry.counts
        Entry.objects.filter(id=self.entry.id).update(undone=timezone.now(), batch=0, counts=counts)


class UndoRetirement(Undo):
    way_back = "It can be retired again."

    def notes(self) -> list[str]:
        back = counted(self.changes.count(), "item")
        return [
            *super().notes(),
            f"{back} will count again, with the answers given so far. Open studies do not ask for more.",
        ]

    def take_effect(self, by: str) -> None:
        for role in Role:
            retired = Item.objects.filter(id__in=self.changes.filter(before__role=role).values("item"))
            retired.filter(role=Role.RETIRED).update(role=role)
        self.changes.delete()
        self.mark_as_undone()


class UndoImport(Undo):
    """An item that it added stays if a study or a later import needs it, and then belongs to that import."""

    way_back = "Only importing its files again reverses this."

    def __init__(self, entry: Entry, in_use: InUse) -> None:
        super().__init__(entry)
        self.batch = entry.batch
        self.later = Change.objects.filter(entry__dataset=self.dataset, entry__number__gt=entry.number)
        self.later = self.later.filter(entry__action=Entry.Action.IMPORT)
        self._refuse_if_corrected_since()
        self.revived = dict(self.changes.filter(answer__isnull=False).values_list("answer_id", "answer__item_id"))

        removal = self.removal
        removal.revived_ids = set(self.revived)
        removal.answer_ids = {answer.id for answer in removal.stored if answer.batch == self.batch}
        self.restored = self._restored_items()
        self.reworded = self._reworded_items()
        self.answered_since = self._answered_since()
        removal.answer_ids |= self.answered_since
        removal.add_what_rests_on_it(in_use)
        self.heirs = self._heirs(in_use)
        added = Item.objects.filter(dataset=self.dataset, batch=self.batch)
        removal.add_items(set(added.values_list("id", flat=True)) - self.heirs.keys())
        removal.add_what_rests_on_it(in_use)

        if not (removal.answer_ids or removal.item_ids or self.changes.exists()):
            raise UserError(
                f"Undoing entry {entry.number} would change nothing: all that it added is gone, or is needed by later "
                "imports or by a study. Undo or remove those first, correct it with `import --update`, or remove the "
                "dataset."
            )
        left = Item.objects.filter(dataset=self.dataset).count() - len(removal.item_ids)
        self.leaves_nothing = not left and not in_use.source_ids

    def _refuse_if_corrected_since(self) -> None:
        same_rows = Q(item__in=self.changes.values("item")) | Q(respondent__in=self.changes.values("respondent"))
        same_rows |= Q(item__batch=self.batch) | Q(answer__batch=self.batch) | Q(respondent__batch=self.batch)
        number = self.later.filter(same_rows).aggregate(last=Max("entry__number"))["last"]
        if number:
            raise UserError(f"Entry {number} has since corrected some of its rows. Undo that one first.")

    def _reworded_items(self) -> set[int]:
        reworded = rewording.reworded_by(self.dataset, self.restored.values())
        if self.revived:
            revived = self.revived.keys()
            reworded |= self.dataset.kind.links.resting_on(self.dataset.id, revived, revived).showing
        return reworded

    def _answered_since(self) -> set[int]:
        """What people said here of the corrected wording cannot count for the earlier one."""
        made = self.entry.made.timestamp()
        return {
            answer.id
            for answer in self.removal.stored
            if answer.item_id in self.reworded and answer.created and answer.created > made
        }

    def _heirs(self, in_use: InUse) -> dict[int, int]:
        """For each of its items that stays, the batch of the first import that needs it, or 0 if none does."""
        needed_by: dict[int, set[int]] = defaultdict(set)
        for answer in self.removal.staying():
            needed_by[answer.batch].add(answer.item_id)
        imports = set(Entry.objects.filter(dataset=self.dataset, batch__gt=0).values_list("batch", flat=True))
        stored = Item.objects.filter(dataset=self.dataset)
        for item_id, batch in stored.filter(batch__in=imports - {self.batch}).values_list("id", "batch"):
            needed_by[batch].add(item_id)
        needed_by[0] |= in_use.item_ids

        added = set(stored.filter(batch=self.batch).values_list("id", flat=True)) - self.removal.item_ids
        heirs: dict[int, int] = {}
        for batch in sorted(needed_by, key=lambda batch: (batch not in imports, batch)):
            needed = self.removal.needs.with_wholes(needed_by[batch] - self.removal.item_ids)
            for item_id in needed & added:
                heirs.setdefault(item_id, batch if batch in imports else 0)
        return self._judgments_still_asked(added, heirs) | heirs

    def _judgments_still_asked(self, added: set[int], heirs: dict[int, int]) -> dict[int, int]:
        """The first answer to an ask makes its item for every subject. They all stay while any is answered."""
        judgments = Item.objects.filter(dataset=self.dataset, batch=self.batch, ask__gt="", role=Role.SCORED)
        asks = dict(judgments.exclude(content={}).values_list("id", "ask"))
        heir_of_ask = {asks[item_id]: heir for item_id, heir in heirs.items() if item_id in asks}
        needed = self.removal.needs.needed
        going = added - heirs.keys()
        return {
            item_id: heir_of_ask[ask]
            for item_id, ask in asks.items()
            if ask in heir_of_ask and item_id in going and needed[item_id] and going.isdisjoint(needed[item_id])
        }

    def notes(self) -> list[str]:
        notes = super().notes()
        put_back = {
            "item": self.changes.filter(item__isnull=False).count(),
            "answer": len(self.revived),
            "rater's inclusion": self.changes.filter(respondent__isnull=False).count(),
        }
        if any(put_back.values()):
            listed = ", ".join(counted(count, noun) for noun, count in put_back.items() if count)
            notes.append(f"What it corrected is put back as it was: {listed}.")
        if self.answered_since:
            notes.append("The answers that people have given to the corrected wording go with it.")
        if self.entry.counts.get(Corrected.DROPPED):
            notes.append("The answers that it dropped do not come back. Import them again if you want them.")
        if self.heirs:
            notes.append(f"{counted(len(self.heirs), 'item')} will stay, for later imports or for a study.")
        if self.leaves_nothing:
            notes.append("Nothing will be left of the dataset, so it goes too.")
        return notes

    def prepare(self) -> None:
        self.collected = len(self.removal.collected_ids())
        changes = [change for change in self.restored.values() if change.affects_grades]
        unchanged = set(self.revived.values()) - {change.after.id for change in changes}
        changes += [ItemChange(item, item) for item in items.with_ids(unchanged)]
        self.grades = list(regrading.after_changes(self.dataset.kind, changes, revived=self.revived))
        self._hand_over()

    def _restored_items(self) -> dict[int, ItemChange]:
        earlier = dict(self.changes.filter(item__isnull=False).values_list("item_id", "before"))
        restored = {}
        for item in items.with_ids(earlier):
            as_it_was = replace(item, **earlier[item.id])
            as_it_was.solution = item_changes.with_rulings(as_it_was.solution, item)
            restored[item.id] = ItemChange(item, as_it_was)
        return restored

    def _hand_over(self) -> None:
        """What stays has to leave the batch before that is hidden. No report can tell."""
        by_heir = defaultdict(list)
        for item_id, heir in self.heirs.items():
            by_heir[heir].append(item_id)
        for heir, item_ids in by_heir.items():
            move_to_batch(Item, item_ids, heir)
        # The removal names those of these that go.
        Respondent.objects.filter(source__dataset=self.dataset, batch=self.batch).update(batch=0)
        Source.objects.filter(dataset=self.dataset, batch=self.batch).update(batch=0)

    def take_effect(self, by: str) -> None:
        if self.leaves_nothing:
            hide_dataset(self.dataset)
            return
        item_changes.write([change.after for change in self.restored.values()])
        rewording.count_revision(self.reworded)
        for chunk in chunked(self.revived):
            Answer.objects.filter(id__in=chunk).update(superseded=False)
        regrading.store(self.grades)
        for respondent_id, before in self.changes.filter(respondent__isnull=False).values_list("respondent", "before"):
            Respondent.objects.filter(id=respondent_id).update(**before)
        self._restore_budgets()
        self.changes.delete()
        self.mark_as_undone(self.collected)
        Dataset.objects.filter(id=self.dataset.id, batch=self.batch).update(batch=0)
        PendingImport.objects.create(id=self.batch)
        self.removal.hide(self.batch)

    def _restore_budgets(self) -> None:
        """Unless a later import gave that source answers too."""
        added_to = self.later.filter(source__isnull=False).values("source")
        budgets = self.changes.filter(source__isnull=False).exclude(source__in=added_to)
        for source_id, before in budgets.values_list("source", "before"):
            Source.objects.filter(id=source_id).update(**before)

    def carry_out(self, by: str) -> None:
        super().carry_out(by)
        if self.revived and not self.leaves_nothing:
            add_made_items(self.dataset, made_from(self.dataset.kind, self.revived))
