"""Items exactly as they are stored, one JSON object each."""

from typing import IO, Any

import msgspec

from benchmarks.store.design import design_of
from benchmarks.store.items import COLUMNS, every
from benchmarks.store.models import Dataset, Item, Source
from benchmarks.store.rows import Role


def write_items(dataset: Dataset, file: IO[bytes]) -> None:
    """Without the retired ones. The first line also has what holds for the whole dataset."""
    designs = {source.name: design_of(source) for source in Source.objects.filter(dataset=dataset)}
    about_all: dict[str, Any] = {
        "credit": dataset.credit,
        "licence": dataset.licence,
        "designs": {name: design for name, design in designs.items() if design},
        "questions": dataset.questions,
    }
    for item in every(Item.objects.throughout(dataset.id).exclude(role=Role.RETIRED)):
        fields = {column: getattr(item, column) for column in COLUMNS}
        filled = {column: value for column, value in fields.items() if value or column == "content"}
        file.write(msgspec.json.encode({"kind": dataset.kind_name} | filled | about_all) + b"\n")
        about_all = {}
