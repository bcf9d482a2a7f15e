"""The tables that score and compare extractors."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.analysis.consensus import TIES
from benchmarks.analysis.estimates import Estimate, Metric, Table
from benchmarks.analysis.summaries import adjust_p, estimate
from benchmarks.kinds.claims.facts import Facts
from benchmarks.kinds.claims.measures import MEASURES, Measure
from benchmarks.stats.intervals import Array, dense, jackknife, tally

GAP = Metric("gap", "Difference", "points")
OUTCOMES = {
    "claims": Metric("sentences_claims", "With claims", "count"),
    "nothing_verifiable": Metric("sentences_nothing_verifiable", "Nothing verifiable", "count"),
    "ambiguous": Metric("sentences_ambiguous", "Cannot be disambiguated", "count"),
}
FAILED = Metric("sentences_failed", "Failed", "count")
BY_PAIR = ("source", "versus")


def extractor_tables(facts: Facts) -> Iterator[Table]:
    if facts.outputs.empty:
        return
    for measure in MEASURES:
        yield from _measure_tables(facts, measure)
    yield _outcome_table(facts)


def _measure_tables(facts: Facts, measure: Measure) -> Iterator[Table]:
    rows: list[Estimate] = []
    gaps = []
    for panel in facts.panels[measure.ask]:
        labeller = panel.source.name
        frame = measure.cells(facts, panel).dropna(subset="cell").astype({"cell": int})
        rows += _score_rows(facts, measure, frame, labeller)
        for first, second in combinations(frame.extractor.unique(), 2):
            gap = _gap(facts, measure, frame[frame.cell >= 0], first, second)
            gap.add_note(f"labels by {labeller}")
            gap.line = f"by {labeller}"
            gaps.append(gap)

    table = Table(measure.name, measure.title, rows, measure.about, measure.ask, down=BY_PAIR)
    if measure.is_matrix:  # too many metrics to stand side by side
        table.down, table.across = table.across, table.down
    yield table

    unit = "points of macro F1" if measure.is_matrix else "points"
    about = f"In {unit}, on the sentences that both handled. p is adjusted by Holm's method."
    title = f"{measure.title}, differences"
    yield Table(f"{measure.name}_gap", title, adjust_p(gaps), about, measure.ask, down=(*BY_PAIR, "line"))


def _score_rows(facts: Facts, measure: Measure, frame: pd.DataFrame, labeller: str) -> Iterator[Estimate]:
    for extractor, scored in frame.groupby("extractor", sort=False):
        for group, part in facts.data.groups(scored):
            where: dict[str, Any] = {"source": extractor, "versus": labeller, "group": group}
            yield from measure.rows(part[part.cell >= 0], **where)
            yield Estimate(TIES, (part.cell < 0).sum(), **where)


def _gap(facts: Facts, measure: Measure, frame: pd.DataFrame, first: str, second: str) -> Estimate:
    handled = facts.outputs[facts.outputs.extractor.isin([first, second])].sentence
    handled_by_both = handled[handled.duplicated()]
    frame = frame[frame.extractor.isin([first, second]) & frame.sentence.isin(handled_by_both)]
    if measure.is_matrix:  # both are scored on every sentence, unless one of them left it out
        frame = frame[frame.groupby("sentence").extractor.transform("nunique") == 2]

    # One tally holds the first extractor's cells, and after them the second's.
    width = measure.width
    cells = frame.cell + np.where(frame.extractor == second, width, 0)
    sums = tally(dense(frame.cluster.to_numpy()), cells.to_numpy(), 2 * width)

    def difference(totals: Array) -> Array:
        return measure.headline(totals[..., :width]) - measure.headline(totals[..., width:])

    return estimate(GAP, jackknife(difference, sums), source=first, versus=second, items=frame.sentence.nunique())


def _outcome_table(facts: Facts) -> Table:
    answers = facts.data.answers
    failures = answers[(answers.ask == "") & answers.value.isna()].source.map(facts.names).value_counts()
    rows = []
    for extractor, outputs in facts.outputs.groupby("extractor", sort=False):
        for outcome, metric in OUTCOMES.items():
            rows.append(Estimate(metric, (outputs.outcome == outcome).sum(), source=str(extractor)))
        rows.append(Estimate(FAILED, failures.get(extractor, 0), source=str(extractor)))
    return Table("extraction", "Sentences by outcome", rows)
