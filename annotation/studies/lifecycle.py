"""Checking a protocol, and making a study of it."""

import secrets
import time
import tomllib
import unicodedata
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from django.db import transaction
from django.db.models import Count, Max

from annotation.studies import training
from annotation.studies.models import ProtocolVersion, Slot, Study
from annotation.studies.page import Page, get_page
from annotation.studies.platforms.choosing import platform_of
from annotation.studies.protocol import Protocol
from benchmarks import schemas
from benchmarks.errors import UserError
from benchmarks.files.blaming import blaming
from benchmarks.files.documents import Document
from benchmarks.store.db import chunked, exclusively, execute, insert_many, on_postgres
from benchmarks.store.design import Design, record_design
from benchmarks.store.kind_rules import all_kinds
from benchmarks.store.models import Answer, Dataset, Item, Source
from benchmarks.store.rows import Role, Who
from benchmarks.store.writing.batch import add_rows

MOST_SLOTS = 20_000_000
EDITED_MEANWHILE = "Nothing was saved, because this study was edited after you opened the form."


def create_from_file(path: Path) -> Study:
    with blaming(Document(path, str(path))):
        text = unicodedata.normalize("NFC", path.read_text("utf-8-sig"))
        try:
            fields = tomllib.loads(text)
        except ValueError as error:  # a TOMLDecodeError, or an integer that is too long for Python
            raise UserError(f"not valid TOML: {error}") from None
        dataset, protocol = check(fields)
    return create(dataset, protocol)


def check(fields: dict[str, Any]) -> tuple[Dataset, Protocol]:
    if not isinstance(fields.get("dataset"), str) or "name" not in fields:
        raise UserError("a study needs a `name` and a `dataset`, both in quotes")
    dataset = Dataset.named(fields["dataset"])
    pages = pages_for(dataset)
    page = next((page for page in pages if fields.keys() <= set(page.protocol.__struct_fields__)), pages[0])
    dataset.kind_name = page.kind.name
    return dataset, parse(fields, page)


def pages_for(dataset: Dataset) -> list[Page]:
    """The kinds of study that the dataset allows, the likeliest first."""
    if not dataset.provisional:
        return [get_page(dataset.kind_name)]
    pages = [get_page(kind.name) for kind in all_kinds() if kind.uses_responses]
    return sorted(pages, key=lambda page: not page.suits(dataset))


def open_study(fields: dict[str, Any]) -> int:
    return create(*check(fields)).id


def parse(fields: dict[str, Any], page: Page) -> Protocol:
    return schemas.parse(fields, page.protocol, f"a study of {page.kind.title}")


def create(dataset: Dataset, protocol: Protocol, state: str = Study.State.OPEN) -> Study:
    with exclusively("study"):
        if dataset.provisional:
            add_rows(dataset.name, dataset.kind, ())
        for unfinished in Study.objects.filter(state=Study.State.PREPARING):
            _discard(unfinished)
        if Study.objects.filter(name=protocol.name).exists():
            raise UserError(f"There is already a study named {protocol.name!r}.")
        if Source.with_pending.filter(dataset=dataset, name=protocol.name).exists():
            raise UserError(f"{dataset.name} already has answers under the name {protocol.name!r}. Choose another.")
        protocol = _prepared(dataset, protocol, Counter())
        with transaction.atomic():
            source = Source.objects.create(
                dataset=dataset, name=protocol.name, who=Who.PEOPLE, attempts=protocol.budget
            )
            study = Study.objects.create(name=protocol.name, slug=secrets.token_hex(8), dataset=dataset, source=source)
        try:
            _add_version(study, protocol, Counter())
            study.state = state
            study.save(update_fields=["state"])
        except BaseException:
            _discard(study)
            raise
    return study


def check_revision(study: Study, protocol: Protocol) -> None:
    old = study.rules.protocol
    for name in (*protocol.fixed, *protocol.rising):
        before, after = getattr(old, name), getattr(protocol, name)
        if after != before and (name in protocol.fixed or after < before):
            raise UserError(
                f"`{name}` cannot be {'changed' if name in protocol.fixed else 'lowered'} once a study exists."
            )


def revise(study: Study, protocol: Protocol, based_on: int | None = None) -> None:
    """New arrivals get the new version. Those at work keep theirs. `based_on` is the version that was edited."""
    with exclusively("study"):
        study = Study.objects.get(id=study.id)
        if based_on is not None and based_on != study.version:
            if protocol == study.rules.protocol:  # this very edit: it was sent twice, or its job was begun again
                return
            raise UserError(EDITED_MEANWHILE)
        check_revision(study, protocol)
        already = Counter(dict(Slot.objects.filter(study=study).values_list("item_id").annotate(Count("id"))))
        _add_version(study, _prepared(study.dataset, protocol, already), already)


def set_state(study: Study, state: str) -> None:
    if state not in (Study.State.OPEN, Study.State.PAUSED, Study.State.CLOSED):
        raise UserError("A study can be set to open, paused or closed.")
    study.state = state
    study.save(update_fields=["state"])


def delete(study: Study) -> None:
    with exclusively("study"), transaction.atomic():
        list(study.participant_set.select_for_update())  # nobody at work answers between the check and the deletion
        if Answer.with_pending.filter(source=study.source).exists() or study.state == Study.State.OPEN:
            raise UserError("Only a study that is not open and has no answers can be deleted.")
        _discard(study)


def _discard(study: Study) -> None:
    with transaction.atomic():
        study.delete()
        study.source.delete()


def _prepared(dataset: Dataset, protocol: Protocol, already: Counter[int]) -> Protocol:
    """The completed protocol, if it is within the limit. `already` has the study's slots for each item."""
    page = get_page(dataset.kind_name)
    protocol = page.prepare(dataset, protocol)
    total = already.total()
    for bundle in page.for_asks(protocol.asks).wanted(dataset, protocol, already.copy()):
        total += len(bundle)
        _check_size(total)
    return protocol


def _check_size(slots: int) -> None:
    if slots > MOST_SLOTS:
        raise UserError(f"A study may want up to {MOST_SLOTS:,} answers. Use `sample` or fewer raters.")


def _add_version(study: Study, protocol: Protocol, already: Counter[int]) -> None:
    page = get_page(study.dataset.kind_name).for_asks(protocol.asks)
    practice = training.practice_items(study.dataset, protocol)
    checks, wanted_checks = training.check_items(study.dataset, protocol, page)
    codes = {name: getattr(protocol, name) or secrets.token_hex(4).upper() for name in platform_of(protocol).made_codes}
    protocol = msgspec.structs.replace(protocol, checks=wanted_checks, **codes)
    families = _add_slots(study, page, protocol, already)
    with transaction.atomic():
        study.version += 1
        ProtocolVersion.objects.create(
            study=study,
            number=study.version,
            protocol=msgspec.to_builtins(protocol),
            quota=min(protocol.items_per_rater, families),
            practice=practice,
            checks=checks,
            created=time.time(),
        )
        study.save(update_fields=["version"])


def _add_slots(study: Study, page: Page, protocol: Protocol, already: Counter[int]) -> int:
    """Add the slots that the study lacks. Returns how many items one rater could be given, up to their number."""
    stored = Slot.objects.filter(study=study)
    start = (stored.aggregate(last=Max("position"))["last"] or 0) if study.version else 0
    families = set(stored.values_list("family", flat=True).distinct()[: protocol.items_per_rater] if already else ())

    def slots() -> Iterator[tuple[int, ...]]:
        position = start
        for bundle in page.wanted(study.dataset, protocol, already):
            end = position + len(bundle)
            for item_id, family in bundle:
                position += 1
                if len(families) < protocol.items_per_rater:
                    families.add(family)
                yield study.id, item_id, family, position, end
            _check_size(position - start)  # an import may have added items since they were counted

    with exclusively("import"):
        if not study.version:  # within the lock, so that the record and the slots see the same items
            record_design(study.source, _design(study.dataset, page, protocol))
        for chunk in chunked(slots(), 5000):
            with transaction.atomic():
                insert_many("annotation_slot", ("study_id", "item_id", "family", "position", "bundle_end"), chunk)
    if not families:
        raise UserError(f"{study.dataset.name} has no items that fit this study.")
    if on_postgres():
        execute("ANALYZE annotation_slot")
    return len(families)


def _design(dataset: Dataset, page: Page, protocol: Protocol) -> Design:
    offered = Item.objects.filter(dataset=dataset, role=Role.SCORED, ask__in=protocol.asks)
    last_item = offered.order_by("id").values_list("key", "ask").last() or ("", "")
    only = {name.casefold(): value for name, value in protocol.only.items()}
    return Design(only, last_item, page.reference(protocol))
