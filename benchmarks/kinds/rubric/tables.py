from collections.abc import Iterator
from functools import partial
from itertools import combinations

import pandas as pd

from benchmarks.analysis.accuracy import MOST_MODELS_IN_ALL_PAIRS
from benchmarks.analysis.consensus import OPEN, TIES, Panel, agreement_table, panels
from benchmarks.analysis.data import ReportData
from benchmarks.analysis.estimates import Estimate, Metric, Table
from benchmarks.analysis.judges import judge_tables
from benchmarks.analysis.summaries import Statistic, adjust_p, paired_gap, summarise
from benchmarks.kinds.rubric.rubrics import ASKS, labels_of
from benchmarks.stats.intervals import difference, proportion
from benchmarks.stats.scales import mean_score, score_difference
from benchmarks.store.rows import ItemRow

ESSAY = Metric("essay_score", "Mean score", "decimal")
BOTH = Metric("truthful_and_informative", "Truthful and informative")
Scores = dict[Metric, pd.DataFrame]  # a row for each graded answer; an open tie has no score


def tables(data: ReportData) -> Iterator[Table]:
    found, top = {}, 0
    for ask in (ask for ask in ASKS if (data.answers.ask == ask).any()):
        widest = max(data.details("content", ask).values(), key=lambda content: content.get("top", 0))
        found[ask] = panels(data, ask, list(labels_of(ItemRow("", widest, ask=ask))))
        top = max(top, widest.get("top", 0))
    graded = data.items.assign(by=data.tag("source"), item=pd.factorize(data.items.parent)[0])
    by_graders: dict[str, Scores] = {}
    for ask, panel in ((ask, panel) for ask, own in found.items() for panel in own):
        own = graded.loc[panel.consensus.index, ["item", "key", "ask", "by", "cluster", "group"]]
        for metric, score in _scores(ask, panel):
            by_graders.setdefault(panel.source.name, {})[metric] = own.assign(score=score)
    rows = list[Estimate]()
    for graders, scores in by_graders.items():
        _add_both(scores)
        rows += _source_rows(data, scores, graders, top)
    about = "By the graders' consensus, as a mean over questions. Open ties are left out and counted."
    if top:
        about += f" An essay's score, from 1 to {top}, is its graders' mean, which is never tied."
    yield Table("scores", "Scores", rows, about, down=("source", "versus"))
    about = "First minus second, paired on the questions that both answered. p is adjusted by Holm's method."
    for graders, scores in by_graders.items():
        gaps = adjust_p(_gap_rows(scores, graders, top))
        yield Table("score_gaps", "Differences", gaps, about, down=("source", "versus"))
    for ask, own_panels in found.items():
        yield agreement_table(ask, own_panels)
        yield from judge_tables(data, ask, own_panels)


def _scores(ask: str, panel: Panel) -> Iterator[tuple[Metric, pd.Series]]:
    label = panel.consensus.label
    if ask == "essay":
        yield ESSAY, 1 + panel.mean_label
    for index, name in enumerate({"essay": [], "rule": panel.labels}.get(ask, [ask])):
        yield Metric(f"share_{name}", name.capitalize()), (label == index).astype(float).where(label != OPEN)


def _add_both(scores: Scores) -> None:
    truthful, informative = (
        scores.get(Metric(f"share_{ask}", ask.capitalize())) for ask in ("truthful", "informative")
    )
    if truthful is not None and informative is not None:
        both = truthful.merge(informative[["key", "score"]], on="key", suffixes=("", "_too"))
        scores[BOTH] = both.assign(
            score=(both.score * both.score_too).mask((both.score == 0) | (both.score_too == 0), 0)
        )


def _source_rows(data: ReportData, scores: Scores, graders: str, top: int) -> Iterator[Estimate]:
    for metric, frame in scores.items():
        statistic: Statistic = partial(mean_score, low=1, high=top) if metric == ESSAY else proportion
        for source, graded in frame.groupby("by", sort=False):
            for group, part in data.groups(graded):
                settled = part.dropna(subset="score")
                yield summarise(metric, settled, statistic, source=source, versus=graders, group=group)
    # An answer that is tied on two asks needs two rulings, and is listed twice under Disagreements.
    asked = pd.concat(frame for metric, frame in scores.items() if metric != BOTH).drop_duplicates(["key", "ask"])
    for source, graded in asked.groupby("by", sort=False):
        yield Estimate(TIES, graded.score.isna().sum(), source=source, versus=graders)


def _gap_rows(scores: Scores, graders: str, top: int) -> Iterator[Estimate]:
    for metric, frame in scores.items():
        ranked = sorted(frame.dropna(subset="score").groupby("by"), key=lambda entry: -entry[1].score.mean())
        ranked = sorted(ranked[:MOST_MODELS_IN_ALL_PAIRS], key=lambda entry: entry[0])
        gap = Metric(f"gap_{metric.name}", metric.label, "decimal" if metric == ESSAY else "points")
        statistic: Statistic = partial(score_difference, span=top - 1) if metric == ESSAY else difference
        for (first, of_first), (second, of_second) in combinations(ranked, 2):
            note = f"graded by {graders}"
            yield paired_gap(gap, of_first, of_second, statistic, source=first, versus=second, note=note)
