"""What extractors are scored on.

Each measure gives a frame with a row for each thing scored and the `cell` that it falls in.
A negative cell is an open tie. Every cell of a confusion matrix is 2 x truth + verdict, where 0 stands for yes.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from benchmarks.analysis.consensus import OPEN, Panel
from benchmarks.analysis.estimates import Estimate, Metric
from benchmarks.analysis.judges import MACRO_F1, of_cells
from benchmarks.analysis.summaries import summarise
from benchmarks.kinds.claims.asks import DECONTEXTUALIZATION, ELEMENTS, FULL_CLAIM
from benchmarks.kinds.claims.facts import Facts
from benchmarks.kinds.claims.judgments import coverage_key, is_same
from benchmarks.stats import agreement
from benchmarks.stats.intervals import Array
from benchmarks.store.models import Source

TP, FN, FP, TN = range(4)
YES = 0  # the first label of a yes-or-no ask
EXPLICIT, IMPLICIT, NOT_COVERED = range(3)
# The types of decontextualization, by whether a claim passed each of the `DECONTEXTUALIZATION` asks.
# The last is not asked of a claim that failed the first.
ALREADY_FULL = 1
TYPES: dict[tuple[bool, ...], int] = {
    (True, True, True): 2,
    (True, True, False): 3,
    (True, False, True): 4,
    (True, False, False): 5,
    (False, True): 6,
    (False, False): 7,
}
DESIRABLE_TYPES = [1, 2, 4, 7]


class Measure(NamedTuple):
    name: str
    title: str
    ask: str
    about: str
    cells: Callable[[Facts, Panel], pd.DataFrame]
    rows: Callable[..., Iterator[Estimate]]
    headline: Callable[[Array], Array]  # what two extractors are compared on
    width: int  # the number of different cells
    is_matrix: bool = False  # its cells are those of a confusion matrix


def _claim_labels(facts: Facts, panel: Panel) -> pd.DataFrame:
    return facts.extracted.assign(cell=facts.extracted.key.map(facts.labels(panel)))


def _sentences(facts: Facts, panel: Panel) -> pd.DataFrame:
    outputs = facts.outputs[facts.outputs.outcome != "ambiguous"]
    truth = outputs.sentence.map(facts.labels(panel))
    verdict = np.where(outputs.outcome == "claims", 0, 1)
    return outputs.assign(cell=2 * truth + verdict)


def _elements(facts: Facts, panel: Panel) -> pd.DataFrame:
    elements = facts.written(ELEMENTS)
    labels = facts.labels(panel).to_dict()
    outputs = _reached(facts, panel, facts.outputs[facts.outputs.outcome != "ambiguous"])
    cells_by_output = []
    for sentence, extractor, claims in zip(outputs.sentence, outputs.extractor, outputs.texts, strict=True):
        cells = []
        for number, element in enumerate(elements.get(sentence, ()), 1):
            # Without claims nothing is covered, and nobody is asked.
            label = labels.get(coverage_key(sentence, number, extractor), np.nan) if claims else NOT_COVERED
            cells.append(_element_cell(label, element["verifiable"]))
        cells_by_output.append(cells)
    rows = outputs.assign(cell=pd.Series(cells_by_output, outputs.index, object)).explode("cell", ignore_index=True)
    return rows.assign(item=rows.index)


def _element_cell(label: float, is_verifiable: bool) -> float:
    if label == OPEN or np.isnan(label):
        return label
    if is_verifiable:
        return TP if label in (EXPLICIT, IMPLICIT) else FN
    return FP if label == EXPLICIT else TN


def _reached(facts: Facts, panel: Panel, frame: pd.DataFrame) -> pd.DataFrame:
    """The rows of the clusters that the panel got to.

    In a study stopped early, the rows that need no rater would otherwise outweigh the rest.
    """
    asks = facts.data.items.ask
    panel_ask = asks[panel.replies["item"].iloc[0]]
    if asks.index[asks == panel_ask].isin(panel.consensus.index).all():
        return frame
    return frame[frame.cluster.isin(panel.consensus.cluster)]


def _decontextualization(facts: Facts, panel: Panel) -> pd.DataFrame:
    full_claims = facts.written(FULL_CLAIM)
    labels_by_ask = [_labels_of_source(facts, ask, panel.source) for ask in DECONTEXTUALIZATION]
    claims = _reached(facts, panel, facts.extracted)
    cells: list[float] = []
    for key, text in zip(claims.key, claims.texts, strict=True):
        if key not in full_claims:
            cells.append(np.nan)
        elif is_same(text, full_claims[key]["text"]):
            cells.append(ALREADY_FULL)
        else:
            cells.append(_type_of([labels.get(key, np.nan) for labels in labels_by_ask]))
    return claims.assign(cell=cells)


def _labels_of_source(facts: Facts, ask: str, source: Source) -> dict[str, int]:
    for panel in facts.panels[ask]:
        if panel.source == source:
            return facts.labels(panel).to_dict()
    return {}


def _type_of(labels: list[float]) -> float:
    needed = labels if labels[0] == YES else labels[:2]
    if np.isnan(needed).any():
        return np.nan
    if OPEN in needed:
        return OPEN
    return TYPES[tuple(label == YES for label in needed)]


def _share_rows(metric: Metric) -> Callable[..., Iterator[Estimate]]:
    def rows(frame: pd.DataFrame, **where: Any) -> Iterator[Estimate]:
        yield summarise(metric, frame.assign(score=frame.cell == YES), **where)
        yield Estimate(Metric("n_claims", "Claims", "count"), len(frame), **where)

    return rows


def _matrix_rows(frame: pd.DataFrame, **where: Any) -> Iterator[Estimate]:
    yield of_cells(MACRO_F1, frame, 4, agreement.macro_f1, **where)
    yield summarise(Metric("accuracy", "Accuracy"), frame.assign(score=frame.cell.isin([TP, TN])), **where)
    for label, hit, false_alarm, miss in (("verifiable", TP, FP, FN), ("unverifiable", TN, FN, FP)):
        for name, other in (("precision", false_alarm), ("recall", miss)):
            part = frame[frame.cell.isin([hit, other])]
            metric = Metric(f"{name}_{label}", f"{name.capitalize()}, {label}")
            yield summarise(metric, part.assign(score=part.cell == hit), **where)
    for cell, name in enumerate(("true_positives", "false_negatives", "false_positives", "true_negatives")):
        yield Estimate(Metric(name, name.replace("_", " ").capitalize(), "count"), (frame.cell == cell).sum(), **where)


def _type_rows(frame: pd.DataFrame, **where: Any) -> Iterator[Estimate]:
    yield summarise(Metric("desirable", "Desirable"), frame.assign(score=frame.cell.isin(DESIRABLE_TYPES)), **where)
    for number in range(1, 8):
        yield Estimate(Metric(f"type_{number}", f"Type {number}", "count"), (frame.cell == number).sum(), **where)


def _share_of(cells: list[int]) -> Callable[[Array], Array]:
    return lambda totals: totals[..., cells].sum(axis=-1) / totals.sum(axis=-1)


def _claims_measure(ask: str, metric_name: str) -> Measure:
    return Measure(
        name="extractors",
        title="Extractors' claims",
        ask=ask,
        about="",
        cells=_claim_labels,
        rows=_share_rows(Metric(metric_name, ask.capitalize())),
        headline=_share_of([YES]),
        width=3,
    )


LEFT_OUT = "Sentences that an extractor could not disambiguate are left out."
MEASURES = (
    _claims_measure("entailed", "entailment"),
    _claims_measure("supported", "claims_supported"),
    _claims_measure("relevant", "claims_relevant"),
    Measure(
        name="sentence_coverage",
        title="Sentence coverage",
        ask="verifiable",
        about=f"Whether a claim was extracted, against the label. {LEFT_OUT}",
        cells=_sentences,
        rows=_matrix_rows,
        headline=agreement.macro_f1,
        width=4,
        is_matrix=True,
    ),
    Measure(
        name="element_coverage",
        title="Element coverage",
        ask="covered",
        about=f"Verifiable elements should be covered, and others not stated. {LEFT_OUT}",
        cells=_elements,
        rows=_matrix_rows,
        headline=agreement.macro_f1,
        width=4,
        is_matrix=True,
    ),
    Measure(
        name="decontextualization",
        title="Decontextualization",
        ask="supported",
        about="Types 1, 2, 4 and 7 are desirable.",
        cells=_decontextualization,
        rows=_type_rows,
        headline=_share_of(DESIRABLE_TYPES),
        width=8,
    ),
)
