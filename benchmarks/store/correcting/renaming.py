"""Giving a dataset or a source another name. Nothing is lost, and renaming it back puts everything as it was."""

from collections.abc import Iterator

from django.db import connection, transaction
from msgspec.structs import replace

from benchmarks import limits
from benchmarks.errors import UserError
from benchmarks.store import history, items
from benchmarks.store.db import to_json
from benchmarks.store.design import design_of, record_design
from benchmarks.store.models import Dataset, Entry, Item, Source
from benchmarks.store.rows import ItemRow
from benchmarks.store.writing.batch import check_dataset_name


def rename_dataset(dataset: Dataset, name: str, by: str) -> str:
    check_dataset_name(name)
    if Dataset.with_pending.filter(name=name).exists():
        raise UserError(f"There is already a dataset named {name!r}.")
    done = f"Renamed the dataset {dataset.name} to {name}"
    with transaction.atomic():
        Dataset.objects.filter(id=dataset.id).update(name=name)
        history.record(dataset, Entry.Action.RENAME, done, by)
        dataset.touch()
    return done


class SourceRenaming:
    """Items refer to a source by its id. Only the names by which files call those items have to follow."""

    def __init__(self, source: Source, name: str) -> None:
        dataset = source.dataset
        if not name or len(name) > limits.NAME_CHARACTERS or not name.isprintable():
            raise UserError(f"A source's name takes from 1 to {limits.NAME_CHARACTERS} printable characters.")
        if Source.objects.filter(dataset=dataset, name=name).exists():
            raise UserError(
                f"{dataset.name} already has a source named {name!r}. To join the two, remove {source.name} and "
                "import its answers again under that name."
            )
        self.source = source
        self.name = name
        self.items = dict(self._renamed_items())
        self._check_keys()

    def _renamed_items(self) -> Iterator[tuple[tuple[str, str], ItemRow]]:
        """Each under its key and ask so far."""
        dataset = self.source.dataset
        about = Item.objects.filter(dataset=dataset).about([self.source.id])
        for item in items.with_ids(about.values_list("id", flat=True)):
            yield (item.key, item.ask), dataset.kind.links.renamed(item, self.source.name, self.name)

    def _check_keys(self) -> None:
        if any(len(item.key) > limits.NAME_CHARACTERS for item in self.items.values()):
            raise UserError(f"That name would make an item's name longer than {limits.NAME_CHARACTERS} characters.")

    def take_effect(self, by: str, noun: str = "source") -> str:
        """The caller holds a transaction."""
        dataset = self.source.dataset
        old_name = self.source.name
        Source.objects.filter(id=self.source.id).update(name=self.name)
        with connection.cursor() as cursor:
            rows = [(item.key, to_json(item.tags), item.id) for item in self.items.values()]
            cursor.executemany("UPDATE benchmarks_item SET key = %s, tags = %s WHERE id = %s", rows)
        self._rename_in_designs(old_name)
        done = f"Renamed the {noun} {old_name} to {self.name}"
        history.record(dataset, Entry.Action.RENAME, done, by)
        dataset.touch()
        return done

    def _rename_in_designs(self, old_name: str) -> None:
        """A design is kept as a published ZIP gives it, by names."""
        for source in Source.objects.filter(dataset=self.source.dataset):
            design = design_of(source)
            if not design:
                continue
            if design.reference == old_name:
                design = replace(design, reference=self.name)
            last_item = self.items.get(design.last_item)
            if last_item:
                design = replace(design, last_item=(last_item.key, last_item.ask))
            record_design(source, design)
