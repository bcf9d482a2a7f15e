"""Removing a whole dataset, or one of its sources."""

from benchmarks.store import history
from benchmarks.store.correcting.plans import Plan
from benchmarks.store.history import Corrected
from benchmarks.store.models import Answer, Dataset, Entry, Item, PendingImport, Source
from benchmarks.store.removal import InUse


class RemoveDataset(Plan):
    def __init__(self, dataset: Dataset) -> None:
        super().__init__(dataset)
        self.question = f"Remove the dataset {dataset.name}"
        self.done = f"Removed the dataset {dataset.name}"
        self.removal.item_ids = set(Item.objects.filter(dataset=dataset).values_list("id", flat=True))
        self.removal.source_ids = set(Source.objects.filter(dataset=dataset).values_list("id", flat=True))
        self.removal.answer_ids = {answer.id for answer in self.removal.stored}

    def take_effect(self, by: str) -> None:
        hide_dataset(self.dataset)


def hide_dataset(dataset: Dataset) -> None:
    """Everything else is reached through the dataset, and is swept away with it."""
    Dataset.objects.filter(id=dataset.id).update(batch=PendingImport.objects.create().id)


class RemoveSource(Plan):
    def __init__(self, source: Source, in_use: InUse, noun: str = "source") -> None:
        super().__init__(source.dataset)
        self.question = f"Remove the {noun} {source.name} from {self.dataset.name}"
        self.done = f"Removed the {noun} {source.name}"
        removal = self.removal
        removal.source_ids = {source.id}
        removal.answer_ids = {answer.id for answer in removal.stored if answer.source_id == source.id}
        about = Item.objects.filter(dataset=self.dataset).about([source.id])
        removal.add_items(set(about.values_list("id", flat=True)))
        removal.add_what_rests_on_it(in_use)

    def prepare(self) -> None:
        self.by_people = len(self.removal.ids_among(Answer.objects.by_people()))

    def take_effect(self, by: str) -> None:
        history.record(self.dataset, Entry.Action.REMOVE, self.done, by, {Corrected.REMOVED: self.by_people})
        super().take_effect(by)
