"""Items on which a source's raters disagree, and the researcher's ruling on them."""

import time
from concurrent.futures import Future

from django.db import IntegrityError, transaction
from django.db.models import Q

from annotation.raters import settling
from annotation.studies.kept import kept
from benchmarks.errors import UserError
from benchmarks.store import items
from benchmarks.store.models import Answer, Dataset, Item, Respondent, Source, pending_batches
from benchmarks.store.rows import Role, Who
from benchmarks.store.writing.single import Given, Occasion, add_answer

STATES = ("tie", "majority", "mean", "adjudicated")  # how an item is settled, those that most need a ruling first


def disputed(people: tuple[int, ...]) -> dict[int, bool]:
    """By item, whether any of these sources is tied on it."""
    from benchmarks.analysis.data import read_frame

    # A list of the few who are excluded is faster here than the join that `counted` makes.
    excluded = list(Respondent.objects.filter(source__in=people, included=False).values_list("id", flat=True))
    ungraded = Answer.objects.current().filter(source__in=people, value__isnull=False, score__isnull=True)
    ungraded = ungraded.exclude(respondent__in=excluded)
    columns = {"item_id": int, "source_id": int, "value": str}
    labels = read_frame(ungraded.values_list(*columns), columns)
    votes = labels.groupby(list(labels), observed=True).size()
    by_source = ["item_id", "source_id"]
    is_leading = votes == votes.groupby(by_source).transform("max")
    counts = is_leading.groupby(by_source).agg(different="size", leading="sum")
    is_tied = counts.leading[counts.different > 1] > 1
    return is_tied.groupby("item_id").any().to_dict()


def pending(dataset: Dataset, as_of: str = "") -> tuple["Future[dict[int, bool]]", str]:
    """Kept while the raters' answers stay the same, so that a ruling does not wait for it again."""
    people = tuple(dataset.source_set.filter(who=Who.PEOPLE).values_list("id", flat=True)) or (0,)
    return kept(disputed, (people,), lambda: settling.state_of(dataset, people), as_of)


def with_rulings(dataset: Dataset, ties: dict[int, bool]) -> list[tuple[int, str]]:
    """Item ids, each with one of `STATES`, in that order."""
    rulings = Answer.objects.filter(source__in=dataset.source_set.filter(who=Who.ADJUDICATOR))
    ruled = set(rulings.values_list("item_id", flat=True))
    item_ids = Item.with_pending.filter(dataset=dataset).values_list("id", flat=True)
    on_scale = set(item_ids.filter(ask__in=dataset.kind.scales))
    out_of_use = set(item_ids.filter(Q(role=Role.RETIRED) | Q(batch__in=pending_batches())))
    out_of_use.update(item_ids.filter(second_source__isnull=False))  # votes are counted, and have no consensus

    def state(item_id: int) -> str:
        if item_id in ruled:
            return "adjudicated"
        if item_id in on_scale:
            return "mean"
        return "tie" if ties[item_id] else "majority"

    states = [(item_id, state(item_id)) for item_id in ties if item_id not in out_of_use]
    return sorted(states, key=lambda entry: STATES.index(entry[1]))


@transaction.atomic
def adjudicate(dataset: Dataset, item_id: int, label: str, researcher_id: int) -> None:
    if label not in dataset.kind.labels(items.load(item_id)):
        raise UserError("That is not one of this item's labels.")
    try:
        source, _ = Source.objects.get_or_create(dataset=dataset, who=Who.ADJUDICATOR, name="Adjudication")
        respondent, _ = Respondent.objects.get_or_create(source=source, name=f"researcher-{researcher_id}")
    except IntegrityError:
        raise UserError("An unfinished import, or another source, holds the name Adjudication.") from None
    Answer.objects.filter(item_id=item_id, source=source).update(superseded=True)
    add_answer(Occasion(item_id, source.id, respondent.id, time.time()), Given(value=label))
