"""Items on which a source's raters disagree, and the researcher's ruling on them."""

import time
from concurrent.futures import Future

from django.db import IntegrityError, transaction

from annotation import reporting
from annotation.site.offload import kept
from benchmarks import items
from benchmarks.db import marks
from benchmarks.errors import UserError
from benchmarks.models import Answer, Dataset, Respondent, Source
from benchmarks.rows import Who


def disputed(people: tuple[int, ...]) -> dict[int, bool]:
    """By item, whether any of these sources is tied on it."""
    from benchmarks.reports.data import read_frame

    where = (
        f"source_id IN ({marks(people)}) AND value IS NOT NULL AND score IS NULL AND NOT superseded "
        "AND COALESCE(respondent_id, 0) NOT IN (SELECT id FROM benchmarks_respondent WHERE NOT included)"
    )
    labels = read_frame("answer", {"item_id": int, "source_id": int, "value": str}, where, people)
    votes = labels.groupby(list(labels), observed=True).size()
    by_source = ["item_id", "source_id"]
    leading = (votes == votes.groupby(by_source).transform("max")).groupby(by_source).agg(["size", "sum"])
    return (leading["sum"][leading["size"] > 1] > 1).groupby("item_id").any().to_dict()


def pending(dataset: Dataset, as_of: str = "") -> tuple["Future[dict[int, bool]]", str]:
    """Kept while the raters' answers stay the same, so that a ruling does not wait for it again."""
    people = tuple(dataset.source_set.filter(who=Who.PEOPLE).values_list("id", flat=True)) or (0,)
    return kept(disputed, (people,), lambda: reporting.state_of(dataset, people), as_of)


def with_rulings(dataset: Dataset, ties: dict[int, bool]) -> list[tuple[int, str]]:
    """Item ids, each with `tie`, `majority` or `adjudicated`. Open ties come first."""
    ruled = Answer.objects.filter(source__in=dataset.source_set.filter(who=Who.ADJUDICATOR))
    done = set(ruled.values_list("item_id", flat=True))
    states = {item: "adjudicated" if item in done else "tie" if is_tie else "majority" for item, is_tie in ties.items()}
    return sorted(states.items(), key=lambda entry: ("tie", "majority", "adjudicated").index(entry[1]))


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
    Answer.objects.create(item_id=item_id, source=source, respondent=respondent, value=label, created=time.time())
