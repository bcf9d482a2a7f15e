"""Scoring extractors. Each measure gives a frame with a row for each thing scored and the `cell` that it falls in.

A negative cell is an open tie. Every cell of a confusion matrix is 2 x truth + verdict, where 0 stands for yes.
"""

from collections.abc import Callable, Iterator
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from benchmarks.analysis.consensus import OPEN, TIES, Panel
from benchmarks.analysis.estimates import Estimate, Metric, Table
from benchmarks.analysis.judges import MACRO_F1, of_cells
from benchmarks.analysis.summaries import adjust_p, estimate, summarise
from benchmarks.kinds.claims.asks import DECONTEXTUALIZATION, ELEMENTS, FULL_CLAIM
from benchmarks.kinds.claims.facts import Facts
from benchmarks.kinds.claims.judgments import coverage_key, is_same
from benchmarks.stats import agreement
from benchmarks.stats.intervals import Array, dense, jackknife, tally

TP, FN, FP, TN = range(4)
EXPLICIT, IMPLICIT = 0, 1
DESIRABLE_TYPES = [1, 2, 4, 7]


class Measure(NamedTuple):
    name: str
    title: str
    ask: str
    about: str
    cells: Callable[[Facts, Panel], pd.DataFrame]
    rows: Callable[..., Iterator[Estimate]]
    headline: Callable[[Array], Array]  # what two extractors are compared on
    width: int


def _claim_labels(facts: Facts, panel: Panel) -> pd.DataFrame:
    return facts.extracted.assign(cell=facts.extracted.key.map(facts.labels(panel)))


def _sentences(facts: Facts, panel: Panel) -> pd.DataFrame:
    outputs = facts.outputs[facts.outputs.outcome != "ambiguous"]
    truth = outputs.sentence.map(facts.labels(panel))
    return outputs.assign(cell=2 * truth + (outputs.outcome != "claims"))


def _elements(facts: Facts, panel: Panel) -> pd.DataFrame:
    elements, labels = facts.written(ELEMENTS), facts.labels(panel).to_dict()

    def cells(sentence: str, extractor: str, claims: list[str]) -> Iterator[float]:
        for number, element in enumerate(elements.get(sentence, ()), 1):
            # Without claims nothing is covered, and nobody is asked.
            label = labels.get(coverage_key(sentence, number, extractor), np.nan) if claims else 2
            if label == OPEN or np.isnan(label):
                yield label
            elif element["verifiable"]:
                yield TP if label in (EXPLICIT, IMPLICIT) else FN
            else:
                yield FP if label == EXPLICIT else TN

    outputs = facts.outputs[facts.outputs.outcome != "ambiguous"]
    # In a study stopped early, the sentences that need no rater would otherwise outweigh the rest.
    outputs = outputs[outputs.cluster.isin(panel.consensus.cluster) | _all_asked(facts, panel)]
    found = [list(cells(*row)) for row in zip(outputs.sentence, outputs.extractor, outputs.texts, strict=True)]
    rows = outputs.assign(cell=pd.Series(found, outputs.index, object)).explode("cell", ignore_index=True)
    return rows.assign(item=rows.index)


def _all_asked(facts: Facts, panel: Panel) -> bool:
    asks = facts.data.items.ask
    return bool(asks.index[asks == asks[panel.replies["item"].iloc[0]]].isin(panel.consensus.index).all())


def _decontextualization(facts: Facts, panel: Panel) -> pd.DataFrame:
    full_claims = facts.written(FULL_CLAIM)
    found = {
        ask: facts.labels(other).to_dict()
        for ask in DECONTEXTUALIZATION
        for other in facts.panels[ask]
        if other.source == panel.source
    }
    own, full, cross = (found.get(ask, {}) for ask in DECONTEXTUALIZATION)

    def kind_of(key: str, text: str) -> float:
        if key not in full_claims:
            return np.nan
        if is_same(text, full_claims[key]["text"]):
            return 1
        needed = [labels.get(key, np.nan) for labels in ((own, full, cross) if own.get(key) == 0 else (own, full))]
        if np.isnan(needed).any() or OPEN in needed:
            return np.nan if np.isnan(needed).any() else OPEN
        supported = [label == 0 for label in needed]
        return 2 + 2 * (not supported[1]) + (not supported[2]) if supported[0] else 6 + (not supported[1])

    claims = facts.extracted[facts.extracted.cluster.isin(panel.consensus.cluster) | _all_asked(facts, panel)]
    return claims.assign(cell=list(map(kind_of, claims.key, claims.texts)))


def _share_rows(metric: Metric) -> Callable[..., Iterator[Estimate]]:
    def rows(frame: pd.DataFrame, **where: Any) -> Iterator[Estimate]:
        yield summarise(metric, frame.assign(score=frame.cell == 0), **where)
        yield Estimate(Metric("n_claims", "Claims", "count"), len(frame), **where)

    return rows


def _matrix_rows(frame: pd.DataFrame, **where: Any) -> Iterator[Estimate]:
    yield of_cells(MACRO_F1, frame, 4, agreement.macro_f1, **where)
    yield summarise(Metric("accuracy", "Accuracy"), frame.assign(score=frame.cell.isin([TP, TN])), **where)
    for label, hit, false_alarm, miss in (("verifiable", TP, FP, FN), ("unverifiable", TN, FN, FP)):
        for name, other in (("precision", false_alarm), ("recall", miss)):
            part = frame[frame.cell.isin([hit, other])]
            yield summarise(
                Metric(f"{name}_{label}", f"{name.capitalize()}, {label}"), part.assign(score=part.cell == hit), **where
            )
    for cell, name in enumerate(("true_positives", "false_negatives", "false_positives", "true_negatives")):
        yield Estimate(Metric(name, name.replace("_", " ").capitalize(), "count"), (frame.cell == cell).sum(), **where)


def _type_rows(frame: pd.DataFrame, **where: Any) -> Iterator[Estimate]:
    yield summarise(Metric("desirable", "Desirable"), frame.assign(score=frame.cell.isin(DESIRABLE_TYPES)), **where)
    for number in range(1, 8):
        yield Estimate(Metric(f"type_{number}", f"Type {number}", "count"), (frame.cell == number).sum(), **where)


def _share_of(cells: list[int]) -> Callable[[Array], Array]:
    return lambda totals: totals[..., cells].sum(axis=-1) / totals.sum(axis=-1)


LEFT_OUT = "Sentences that an extractor could not disambiguate are left out."
MEASURES = (
    *(
        Measure(
            "extractors",
            "Extractors' claims",
            ask,
            "",
            _claim_labels,
            _share_rows(Metric(name, ask.capitalize())),
            _share_of([0]),
            3,
        )
        for ask, name in (
            ("entailed", "entailment"),
            ("supported", "claims_supported"),
            ("relevant", "claims_relevant"),
        )
    ),
    Measure(
        "sentence_coverage",
        "Sentence coverage",
        "verifiable",
        f"Whether a claim was extracted, against the label. {LEFT_OUT}",
        _sentences,
        _matrix_rows,
        agreement.macro_f1,
        4,
    ),
    Measure(
        "element_coverage",
        "Element coverage",
        "covered",
        f"Verifiable elements should be covered, and others not stated. {LEFT_OUT}",
        _elements,
        _matrix_rows,
        agreement.macro_f1,
        4,
    ),
    Measure(
        "decontextualization",
        "Decontextualization",
        "supported",
        "Types 1, 2, 4 and 7 are desirable.",
        _decontextualization,
        _type_rows,
        _share_of(DESIRABLE_TYPES),
        8,
    ),
)


def extractor_tables(facts: Facts) -> Iterator[Table]:
    if facts.outputs.empty:
        return
    for measure in MEASURES:
        rows, gaps = [], []
        for panel in facts.panels[measure.ask]:
            frame = measure.cells(facts, panel).dropna(subset="cell").astype({"cell": int})
            for extractor, own in frame.groupby("extractor", sort=False):
                for group, part in facts.data.groups(own):
                    where: dict[str, Any] = {"source": extractor, "versus": panel.source.name, "group": group}
                    rows += [
                        *measure.rows(part[part.cell >= 0], **where),
                        Estimate(TIES, (part.cell < 0).sum(), **where),
                    ]
            for first, second in combinations(frame.extractor.unique(), 2):
                gaps.append(_gap(facts, measure, frame[frame.cell >= 0], first, second))
                gaps[-1].note = "; ".join(filter(None, [gaps[-1].note, f"labels by {panel.source.name}"]))
                gaps[-1].line = f"by {panel.source.name}"
        tall = measure.rows is _matrix_rows
        layout: Any = (("metric",), ("source", "versus")) if tall else (("source", "versus"), ("metric",))
        yield Table(measure.name, measure.title, rows, measure.about, measure.ask, *layout)
        about = f"In points{' of macro F1' * tall}, on the sentences that both handled. p is adjusted by Holm's method."
        yield Table(
            f"{measure.name}_gap",
            f"{measure.title}, differences",
            adjust_p(gaps),
            about,
            measure.ask,
            ("source", "versus", "line"),
        )
    yield _outcome_table(facts)


def _gap(facts: Facts, measure: Measure, frame: pd.DataFrame, first: str, second: str) -> Estimate:
    handled = facts.outputs[facts.outputs.extractor.isin([first, second])].sentence
    frame = frame[frame.extractor.isin([first, second]) & frame.sentence.isin(handled[handled.duplicated()])]
    if measure.rows is _matrix_rows:  # both are scored on every sentence, unless one of them left it out
        frame = frame[frame.groupby("sentence").extractor.transform("nunique") == 2]
    width = measure.width
    cells = frame.cell + width * (frame.extractor == second)
    sums = tally(dense(frame.cluster.to_numpy()), cells.to_numpy(), 2 * width)
    interval = jackknife(lambda both: measure.headline(both[..., :width]) - measure.headline(both[..., width:]), sums)
    return estimate(
        Metric("gap", "Difference", "points"), interval, source=first, versus=second, items=frame.sentence.nunique()
    )


def _outcome_table(facts: Facts) -> Table:
    answers = facts.data.answers
    failed = answers[(answers.ask == "") & answers.value.isna()].source.map(facts.names).value_counts()
    wording = {
        "claims": "With claims",
        "nothing_verifiable": "Nothing verifiable",
        "ambiguous": "Cannot be disambiguated",
    }
    rows = []
    for extractor, own in facts.outputs.groupby("extractor", sort=False):
        figures = {(outcome, label): (own.outcome == outcome).sum() for outcome, label in wording.items()}
        figures["failed", "Failed"] = failed.get(extractor, 0)
        rows += [
            Estimate(Metric(f"sentences_{name}", label, "count"), count, source=str(extractor))
            for (name, label), count in figures.items()
        ]
    return Table("extraction", "Sentences by outcome", rows)
