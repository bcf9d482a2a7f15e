"""Items with known answers: practice, and the checks that are mixed in unmarked."""

from collections import Counter, defaultdict

from django.conf import settings
from django.db import transaction

from annotation.studies.models import ProtocolVersion, Slot
from annotation.studies.page import Page
from annotation.studies.protocol import Protocol
from benchmarks.errors import UserError
from benchmarks.importing.catalogue import digest_of
from benchmarks.importing.pipeline import import_files
from benchmarks.store import items
from benchmarks.store.models import Dataset, Item
from benchmarks.store.rows import Role
from benchmarks.store.writing.options import Options

MOST_PRACTICE_ITEMS_AN_ASK = 3


def practice_items(dataset: Dataset, protocol: Protocol) -> list[int]:
    chosen, per_ask = [], Counter[str]()
    if protocol.practice:
        for item in _own(dataset, protocol, Role.PRACTICE) or _built_in(dataset, protocol, Role.PRACTICE):
            per_ask[item.ask] += 1
            if per_ask[item.ask] <= MOST_PRACTICE_ITEMS_AN_ASK:
                chosen.append(item.id)
    return chosen


def check_items(dataset: Dataset, protocol: Protocol, page: Page) -> tuple[list[list[int]], int]:
    """The checks by family, and how many each rater gets. The built-in ones make up for too few of the dataset's."""
    families = _by_family(_own(dataset, protocol, Role.CHECK))
    wanted = max(min(3, len(families)), page.default_checks) if protocol.checks is None else protocol.checks
    if wanted > len(families):
        families += _by_family(_built_in(dataset, protocol, Role.CHECK))
    if wanted > len(families):
        raise UserError(f"`checks` is {wanted}, but there are only {len(families)} different check items.")
    return families if wanted else [], wanted


def _by_family(checks: list[Item]) -> list[list[int]]:
    families = defaultdict(list)
    for item in checks:
        families[item.family or item.id].append(item.id)
    return list(families.values())


def _own(dataset: Dataset, protocol: Protocol, role: Role) -> list[Item]:
    found = Item.objects.filter(dataset=dataset, role=role, ask__in=protocol.asks)
    return list(found.only("ask", "family").order_by("id"))


def _built_in(dataset: Dataset, protocol: Protocol, role: Role) -> list[Item]:
    if not (folder := settings.FIXTURES / dataset.kind_name / "training").is_dir():
        return []
    name = f"training-{dataset.kind_name}-{digest_of(folder, ['**/*.*'])[:8]}"
    if not Dataset.objects.filter(name=name).exists():
        import_files(name, [folder], Options(kind=dataset.kind_name, hidden=True))
    return _own(Dataset.named(name), protocol, role)


@transaction.atomic
def mark_as_check(dataset: Dataset, item_id: int, label: str) -> None:
    """It leaves the reports, and its open slots go. The digest stays, so that its file still imports as unchanged."""
    item = items.load(item_id)
    labels = dataset.kind.labels(item)
    if item.role != Role.SCORED or (label not in labels if labels else not item.solution):
        raise UserError("Only a scored item with a known answer can be a check. Choose its answer.")
    Item.objects.filter(id=item_id).update(role=Role.CHECK, solution={"label": label} if labels else item.solution)
    Slot.objects.filter(item_id=item_id, participant=None).delete()
    dataset.touch()


@transaction.atomic
def unmark(dataset: Dataset, item_id: int) -> None:
    item = items.load(item_id)
    if any(
        item_id in family for checks in ProtocolVersion.objects.values_list("checks", flat=True) for family in checks
    ):
        raise UserError("A study uses this check, so it has to stay one.")
    solution = {} if dataset.kind.labels(item) else item.solution
    Item.objects.filter(id=item_id, role=Role.CHECK).update(role=Role.SCORED, solution=solution)
    dataset.touch()
