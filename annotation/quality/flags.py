"""Flags: evidence for the researcher to look at. Nothing here excludes or rejects anyone."""

from collections.abc import Iterator, Mapping
from statistics import median

from annotation.raters.rater import Progress
from benchmarks.errors import counted
from benchmarks.store.models import Answer, Item, Source

FEWEST_ITEMS = 5
FEWEST_OTHER_RATERS = 3
FEWEST_CHARACTERS = 20
SHORTEST_RUN = 8


def against_the_rest(source_id: int) -> dict[int, list[int]]:
    """For each rater: on how many items at least two others all agreed, and on how many of those they differed."""
    from benchmarks.analysis.data import read_frame

    first_attempts = Answer.objects.current().filter(source_id=source_id, attempt=1, value__isnull=False)
    columns = {"item_id": int, "respondent_id": int, "value": str}
    own = read_frame(first_attempts.values_list(*columns), columns)
    alike = own.groupby(["item_id", "value"], observed=True).item_id.transform("size")
    by_item = alike.groupby(own.item_id)
    raters, most = by_item.transform("size"), by_item.transform("max")
    differed = (alike == 1) & (most == raters - 1)
    others_agreed = (raters > 2) & (differed | (alike == raters))

    dataset = Source.objects.get(id=source_id).dataset
    on_scale = Item.objects.filter(dataset=dataset, ask__in=dataset.kind.scales).values_list("id", flat=True)
    scores = own.value[own.item_id.isin(list(on_scale))].astype(str).str.strip('"').astype(float).groupby(own.item_id)
    spread = scores.transform("max") - scores.transform("min")
    differed &= ~own.index.isin(spread.index[spread <= 1])  # on a scale, the next score is no dissent
    counts = differed[others_agreed].groupby(own.respondent_id).agg(["size", "sum"])
    return dict(zip(counts.index, counts.to_numpy().tolist(), strict=True))


def flags(source_id: int, progress: Mapping[int, Progress]) -> dict[int, list[str]]:
    """By respondent. Speed and runs are measured against the study's other raters."""
    busy = [own for own in progress.values() if own.done >= FEWEST_ITEMS]
    comparable = len(busy) > FEWEST_OTHER_RATERS
    usual_pace = median(own.conduct.seconds / own.done for own in busy) if comparable else 0
    usual_run = median(own.conduct.longest_run for own in busy) if comparable else 0
    dissent = against_the_rest(source_id) if len(progress) > 2 and busy else {}

    def of(respondent: int, own: Progress) -> Iterator[str]:
        conduct, (unanimous, differed) = own.conduct, dissent.get(respondent, (0, 0))
        if own.done >= FEWEST_ITEMS and (pace := conduct.seconds / own.done) < usual_pace / 3:
            yield f"fast: {pace:.1f} s an item, against {usual_pace:.1f}"
        if conduct.longest_run >= max(SHORTEST_RUN, 3 * usual_run):
            yield f"same answer {conduct.longest_run} times running"
        if unanimous >= FEWEST_ITEMS and 2 * differed > unanimous:
            yield f"against everyone else on {differed} of {unanimous}"
        for how, characters in (("pasted", conduct.pasted), ("not typed", conduct.untyped)):
            if characters >= FEWEST_CHARACTERS:
                yield f"{characters:,} characters {how}"
        for what, failed in (("check", len(own.failed_checks)), ("attention check", conduct.failed_attention)):
            if failed:
                yield f"failed {counted(failed, what)}"

    return {respondent: list(of(respondent, own)) for respondent, own in progress.items()}
