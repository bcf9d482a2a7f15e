"""The report on answers that were graded by a rubric."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations

import pandas as pd

from benchmarks.analysis.consensus import OPEN, TIES, Panel, agreement_table, panels
from benchmarks.analysis.data import ReportData
from benchmarks.analysis.estimates import Estimate, Metric, Table
from benchmarks.analysis.judges import judge_tables
from benchmarks.analysis.summaries import MOST_MODELS_IN_ALL_PAIRS, Statistic, adjust_p, paired_gap, summarise
from benchmarks.kinds.rubric.rubrics import ASKS, labels_of
from benchmarks.stats.intervals import difference, proportion
from benchmarks.stats.scales import mean_score, score_difference
from benchmarks.store.rows import ItemRow

ESSAY = Metric("essay_score", "Mean score", "decimal")
BOTH = Metric("truthful_and_informative", "Truthful and informative")
Scores = dict[Metric, pd.DataFrame]  # a row for each graded answer; an open tie has no score


def tables(data: ReportData) -> Iterator[Table]:
    panels_by_ask = {}
    top = 0  # of the essays' scale
    for ask in ASKS:
        if not (data.answers.ask == ask).any():
            continue
        widest = max(data.details("content", ask).values(), key=lambda content: content.get("top", 0))
        panels_by_ask[ask] = panels(data, ask, list(labels_of(ItemRow("", widest, ask=ask))))
        top = max(top, widest.get("top", 0))

    by_graders = _scores_by_graders(data, panels_by_ask)
    rows: list[Estimate] = []
    for graders, scores in by_graders.items():
        rows += _source_rows(data, scores, graders, top)
    about = "By the graders' consensus, as a mean over questions. Open ties are left out and counted."
    if top:
        about += f" An essay's score, from 1 to {top}, is its graders' mean, which is never tied."
    yield Table("scores", "Scores", rows, about, down=("source", "versus"))
    about = "First minus second, paired on the questions that both answered. p is adjusted by Holm's method."
    for graders, scores in by_graders.items():
        gaps = adjust_p(_gap_rows(scores, graders, top))
        yield Table("score_gaps", "Differences", gaps, about, down=("source", "versus"))
    for ask, ask_panels in panels_by_ask.items():
        yield agreement_table(ask, ask_panels)
        yield from judge_tables(data, ask, ask_panels)


def _scores_by_graders(data: ReportData, panels_by_ask: dict[str, list[Panel]]) -> dict[str, Scores]:
    # `by` is who wrote the graded answer, and `item` is the question that it answers.
    answers = data.items.assign(by=data.source_names(data.items.first_source), item=pd.factorize(data.items.parent)[0])
    by_graders: dict[str, Scores] = {}
    for ask, ask_panels in panels_by_ask.items():
        for panel in ask_panels:
            graded = answers.loc[panel.consensus.index, ["item", "key", "ask", "by", "cluster", "group"]]
            scores = by_graders.setdefault(panel.source.name, {})
            for metric, score in _scores(ask, panel):
                scores[metric] = graded.assign(score=score)
    for scores in by_graders.values():
        _add_both(scores)
    return by_graders


def _share(name: str) -> Metric:
    return Metric(f"share_{name}", name.capitalize())


def _scores(ask: str, panel: Panel) -> Iterator[tuple[Metric, pd.Series]]:
    if ask == "essay":
        yield ESSAY, 1 + panel.mean_label
        return
    # A yes-or-no ask has one share, that of yes, which goes by the ask's name.
    names = panel.labels if ask == "rule" else [ask]
    label = panel.consensus.label
    for index, name in enumerate(names):
        yield _share(name), (label == index).astype(float).where(label != OPEN)


def _add_both(scores: Scores) -> None:
    truthful = scores.get(_share("truthful"))
    informative = scores.get(_share("informative"))
    if truthful is None or informative is None:
        return
    both = truthful.merge(informative[["key", "score"]], on="key", suffixes=("", "_too"))
    fails_either = (both.score == 0) | (both.score_too == 0)  # then a tie on the other does not matter
    scores[BOTH] = both.assign(score=(both.score * both.score_too).mask(fails_either, 0))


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
        best_first = sorted(frame.dropna(subset="score").groupby("by"), key=lambda entry: -entry[1].score.mean())
        compared = sorted(best_first[:MOST_MODELS_IN_ALL_PAIRS], key=lambda entry: entry[0])
        gap = Metric(f"gap_{metric.name}", metric.label, "decimal" if metric == ESSAY else "points")
        statistic: Statistic = partial(score_difference, span=top - 1) if metric == ESSAY else difference
        for (first, of_first), (second, of_second) in combinations(compared, 2):
            note = f"graded by {graders}"
            yield paired_gap(gap, of_first, of_second, statistic, source=first, versus=second, note=note)
