"""What a study will cost and what it will be able to show."""

import math
from typing import TYPE_CHECKING

from django.db.models import Avg, Max

from benchmarks.errors import UserError
from benchmarks.store.models import Answer, Source
from benchmarks.store.rows import Role

if TYPE_CHECKING:
    from benchmarks.stats.planning import Spread

SET_UP_SECONDS = 180  # consent, instructions and practice
FEWEST_PILOT_ANSWERS = 20


def plan(
    items: int,
    raters_per_item: int,
    items_per_rater: int,
    seconds: float,
    hourly_pay: float,
    fee: float,
    accuracy: float,
    pilot: int | None,
) -> dict[str, float]:
    from benchmarks.stats.planning import Spread, precision

    if pilot:
        spread = _pilot_spread(pilot)
        seconds = _pilot_seconds(pilot) or seconds
    else:
        spread = Spread(accuracy / 100)
    items_per_rater = min(items_per_rater, items)
    raters = max(math.ceil(items * raters_per_item / items_per_rater), raters_per_item)
    reach, gap = precision(spread, items, raters_per_item, raters)
    minutes = (SET_UP_SECONDS + items_per_rater * seconds) / 60
    reward = math.ceil(round(hourly_pay * minutes / 60 * 100, 6)) / 100
    cost = raters * reward * (1 + fee / 100)
    return {
        "reach": 100 * reach,
        "gap": 100 * gap,
        "accuracy": 100 * spread.share,
        "seconds": seconds,
        "raters": raters,
        "minutes": minutes,
        "reward": reward,
        "cost": cost,
    }


def _pilot_spread(source_id: int) -> "Spread":
    """For labels, which have no right answer, the share is that of the commonest label."""
    import numpy as np

    from benchmarks.analysis.accuracy import Outcomes
    from benchmarks.analysis.data import load
    from benchmarks.analysis.estimates import Options
    from benchmarks.analysis.summaries import raters_of
    from benchmarks.stats.planning import spread_of

    source = Source.objects.get(id=source_id)
    data = load(source.dataset, Options(by="none"))
    answers = data.answers[data.answers.source == source_id]
    if answers.score.notna().any():
        answers = Outcomes(data).solved(source)
    else:
        answers = answers.dropna(subset="value")
        if len(answers):
            answers = answers.assign(score=answers.value == answers.value.mode()[0])
    if len(answers) < FEWEST_PILOT_ANSWERS:
        raise UserError(f"{source.name} has fewer than {FEWEST_PILOT_ANSWERS} answers, which is too few to plan from.")
    raters = raters_of(answers)
    if raters is None:  # nobody is named, so each answer counts as another person's
        raters = np.arange(len(answers))
    return spread_of(answers.score.to_numpy(float), answers["item"].to_numpy(), answers.cluster.to_numpy(), raters)


def _pilot_seconds(source_id: int) -> float | None:
    """The mean time that a person spent on an item. Each attempt's time includes those before it."""
    timed = Answer.objects.current().filter(source_id=source_id, item__role=Role.SCORED, seconds__gt=0)
    by_item_and_person = timed.values("item", "respondent").annotate(spent=Max("seconds"))
    return by_item_and_person.aggregate(mean=Avg("spent"))["mean"]
