"""Items exactly as they are stored, one JSON object each."""

from typing import IO

import msgspec

from benchmarks.store.design import design_of
from benchmarks.store.items import COLUMNS, every
from benchmarks.store.models import Dataset, Source


def write_items(dataset: Dataset, file: IO[bytes]) -> None:
    designs = {source.name: design_of(source) for source in Source.objects.filter(dataset=dataset)}
    designs = {name: design for name, design in designs.items() if design}
    first = {"credit": dataset.credit, "licence": dataset.licence, "designs": designs}
    for item in every(dataset.id):
        fields = {column: value for column in COLUMNS if (value := getattr(item, column)) or column == "content"}
        file.write(msgspec.json.encode({"kind": dataset.kind_name} | fields | first) + b"\n")
        first = {}
