"""Storing the items that a study or a model's run asks a kind for. An import stores them within its own batch."""

from itertools import chain

from benchmarks.store.kind_rules import ItemRequest
from benchmarks.store.models import Dataset
from benchmarks.store.writing.batch import add_rows


def store_items(dataset: Dataset, request: ItemRequest) -> None:
    rows = iter(dataset.kind.make_items(dataset.id, request))
    first = next(rows, None)
    if first is not None:  # even an empty write would wait for any import, and outdate the reports
        add_rows(dataset.name, dataset.kind, chain([first], rows))
