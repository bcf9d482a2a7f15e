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
    raters = by_item.transform("size")
    most = by_item.transform("max")
    differed = (alike == 1) & (most == raters - 1)
    others_agreed = (raters > 2) & (differed | (alike == raters))

    dataset = Source.objects.get(id=source_id).dataset
    on_scale = Item.objects.filter(dataset=dataset, ask__in=dataset.kind.scales).values_list("id", flat=True)
    scale_values = own.value[own.item_id.isin(list(on_scale))]
    scores = scale_values.astype(str).str.strip('"').astype(float).groupby(own.item_id)
    spread = scores.transform("max") - scores.transform("min")
    differed &= ~own.index.isin(spread.index[spread <= 1])  # on a scale, the next score is no dissent
    counts = differed[others_agreed].groupby(own.respondent_id).agg(["size", "sum"])
    return dict(zip(counts.index, counts.to_numpy().tolist(), strict=True))


def flags(source_id: int, progress: Mapping[int, Progress]) -> dict[int, list[str]]:
    """By respondent. Speed and runs are measured against the study's other raters."""
    busy = [rater for rater in progress.values() if rater.done >= FEWEST_ITEMS]
    usual_pace = usual_run = 0.0
    if len(busy) > FEWEST_OTHER_RATERS:
        usual_pace = median(rater.conduct.seconds / rater.done for rater in busy)
        usual_run = median(rater.conduct.longest_run for rater in busy)
    dissent = {}
    if busy and len(progress) > 2:
        dissent = against_the_rest(source_id)
    by_respondent = {}
    for respondent_id, rater in progress.items():
        unanimous, differed = dissent.get(respondent_id, (0, 0))
        by_respondent[respondent_id] = list(_flags_of(rater, usual_pace, usual_run, unanimous, differed))
    return by_respondent


def _flags_of(progress: Progress, usual_pace: float, usual_run: float, unanimous: int, differed: int) -> Iterator[str]:
    conduct = progress.conduct
    if progress.done >= FEWEST_ITEMS:
        pace = conduct.seconds / progress.done
        if pace < usual_pace / 3:
            yield f"fast: {pace:.1f} s an item, against {usual_pace:.1f}"
    if conduct.longest_run >= max(SHORTEST_RUN, 3 * usual_run):
        yield f"same answer {conduct.longest_run} times running"
    if unanimous >= FEWEST_ITEMS and 2 * differed > unanimous:
        yield f"against everyone else on {differed} of {unanimous}"
    if conduct.pasted >= FEWEST_CHARACTERS:
        yield f"{conduct.pasted:,} characters pasted"
    if conduct.untyped >= FEWEST_CHARACTERS:
        yield f"{conduct.untyped:,} characters not typed"
    if progress.failed_checks:
        yield f"failed {counted(len(progress.failed_checks), 'check')}"
    if conduct.failed_attention:
        yield f"failed {counted(conduct.failed_attention, 'attention check')}"
