"""Checking a protocol, and making a study of it."""

import difflib
import re
import secrets
import time
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from django.conf import settings
from django.db import transaction
from django.db.models import Count, Max

from annotation.models import ProtocolVersion, Slot, Study
from annotation.page import Page
from annotation.pages import get_page
from annotation.protocol import Protocol
from benchmarks.db import chunked, exclusively, execute, insert_many, on_postgres
from benchmarks.errors import UserError
from benchmarks.importing.catalogue import digest_of
from benchmarks.importing.documents import Document
from benchmarks.importing.pipeline import Options, import_files, import_rows
from benchmarks.importing.reading import blaming
from benchmarks.importing.responses import read_responses
from benchmarks.kinds import get_kind, kind_names
from benchmarks.models import Dataset, Item, Source
from benchmarks.rows import Role, Who

MOST_SLOTS = 20_000_000
MOST_PRACTICE_ITEMS_AN_ASK = 3


def create_from_file(path: Path) -> Study:
    with blaming(Document(path, str(path))):
        try:
            fields = tomllib.loads(path.read_text("utf-8-sig"))
        except tomllib.TOMLDecodeError as error:
            raise UserError(f"not valid TOML: {error}") from None
        dataset, protocol = check(fields)
    return create(dataset, protocol)


def check(fields: dict[str, Any]) -> tuple[Dataset, Protocol]:
    if not isinstance(fields.get("dataset"), str) or "name" not in fields:
        raise UserError("a study needs a `name` and a `dataset`, both in quotes")
    dataset = Dataset.named(fields["dataset"])
    if dataset.provisional:
        pages = [get_page(name) for name in kind_names() if read_responses in get_kind(name).readers]
        fitting = [page for page in pages if fields.keys() <= set(page.protocol.__struct_fields__)] or pages
        dataset.kind_name = max(fitting, key=lambda page: page.suits(dataset)).kind.name
    return dataset, parse(fields, get_page(dataset.kind_name))


def parse(fields: dict[str, Any], page: Page) -> Protocol:
    known = page.protocol.__struct_fields__
    for name in fields.keys() - known:
        likely = difflib.get_close_matches(name, known, 1)
        hint = f"Did you mean `{likely[0]}`?" if likely else f"The settings are: {', '.join(known)}"
        raise UserError(f"`{name}` is not a setting of a study of {page.kind.title}. {hint}")
    try:
        return msgspec.convert(fields, page.protocol)
    except msgspec.ValidationError as error:
        if str(error).endswith("`$.name`"):
            raise UserError("`name` takes up to 80 letters, digits, spaces and . _ + -") from None
        raise UserError(re.sub(r"(.*) - at `\$\.(.*)`", r"`\2`: \1", str(error))) from None


def create(dataset: Dataset, protocol: Protocol, state: str = Study.State.OPEN) -> Study:
    with exclusively("study"):
        if dataset.provisional:
            import_rows(dataset.name, dataset.kind, ())
        for unfinished in Study.objects.filter(state=Study.State.PREPARING):
            _discard(unfinished)
        if Study.objects.filter(name=protocol.name).exists():
            raise UserError(f"There is already a study named {protocol.name!r}.")
        if Source.with_pending.filter(dataset=dataset, name=protocol.name).exists():
            raise UserError(f"{dataset.name} already has answers under the name {protocol.name!r}. Choose another.")
        with transaction.atomic():
            source = Source.objects.create(
                dataset=dataset, name=protocol.name, who=Who.PEOPLE, attempts=protocol.budget
            )
            study = Study.objects.create(name=protocol.name, slug=secrets.token_hex(8), dataset=dataset, source=source)
        try:
            _add_version(study, protocol, state)
        except BaseException:
            _discard(study)
            raise
    return study


def _discard(study: Study) -> None:
    with transaction.atomic():
        execute("DELETE FROM annotation_slot WHERE study_id = %s", [study.id])
        study.delete()
        study.source.delete()


def _add_version(study: Study, protocol: Protocol, state: str) -> None:
    page = get_page(study.dataset.kind_name)
    protocol = page.prepare(study.dataset, protocol)
    practice = _training(study.dataset, protocol, Role.PRACTICE) if protocol.practice else []
    per_ask: Counter[str] = Counter()
    practice = [
        item for item in practice if per_ask.update([item.ask]) or per_ask[item.ask] <= MOST_PRACTICE_ITEMS_AN_ASK
    ]
    checks, wanted_checks = _checks(study.dataset, protocol, page)
    code = protocol.completion_code or secrets.token_hex(4).upper()
    protocol = msgspec.structs.replace(protocol, checks=wanted_checks, completion_code=code)
    families = _add_slots(study, page, protocol)
    with transaction.atomic():
        study.version, study.state = study.version + 1, state
        ProtocolVersion.objects.create(
            study=study,
            number=study.version,
            protocol=msgspec.to_builtins(protocol),
            quota=min(protocol.items_per_rater, families),
            practice=[item.id for item in practice],
            checks=checks,
            created=time.time(),
        )
        study.save(update_fields=["version", "state"])


def _checks(dataset: Dataset, protocol: Protocol, page: Page) -> tuple[list[list[int]], int]:
    wanted = protocol.checks
    if wanted is None and not Item.objects.filter(dataset=dataset, role=Role.CHECK, ask__in=protocol.asks).exists():
        wanted = page.default_checks
    families = defaultdict(list)
    for item in _training(dataset, protocol, Role.CHECK) if wanted != 0 else ():
        families[item.family or item.id].append(item.id)
    if wanted and wanted > len(families):
        raise UserError(f"`checks` is {wanted}, but there are only {len(families)} different check items.")
    return list(families.values()), min(3, len(families)) if wanted is None else wanted


def _training(dataset: Dataset, protocol: Protocol, role: Role) -> list[Item]:
    """The dataset's own practice or check items, or else the ones that come with its kind."""
    items = Item.objects.filter(role=role, ask__in=protocol.asks).only("ask", "family").order_by("id")
    folder = settings.FIXTURES / dataset.kind_name / "training"
    if (own := list(items.filter(dataset=dataset))) or not folder.is_dir():
        return own
    name = f"training-{dataset.kind_name}-{digest_of(folder, ['**/*.*'])[:8]}"
    if not Dataset.objects.filter(name=name).exists():
        import_files(name, [folder], Options(kind=dataset.kind_name, hidden=True))
    return list(items.filter(dataset__name=name))


def _add_slots(study: Study, page: Page, protocol: Protocol) -> int:
    """Add the slots that the study lacks. Returns how many items one rater could be given, up to their number."""
    stored = Slot.objects.filter(study=study)
    already = dict(stored.values_list("item_id").annotate(Count("id"))) if study.version else {}
    start = (stored.aggregate(last=Max("position"))["last"] or 0) if study.version else 0
    families: set[int] = set()

    def slots() -> Iterator[tuple[int, ...]]:
        position = start
        for bundle in page.wanted(study.dataset, protocol):
            end = position + len(bundle)
            for item_id, family in bundle:
                position += 1
                if len(families) < protocol.items_per_rater:
                    families.add(family)
                if already.get(item_id):
                    already[item_id] -= 1
                else:
                    yield study.id, item_id, family, position, end
            if position - start > MOST_SLOTS:
                raise UserError(f"A study may want up to {MOST_SLOTS:,} answers. Use `sample` or fewer raters.")

    with exclusively("import"):
        for chunk in chunked(slots(), 5000):
            with transaction.atomic():
                insert_many("annotation_slot", ("study_id", "item_id", "family", "position", "bundle_end"), chunk)
    if not families:
        raise UserError(f"{study.dataset.name} has no items that fit this study.")
    if on_postgres():
        execute("ANALYZE annotation_slot")
    return len(families)
