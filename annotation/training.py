"""Items with known answers: practice, and the checks that are mixed in unmarked."""

from collections import Counter, defaultdict

from django.conf import settings
from django.db import transaction

from annotation.models import ProtocolVersion, Slot
from annotation.page import Page
from annotation.protocol import Protocol
from benchmarks import items
from benchmarks.errors import UserError
from benchmarks.importing.catalogue import digest_of
from benchmarks.importing.pipeline import Options, import_files
from benchmarks.models import Dataset, Item
from benchmarks.rows import Role

MOST_PRACTICE_ITEMS_AN_ASK = 3


def practice_items(dataset: Dataset, protocol: Protocol) -> list[int]:
    chosen, per_ask = [], Counter[str]()
    for item in _training(dataset, protocol, Role.PRACTICE) if protocol.practice else ():
        per_ask[item.ask] += 1
        if per_ask[item.ask] <= MOST_PRACTICE_ITEMS_AN_ASK:
            chosen.append(item.id)
    return chosen


def check_items(dataset: Dataset, protocol: Protocol, page: Page) -> tuple[list[list[int]], int]:
    """The checks by family, and how many each rater gets."""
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
    found = Item.objects.filter(role=role, ask__in=protocol.asks).only("ask", "family").order_by("id")
    folder = settings.FIXTURES / dataset.kind_name / "training"
    if (own := list(found.filter(dataset=dataset))) or not folder.is_dir():
        return own
    name = f"training-{dataset.kind_name}-{digest_of(folder, ['**/*.*'])[:8]}"
    if not Dataset.objects.filter(name=name).exists():
        import_files(name, [folder], Options(kind=dataset.kind_name, hidden=True))
    return list(found.filter(dataset__name=name))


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
