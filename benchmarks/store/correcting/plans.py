"""A correction is planned first, so that the user can be told what will go."""

from django.db import transaction

from benchmarks.store.models import Dataset, PendingImport
from benchmarks.store.removal import Removal
from benchmarks.store.sweeping import sweep


class Plan:
    """Making one changes nothing."""

    question: str  # such as "Remove the dataset x"
    done: str  # such as "Removed the dataset x"
    heading = "These will go"
    way_back = "This cannot be reversed."
    keeps_rows = False

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self.removal = Removal(dataset)

    def going(self) -> list[str]:
        return self.removal.lines()

    def notes(self) -> list[str]:
        """What else the user should know."""
        return []

    def carry_out(self, by: str) -> None:
        """It takes effect in one transaction. The hidden rows are deleted afterwards, in many short ones."""
        self.prepare()
        with transaction.atomic():
            self.take_effect(by)
            self.dataset.touch()
        sweep()

    def prepare(self) -> None:
        """Any slow work, before the transaction."""

    def take_effect(self, by: str) -> None:
        self.removal.hide(PendingImport.objects.create().id)
