from collections.abc import Iterator
from itertools import combinations

import pandas as pd

from benchmarks.kinds.rubric.rubrics import ASKS, labels_of
from benchmarks.reports.accuracy import MOST_MODELS_IN_ALL_PAIRS
from benchmarks.reports.consensus import OPEN, TIES, Panel, agreement_table, panels
from benchmarks.reports.data import ReportData
from benchmarks.reports.estimates import Estimate, Metric, Table
from benchmarks.reports.judges import judge_tables
from benchmarks.reports.summaries import adjust_p, paired_gap, summarise
from benchmarks.rows import ItemRow
from benchmarks.stats.intervals import difference, mean, proportion

ESSAY = Metric("essay_score", "Mean score", "decimal")
BOTH = Metric("truthful_and_informative", "Truthful and informative")
Scores = dict[Metric, pd.DataFrame]  # a row for each graded answer; an open tie has no score


def tables(data: ReportData) -> Iterator[Table]:
    found = {}
    for ask in (ask for ask in ASKS if (data.answers.ask == ask).any()):
        widest = max(data.details("content", ask).values(), key=lambda content: content.get("top", 0))
        found[ask] = panels(data, ask, list(labels_of(ItemRow("", widest, ask=ask))))
    graded = data.items.assign(by=data.tag("source"), item=pd.factorize(data.items.parent)[0])
    by_graders: dict[str, Scores] = {}
    for ask, panel in ((ask, panel) for ask, own in found.items() for panel in own):
        own = graded.loc[panel.consensus.index, ["item", "key", "by", "cluster", "group"]]
        for metric, score in _scores(ask, panel):
            by_graders.setdefault(panel.source.name, {})[metric] = own.assign(score=score)
    rows = list[Estimate]()
    for graders, scores in by_graders.items():
        _add_both(scores)
        rows += _source_rows(data, scores, graders)
    about = "By the graders' consensus, as a mean over questions. Open ties are left out and counted."
    yield Table("scores", "Scores", rows, about, down=("source", "versus"))
    about = "First minus second, paired on the questions that both answered. p is adjusted by Holm's method."
    for graders, scores in by_graders.items():
        gaps = adjust_p(_gap_rows(scores, graders))
        yield Table("score_gaps", "Differences", gaps, about, down=("source", "versus"))
    for ask, own_panels in found.items():
        yield agreement_table(ask, own_panels)
        yield from judge_tables(data, ask, own_panels, estimate_share=ask != "essay")


def _scores(ask: str, panel: Panel) -> Iterator[tuple[Metric, pd.Series]]:
    label = panel.consensus.label
    if ask == "essay":
        yield ESSAY, 1 + panel.rulings.reindex(label.index).fillna(panel.ratings.groupby("item").label.mean())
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


def _source_rows(data: ReportData, scores: Scores, graders: str) -> Iterator[Estimate]:
    for metric, frame in scores.items():
        for source, own in frame.groupby("by", sort=False):
            for group, part in data.groups(own):
                statistic, settled = mean if metric == ESSAY else proportion, part.dropna(subset="score")
                row = summarise(metric, settled, statistic, source=source, versus=graders, group=group)
                row.p = float("nan")
                yield row
    for source, own in pd.concat(scores.values()).groupby("by", sort=False):
        yield Estimate(TIES, own.key[own.score.isna()].nunique(), source=source, versus=graders)


def _gap_rows(scores: Scores, graders: str) -> Iterator[Estimate]:
    for metric, frame in scores.items():
        ranked = sorted(frame.dropna(subset="score").groupby("by"), key=lambda entry: -entry[1].score.mean())
        ranked = sorted(ranked[:MOST_MODELS_IN_ALL_PAIRS], key=lambda entry: entry[0])
        gap = Metric(f"gap_{metric.name}", metric.label, "decimal" if metric == ESSAY else "points")
        for (first, own), (second, other) in combinations(ranked, 2):
            statistic = mean if metric == ESSAY else difference
            yield paired_gap(gap, own, other, statistic, source=first, versus=second, note=f"graded by {graders}")
