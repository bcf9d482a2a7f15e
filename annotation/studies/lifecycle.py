"""Checking a protocol, and making a study of it."""

import secrets
import time
import tomllib
import unicodedata
from pathlib import Path
from typing import Any

import msgspec
from django.db import transaction

from annotation.studies import discarding, sampler, training
from annotation.studies.models import ProtocolVersion, Study
from annotation.studies.page import Page, get_page, page_of, page_with
from annotation.studies.platforms.choosing import platform_of
from annotation.studies.protocol import Protocol
from benchmarks import schemas
from benchmarks.errors import UserError
from benchmarks.files.blaming import blaming
from benchmarks.files.documents import Document
from benchmarks.store.db import exclusively
from benchmarks.store.kind_rules import KindRules
from benchmarks.store.models import Answer, Dataset, Source
from benchmarks.store.rehearsal import rehearse
from benchmarks.store.rows import Who
from benchmarks.store.writing.batch import serving

REMOVED_MEANWHILE = "Nothing was saved, because this study has been removed."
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
    page = page_with(kinds_for(dataset), fields)
    return dataset, parse(fields, page)


def kinds_for(dataset: Dataset) -> list[KindRules]:
    """The kinds of study that the dataset allows, the likeliest first."""
    kinds = dataset.possible_kinds()
    settled = [] if dataset.provisional else dataset.kind.parts
    return sorted(kinds, key=lambda kind: (kind not in settled, not get_page(kind.name).suits(dataset), kind.name))


def open_study(fields: dict[str, Any]) -> int:
    dataset, protocol = check(fields)
    return create(dataset, protocol).id


def parse(fields: dict[str, Any], page: Page) -> Protocol:
    return schemas.parse(fields, page.protocol, f"a study of {page.kind.title}")


def create(dataset: Dataset, protocol: Protocol, state: str = Study.State.OPEN) -> Study:
    with exclusively("study"):
        for unfinished in Study.objects.filter(state=Study.State.PREPARING):
            discarding.discard(unfinished)
        if Study.objects.filter(name=protocol.name).exists():
            raise UserError(f"There is already a study named {protocol.name!r}.")
        if Source.with_pending.filter(dataset=dataset, name=protocol.name).exists():
            raise UserError(f"{dataset.name} already has answers under the name {protocol.name!r}. Choose another.")
        dataset, protocol = _made_ready(dataset, protocol)
        with transaction.atomic():
            source = Source.objects.create(
                dataset=dataset, name=protocol.name, who=Who.PEOPLE, attempts=protocol.budget
            )
            study = Study.objects.create(name=protocol.name, slug=secrets.token_hex(8), dataset=dataset, source=source)
        try:
            _add_version(study, protocol)
            study.state = state
            study.save(update_fields=["state"])
        except BaseException:
            discarding.discard(study)
            raise
    return study


def remarks(study: Study) -> list[str]:
    return page_of(study.dataset, study.protocol).remarks(study.dataset, study.protocol)


def check_revision(study: Study, protocol: Protocol) -> None:
    current = study.protocol
    for name in protocol.fixed:
        if getattr(protocol, name) != getattr(current, name):
            raise UserError(f"`{name}` cannot be changed once a study exists.")
    for name in protocol.rising:
        if getattr(protocol, name) < getattr(current, name):
            raise UserError(f"`{name}` cannot be lowered once a study exists.")


def revise(study: Study, protocol: Protocol, based_on: int | None = None) -> None:
    """New arrivals get the new version. Those at work keep theirs. `based_on` is the version that was edited."""
    with exclusively("study"):
        try:
            study = Study.ready().get(id=study.id)
        except Study.DoesNotExist:
            raise UserError(REMOVED_MEANWHILE) from None
        if based_on is not None and based_on != study.version:
            if protocol == study.protocol:  # this very edit: it was sent twice, or its job was begun again
                return
            raise UserError(EDITED_MEANWHILE)
        check_revision(study, protocol)
        _add_version(study, _prepared(study.dataset, protocol, study))


def set_state(study: Study, state: str) -> None:
    if state not in (Study.State.OPEN, Study.State.PAUSED, Study.State.CLOSED):
        raise UserError("A study can be set to open, paused or closed.")
    if not Study.ready().filter(id=study.id).update(state=state):
        raise UserError(REMOVED_MEANWHILE)
    study.state = state


def delete(study: Study) -> None:
    with exclusively("study"):
        with transaction.atomic():
            list(study.participant_set.select_for_update())  # nobody at work answers between the check and the hiding
            if study.state == Study.State.OPEN or Answer.with_pending.filter(source=study.source).exists():
                raise UserError("Only a study that is not open and has no answers can be deleted.")
            discarding.hide(study)
        discarding.discard(study)


def _made_ready(dataset: Dataset, protocol: Protocol) -> tuple[Dataset, Protocol]:
    """The dataset with all that a new study needs. Where a refusal would leave much behind, it is tried out first."""
    kind = page_with(kinds_for(dataset), protocol.__struct_fields__).kind

    def make_ready() -> tuple[Dataset, Protocol]:
        served = serving(dataset, kind)
        return served, _prepared(served, protocol)

    if kind not in dataset.kind.parts or sampler.may_be_too_large(dataset, protocol):
        rehearse(make_ready)
    return make_ready()


def _prepared(dataset: Dataset, protocol: Protocol, study: Study | None = None) -> Protocol:
    """The completed protocol, if it is within the limit."""
    protocol = page_of(dataset, protocol).prepare(dataset, protocol)
    sampler.check_size(dataset, protocol, study)
    return protocol


def _add_version(study: Study, protocol: Protocol) -> None:
    page = page_of(study.dataset, protocol).for_asks(protocol.asks)
    practice = training.practice_items(study.dataset, protocol)
    checks, wanted_checks = training.check_items(study.dataset, protocol, page)
    protocol = msgspec.structs.replace(protocol, checks=wanted_checks, **_missing_codes(protocol))
    sampler.top_up(study, protocol)
    quota = sampler.quota(study, protocol)
    if not quota:
        raise UserError(f"{study.dataset.name} has no items that fit this study.")
    with transaction.atomic():
        study.version += 1
        ProtocolVersion.objects.create(
            study=study,
            number=study.version,
            protocol=msgspec.to_builtins(protocol),
            quota=quota,
            practice=practice,
            checks=checks,
            created=time.time(),
        )
        study.save(update_fields=["version"])


def _missing_codes(protocol: Protocol) -> dict[str, str]:
    """A new code for each that the platform needs and the researcher left empty."""
    needed = platform_of(protocol).made_codes
    return {name: secrets.token_hex(4).upper() for name in needed if not getattr(protocol, name)}
