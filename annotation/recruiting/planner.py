"""What a study will cost and what it will be able to show."""

import math
from typing import Any

from benchmarks.errors import UserError
from benchmarks.store.models import Answer, Source
from benchmarks.store.rows import Role

SET_UP_SECONDS = 180  # consent, instructions and practice


def plan(
    items: int,
    raters_per_item: int,
    items_per_rater: int,
    seconds: float,
    hourly_pay: float,
    fee: float,
    accuracy: float,
    pilot: int | None,
) -> dict[str, Any]:
    from benchmarks.stats.planning import Spread, precision

    spread, timed = pilot_figures(pilot) if pilot else (Spread(accuracy / 100), None)
    seconds, items_per_rater = timed or seconds, min(items_per_rater, items)
    raters = max(math.ceil(items * raters_per_item / items_per_rater), raters_per_item)
    reach, gap = precision(spread, items, raters_per_item, raters)
    minutes = (SET_UP_SECONDS + items_per_rater * seconds) / 60
    reward = math.ceil(round(hourly_pay * minutes / 60 * 100, 6)) / 100
    cost = raters * reward * (1 + fee / 100)
    return {"reach": 100 * reach, "gap": 100 * gap, "accuracy": 100 * spread.share, "seconds": seconds} | {
        "raters": raters,
        "minutes": minutes,
        "reward": reward,
        "cost": cost,
    }


def pilot_figures(source_id: int) -> tuple[Any, float | None]:
    """For labels, which have no right answer, the share is that of the commonest label."""
    import pandas as pd

    from benchmarks.analysis.accuracy import Outcomes
    from benchmarks.analysis.data import load
    from benchmarks.analysis.estimates import Options
    from benchmarks.analysis.summaries import raters_of
    from benchmarks.stats.planning import spread_of

    source = Source.objects.get(id=source_id)
    data = load(source.dataset, Options(by="none"))
    own = data.answers[data.answers.source == source_id]
    if own.score.notna().any():
        own = Outcomes(data).solved(source)
    elif len(own := own.dropna(subset="value")):
        own = own.assign(score=own.value == own.value.mode()[0])
    if len(own) < 20:
        raise UserError(f"{source.name} has fewer than 20 answers, which is too few to plan from.")
    raters = raters_of(own)
    groups = (
        own["item"].to_numpy(),
        own.cluster.to_numpy(),
        pd.RangeIndex(len(own)).to_numpy() if raters is None else raters,
    )
    timed = Answer.objects.filter(source=source, item__role=Role.SCORED, seconds__gt=0, superseded=False)
    times = pd.DataFrame(timed.values_list("item", "respondent", "seconds"), columns=["item", "respondent", "seconds"])
    seconds = float(times.groupby(["item", "respondent"], dropna=False).seconds.max().mean()) if len(times) else None
    return spread_of(own.score.to_numpy(float), *groups), seconds
