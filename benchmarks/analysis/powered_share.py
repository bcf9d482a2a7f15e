"""The prediction-powered estimate, for the items of which the people rated a random part."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import pandas as pd
from msgspec.json import decode

from benchmarks.analysis.consensus import OPEN, Panel
from benchmarks.analysis.data import ReportData
from benchmarks.analysis.estimates import Estimate, Metric
from benchmarks.analysis.summaries import estimate, summarise
from benchmarks.stats.intervals import Interval
from benchmarks.stats.prediction_powered import could_be_random, prediction_powered
from benchmarks.store.design import Design, design_of

ABOUT = (
    "The share that people would give the judged items: the judge's, corrected by theirs. It covers only the items "
    "that their sample was drawn from, and a note says if those are not all. For imported labels it holds only if "
    "the rated items were chosen at random from those."
)
NOT_RANDOM = Interval(note="the judge finds the rated items unlike the rest, so they are no random sample")
ALONE = Metric("ppi_people_alone", "People alone")
SAVED = Metric("ppi_labels_saved", "Labelled items saved", "count")


class Population(NamedTuple):
    items: pd.Index
    limits: list[str]  # in words, what sets them apart from the other judged items


def rows(data: ReportData, people: Panel, said: pd.Series, pair: dict[str, Any]) -> Iterator[Estimate]:
    """`said` is the judge's label by item."""
    design = design_of(people.source)
    consensus = people.consensus
    if design:
        population = _drawn_from(data, design, said.index, consensus.index)
    else:
        population = _like_the_rated(data, said.index, consensus.index)
    # Leaving ties out would leave out the hardest items, so they count by their share of the votes.
    consensus = consensus.assign(score=consensus.first_share.where(consensus.label == OPEN, consensus.label == 0))
    labelled = consensus.score.reindex(population.items)
    rated = labelled.notna().to_numpy()
    if rated.all() or not rated.any():
        return
    judged = (said[population.items] == 0).to_numpy(float)
    cluster = data.items.cluster[population.items].to_numpy()
    if design or could_be_random(rated, judged, cluster):
        interval, saved = prediction_powered(labelled.to_numpy(float), judged, cluster)
    else:
        interval, saved = NOT_RANDOM, float("nan")

    share = estimate(Metric("ppi", f"{people.labels[0].capitalize()}, with the judge"), interval, **pair)
    share.items = len(population.items)
    if population.limits and not share.note:
        share.note = f"for the {share.items:,} of {len(said):,} judged items that {' and '.join(population.limits)}"
    yield share
    yield summarise(ALONE, consensus[consensus.index.isin(population.items)], **pair)
    yield Estimate(SAVED, saved, note=interval.note, **pair)


def _drawn_from(data: ReportData, design: Design, judged: pd.Index, rated: pd.Index) -> Population:
    population = Population(judged, [])
    for name, value in design.only.items():
        matching = [tags for tags in data.items.tags.cat.categories if decode(tags).get(name) == value]
        population = _narrowed(population, data.items.tags.isin(matching), f"have {name} = {value}")
    key, ask = design.last_item
    last = data.items.index[(data.items.key == key) & (data.items.ask == ask)]
    was_there = data.items.index.to_series() <= (last[0] if len(last) else rated.max())
    return _narrowed(population, was_there, "were there when the study began")


def _like_the_rated(data: ReportData, judged: pd.Index, rated: pd.Index) -> Population:
    """Where nothing records the draw: labels on items that all share a tag say nothing of the items without it."""
    population = Population(judged, [])
    for name in data.tag_names:
        values = data.tag(name)
        value, *others = values[rated].unique()
        if pd.notna(value) and not others:
            population = _narrowed(population, values == value, f"have {name} = {value}")
    return population


def _narrowed(population: Population, kept: pd.Series, limit: str) -> Population:
    items = population.items[kept[population.items]]
    if len(items) == len(population.items):
        return population
    return Population(items, [*population.limits, limit])
