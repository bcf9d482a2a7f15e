"""Having people check the grader: in a study, or on a sheet."""

from pathlib import Path
from typing import IO, NamedTuple

import msgspec
from django.db.models import Count, Q

from annotation.raters.rater import Ending
from annotation.studies import lifecycle
from annotation.studies.models import Slot, Study
from benchmarks.errors import UserError
from benchmarks.kinds.qa import audits
from benchmarks.output.sheets import write_csv, write_workbook
from benchmarks.store.models import Dataset, Source
from benchmarks.store.writing.batch import add_rows

SHEET_FORMATS = ("xlsx", "csv", "jsonl")
MOST_ANSWERS = 10_000


class Progress(NamedTuple):
    source: str
    drawn: int
    marked: int


def progress(dataset: Dataset) -> list[Progress]:
    is_marked = Q(audit__in=audits.marks(dataset.id).values("item__key"))
    by_source = audits.drawn(dataset.id).values_list("source__name").order_by("source_id")
    return [Progress(*row) for row in by_source.annotate(Count("id"), marked=Count("id", filter=is_marked))]


def studies_of(dataset: Dataset) -> list[Study]:
    studies = Study.ready().filter(dataset=dataset).order_by("id")
    return [study for study in studies if audits.ASK in study.rules.protocol.asks]


def open_study(name: str, size: int) -> int:
    """The id of an open study of all that is drawn and not yet marked."""
    dataset, unmarked = _draw(name, size)
    for study in studies_of(dataset):
        offered = Slot.objects.filter(study=study).values_list("item__key", flat=True)
        # Whoever has finished cannot go on to a reply that an abandoned page was holding at the time.
        is_under_way = (
            study.state == Study.State.OPEN and not study.participant_set.filter(ending=Ending.COMPLETE).exists()
        )
        if is_under_way and set(unmarked) <= set(offered):
            return study.id
    fields = {
        "name": _free_name(dataset),
        "dataset": name,
        "ask": audits.ASK,
        "title": "Checking answers",
        # So that the researcher can mark them all alone. For a crowd, the study can be edited.
        "raters_per_item": 1,
        "items_per_rater": len(unmarked),
        "practice": False,
    }
    return lifecycle.open_study(fields)


def write_sheet(name: str, size: int, file_format: str, file: IO[bytes]) -> None:
    dataset, unmarked = _draw(name, size)
    rows = []
    for audit in unmarked:
        case = audits.case(dataset.id, audit)
        if case:
            rows.append((*case, ""))
    if file_format == "jsonl":
        for row in rows:
            file.write(msgspec.json.encode(dict(zip(audits.SHEET_COLUMNS, row, strict=True))) + b"\n")
    elif file_format == "csv":
        write_csv(file, [audits.SHEET_COLUMNS, *rows])
    else:
        write_workbook(
            file,
            [("audit", [audits.SHEET_COLUMNS, *rows])],
            {"audit": 20, "item": 16, "question": 50, "key": 30, "reply": 70},
        )


def write_sheet_to(name: str, size: int, file_format: str, path: Path) -> None:
    with path.open("wb") as file:
        write_sheet(name, size, file_format, file)


def _draw(name: str, size: int) -> tuple[Dataset, list[str]]:
    from benchmarks.kinds.qa.audit_sample import draw

    dataset = Dataset.named(name)
    if not dataset.kind.audit_ask:
        raise UserError(f"Only answers to questions can be audited, and {name} holds {dataset.kind.title}.")
    if not 2 <= size <= MOST_ANSWERS:
        raise UserError(f"An audit takes from 2 to {MOST_ANSWERS:,} answers of each source.")
    draw(dataset, size)
    unmarked = audits.unmarked(dataset.id)
    if not unmarked:
        raise UserError(
            f"All that a sample of {size:,} holds has been marked. Ask for more answers, or see the report."
        )
    add_rows(name, dataset.kind, audits.case_items(dataset.id, unmarked))
    return dataset, unmarked


def _free_name(dataset: Dataset) -> str:
    taken = set(Study.objects.values_list("name", flat=True))
    taken.update(Source.objects.filter(dataset=dataset).values_list("name", flat=True))
    stem = f"{dataset.name[:65]} audit"
    name = stem
    number = 1
    while name in taken:
        number += 1
        name = f"{stem} {number}"
    return name
