"""Whether a model's labels can stand in for people's."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.analysis import powered_share, scale_judges
from benchmarks.analysis.consensus import OPEN, PAIRWISE, TIES, Panel
from benchmarks.analysis.data import ReportData
from benchmarks.analysis.estimates import Estimate, Metric, Table
from benchmarks.analysis.summaries import counts, estimate, summarise
from benchmarks.stats import agreement
from benchmarks.stats.intervals import Array, dense, jackknife, tally
from benchmarks.store.rows import Who

MACRO_F1 = Metric("macro_f1", "Macro F1", "decimal")
BY_PAIR = ("source", "versus")


def of_cells(
    metric: Metric, frame: pd.DataFrame, width: int, statistic: Callable[[Array], Array], **labels: Any
) -> Estimate:
    """A statistic of how often each `cell` occurs."""
    sums = tally(dense(frame.cluster.to_numpy()), frame.cell.to_numpy(), width)
    interval = jackknife(statistic, sums, low=-1 if metric.name == "kappa" else 0)
    return estimate(metric, interval._replace(p=np.nan), **counts(frame), **labels)


def verdicts(judge: Panel) -> pd.Series:
    """The judge's label by item. A reply without one matches nobody, and nor do replies that contradict each other,
    unless "tie" is a label."""
    no_label = len(judge.labels)
    undecided = judge.labels.index("tie") if "tie" in judge.labels else no_label
    labelled = judge.consensus.label.replace(OPEN, undecided)
    return labelled.reindex(judge.replies["item"].unique(), fill_value=no_label)


def judge_tables(
    data: ReportData, ask: str, ask_panels: Sequence[Panel], estimate_share: bool = True
) -> Iterator[Table]:
    scores: list[Estimate] = []
    confusion: list[Estimate] = []
    tests: list[Estimate] = []
    powered: list[Estimate] = []
    allowance = 0.2 if data.options.experts else 0.1
    groups_of_people = [panel for panel in ask_panels if panel.source.who == Who.PEOPLE]
    judges = [panel for panel in ask_panels if panel.source.who == Who.MODEL]
    for people, judge in product(groups_of_people, judges):
        said = verdicts(judge)
        ratings = people.ratings[people.ratings["item"].isin(said.index)]
        if ratings.empty:
            continue
        pair = {"source": judge.source.name, "versus": people.source.name}
        if people.on_scale:
            ratings = ratings.assign(said=ratings["item"].map(judge.mean_label))
            scores += scale_judges.closeness(people, judge, pair)
            confusion += _confusion(people.labels, scale_judges.paired_ratings(people, judge), pair)
        else:
            ratings = ratings.assign(said=ratings["item"].map(said))
            both = people.consensus[people.consensus.index.isin(said.index)].assign(said=said)
            scores += _scores(people, both, pair)
            confusion += _confusion(people.labels, both[both.label != OPEN], pair)
            if estimate_share and len(both) < len(said):
                powered += powered_share.rows(data, people, said, pair)
        scores += _single_ratings(people, ratings, pair)
        tests += _alternative_annotator(ratings, allowance, people.on_scale, pair)

    if ask in data.dataset.kind.scales:
        about = "Against the people's mean or adjudicated score, on the items to which both gave a score."
        confusion_title = "Judges' scores against single ratings"
    else:
        about = "Against the people's consensus, on the items that both labelled. A reply without a label is wrong."
        confusion_title = "Judges' labels against the consensus"
    yield Table("judges", "Judges", scores, about, ask, ("metric",), BY_PAIR)
    yield Table("confusion", confusion_title, confusion, "", ask, ("line", *BY_PAIR))
    about = (
        "Each rater with 30 or more shared items is left out in turn, and the judge and that rater are compared on "
        f"agreement with the rest, with an allowance of {allowance}. The judge passes if it beats half the raters."
    )
    yield Table("alt_test", "Alternative annotator test", tests, about, ask, BY_PAIR)
    yield Table("prediction_powered", "Prediction-powered estimate", powered, powered_share.ABOUT, ask, BY_PAIR)


def _scores(people: Panel, both: pd.DataFrame, pair: dict[str, Any]) -> Iterator[Estimate]:
    settled = both[both.label != OPEN]
    side = len(people.labels) + 1  # of the confusion matrix, with room for a reply without a label
    cells = settled.assign(cell=settled.label * side + settled.said)
    commonest = np.bincount(settled.label, minlength=1).argmax()
    yield summarise(Metric("accuracy", "Accuracy"), settled.assign(score=settled.label == settled.said), **pair)
    baseline = Metric("commonest_label", "Always the commonest label")
    yield summarise(baseline, settled.assign(score=settled.label == commonest), **pair)
    yield of_cells(MACRO_F1, cells, side**2, partial(agreement.macro_f1, labels=side - 1), **pair)
    yield of_cells(Metric("kappa", "Cohen's kappa", "decimal"), cells, side**2, agreement.kappa, **pair)
    yield Estimate(TIES, len(both) - len(settled), **pair)


def _single_ratings(people: Panel, ratings: pd.DataFrame, pair: dict[str, Any]) -> Iterator[Estimate]:
    """How often the judge gives just what a rater gave, beside how often another rater does."""
    shared_items = ratings["item"].unique()
    each = ratings.assign(item=np.arange(len(ratings)), score=ratings.label == ratings.said)
    single = summarise(Metric("agreement", "Agrees with single ratings"), each, **pair)
    single.items = len(shared_items)
    yield single
    pairs = people.pairwise()
    pairs = pairs[pairs.index.isin(shared_items)]
    if len(pairs):
        yield summarise(PAIRWISE._replace(label="Raters agree with each other"), pairs, **pair)


def _confusion(labels: Sequence[str], settled: pd.DataFrame, pair: dict[str, Any]) -> Iterator[Estimate]:
    matrix = tally(settled.label.to_numpy(), settled.said.to_numpy(), len(labels) + 1, len(labels))
    judge_labels = [*labels, "nothing"] if matrix[:, -1].any() else labels
    for true, row in zip(labels, matrix, strict=True):
        for said, count in zip(judge_labels, row, strict=False):
            metric = Metric(f"confusion_{true}_as_{said}", f"Judge: {said}", "count")
            yield Estimate(metric, count, line=f"People: {true}", **pair)


def _alternative_annotator(
    ratings: pd.DataFrame, allowance: float, on_scale: bool, pair: dict[str, Any]
) -> Iterator[Estimate]:
    named = ratings[ratings.respondent > 0]
    item, rater, label, said = (named[column].to_numpy() for column in ("item", "respondent", "label", "said"))
    tested, beaten, advantage = agreement.alternative_annotator(item, rater, label, said, allowance, on_scale)
    rate = Metric("alt_test_winning_rate", "Winning rate")
    if not tested:
        yield Estimate(rate, note="no rater shares 30 items with the judge and another rater", **pair)
        return
    verdict = "passes" if 2 * beaten >= tested else "does not pass"
    yield Estimate(rate, beaten / tested, note=verdict, raters=tested, **pair)
    yield Estimate(Metric("alt_test_beaten", "Raters beaten", "count"), beaten, **pair)
    yield Estimate(Metric("alt_test_tested", "Raters tested", "count"), tested, **pair)
    yield Estimate(Metric("alt_test_advantage", "At least as good"), advantage, **pair)
