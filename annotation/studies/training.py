"""Items with known answers: practice, and the checks that are mixed in unmarked."""

from collections import Counter, defaultdict

from django.conf import settings
from django.db import transaction

from annotation.studies import sampler
from annotation.studies.models import ProtocolVersion
from annotation.studies.page import Page, page_of
from annotation.studies.protocol import Protocol
from benchmarks.errors import UserError
from benchmarks.importing.catalogue import digest_of
from benchmarks.importing.pipeline import import_files
from benchmarks.store import items
from benchmarks.store.models import Dataset, Item
from benchmarks.store.rows import Role
from benchmarks.store.writing.options import Options

MOST_PRACTICE_ITEMS_AN_ASK = 3
USUAL_CHECKS = 3


def practice_items(dataset: Dataset, protocol: Protocol) -> list[int]:
    if not protocol.practice:
        return []
    chosen = []
    per_ask: Counter[str] = Counter()
    for item in _with_role(dataset, protocol, Role.PRACTICE) or _built_in(dataset, protocol, Role.PRACTICE):
        per_ask[item.ask] += 1
        if per_ask[item.ask] <= MOST_PRACTICE_ITEMS_AN_ASK:
            chosen.append(item.id)
    return chosen


def check_items(dataset: Dataset, protocol: Protocol, page: Page) -> tuple[list[list[int]], int]:
    """The checks by family, and how many each rater gets. The built-in ones make up for too few of the dataset's."""
    families = _by_family(_with_role(dataset, protocol, Role.CHECK))
    wanted = protocol.checks
    if wanted is None:
        wanted = max(min(USUAL_CHECKS, len(families)), page.default_checks)
    if not wanted:
        return [], 0
    if wanted > len(families):
        families += _by_family(_built_in(dataset, protocol, Role.CHECK))
    if wanted > len(families):
        raise UserError(f"`checks` is {wanted}, but there are only {len(families)} different check items.")
    return families, wanted


def _by_family(checks: list[Item]) -> list[list[int]]:
    families = defaultdict(list)
    for item in checks:
        families[item.family or item.id].append(item.id)
    return list(families.values())


def _with_role(dataset: Dataset, protocol: Protocol, role: Role) -> list[Item]:
    suitable = Item.objects.filter(dataset=dataset, role=role, ask__in=protocol.asks)
    return list(suitable.only("ask", "family").order_by("id"))


def _built_in(dataset: Dataset, protocol: Protocol, role: Role) -> list[Item]:
    kind_name = page_of(dataset, protocol).kind.name
    folder = settings.FIXTURES / kind_name / "training"
    if not folder.is_dir():
        return []
    name = f"training-{kind_name}-{digest_of(folder, ['**/*.*'])[:8]}"
    if not Dataset.objects.filter(name=name).exists():
        import_files(name, [folder], Options(kind=kind_name, hidden=True))
    return _with_role(Dataset.named(name), protocol, role)


@transaction.atomic
def mark_as_check(dataset: Dataset, item_id: int, label: str) -> None:
    """It leaves the reports, and its open slots go."""
    item = items.load(item_id)
    labels = dataset.kind.labels(item)
    if not labels:
        solution = item.solution
    elif label in labels:
        solution = {"label": label}
    else:
        solution = {}
    if item.role != Role.SCORED or not solution:
        raise UserError("Only a scored item with a known answer can be a check. Choose its answer.")
    Item.objects.filter(id=item_id).update(role=Role.CHECK, solution=solution)
    sampler.drop_open_slots(item_id)
    dataset.touch()


@transaction.atomic
def unmark(dataset: Dataset, item_id: int) -> None:
    item = items.load(item_id)
    for families in ProtocolVersion.objects.values_list("checks", flat=True):
        if any(item_id in family for family in families):
            raise UserError("A study uses this check, so it has to stay one.")
    solution = {} if dataset.kind.labels(item) else item.solution
    Item.objects.filter(id=item_id, role=Role.CHECK).update(role=Role.SCORED, solution=solution)
    dataset.touch()
