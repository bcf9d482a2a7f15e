from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.db import to_json
from benchmarks.errors import UserError
from benchmarks.kinds.preference import pairs
from benchmarks.kinds.preference.leaderboard import MOST_PRINTED_IN_MATRIX, Board, styles
from benchmarks.models import Answer
from benchmarks.reports.consensus import agreement_table, panels
from benchmarks.reports.data import ReportData
from benchmarks.reports.estimates import ALL, Estimate, Metric, Table
from benchmarks.reports.judges import judge_tables
from benchmarks.reports.summaries import summarise
from benchmarks.rows import Who
from benchmarks.stats.intervals import Array

OUTCOMES = {to_json(label): outcome for label, outcome in zip(pairs.LABELS, (1, 0, 0.5, 0.5), strict=True)}
SIDES = ("left", "right", "tie")


def read_votes(data: ReportData) -> tuple[pd.DataFrame, Array]:
    """The votes with their models, numbered, and the models' names."""
    votes = data.answers[data.answers.ask != ""]
    codes, keys = pd.factorize(data.items.key[votes["item"]])
    numbers: dict[str, int] = {}
    found = np.fromiter(
        (numbers.setdefault(model, len(numbers)) for key in keys for model in pairs.parts(key)[1:]), int
    )
    names = np.array(sorted(numbers), object)
    first, second = names.searchsorted(np.array(list(numbers), object))[found].reshape(-1, 2)[codes].T
    swapped = Answer.objects.filter(source__in=data.sources, detail__swapped=True).values_list("id", flat=True)
    votes = votes.assign(
        a=first,
        b=second,
        prompt=data.items.parent[votes["item"]].array,
        outcome=votes.value.map(OUTCOMES).astype(float),
        swapped=votes.id.isin(np.fromiter(swapped.iterator(20_000), int)),
    )
    # For agreement a pair keeps the order of its first showing. In alphabetical order, the labels' shares, and with
    # them alpha and kappa, would depend on what the models are called.
    for_left = votes.outcome.where(~votes.groupby("item").swapped.transform("first"), 1 - votes.outcome)
    return votes.assign(label=for_left.map({1: 0, 0: 1, 0.5: 2}).fillna(len(SIDES)).astype(int)), names


def tables(data: ReportData) -> Iterator[Table]:
    votes, names = read_votes(data)
    if len(votes) and data.options.anchor not in ("", *names):
        raise UserError(f"No model named {data.options.anchor!r} has any votes, so it cannot be the anchor.")
    style = styles(data.dataset.id) if data.options.style_control else None
    for ask in sorted(votes.ask.unique()):
        yield from _criterion(data, votes[votes.ask == ask], names, ask, style)


def _criterion(data: ReportData, votes: pd.DataFrame, names: Array, ask: str, style: Any) -> Iterator[Table]:
    anchor, cast = data.options.anchor, votes.dropna(subset="outcome")
    controlled = "" if style is None else ", controlled for style"
    about = (
        f"Bradley-Terry ratings{controlled}, with {anchor or 'their mean'} at 1000. A tie is half a win. "
        "95% intervals are clustered by prompt and by rater."
    )
    boards: dict[str, Board] = {}
    sides = []
    for source, own in data.by_source(cast, Who.PEOPLE) + data.by_source(cast, Who.MODEL):
        own = own if source.who == Who.PEOPLE else own.drop(columns="respondent")
        rows: list[Estimate] = []
        for group, part in data.groups(own):
            boards[source.name] = board = Board(part, names, source.name, group)
            rows = [*board.rows(anchor, style), *rows] if group == ALL else [*rows, *board.rows(anchor, style)]
        yield Table("leaderboard", f"Leaderboard by {source.name}", rows, about, ask, plot="dots")
        if source.who == Who.PEOPLE:
            note = f"How often the row beat the column, for the top {MOST_PRINTED_IN_MATRIX}. The CSV has every pair."
            yield Table("win_rates", f"Win rates by {source.name}", list(board.matrix()), note, ask)
        decisive = own[own.outcome != 0.5]
        left = decisive.assign(item=np.arange(len(decisive)), score=decisive.outcome != decisive.swapped)
        sides.append(summarise(Metric("left_share", "Chose the left"), left, source=source.name))
    rows = [row for board in boards.values() for row in board.against(anchor)]
    yield Table("reference", "Against the reference", rows, "A tie is half a win.", ask, ("source", "versus"))
    yield Table(
        "side_bias", "Side bias", sides, "Of the votes that were not ties. With random sides, 50% is no bias.", ask
    )
    found = panels(data, ask, SIDES, votes)
    yield agreement_table(ask, found)
    people, judges = (
        [p.source.name for p in found if p.source.who == who and p.source.name in boards]
        for who in (Who.PEOPLE, Who.MODEL)
    )
    rows = [_rank_correlation(boards[judge], boards[voters]) for voters in people for judge in judges]
    yield Table("rank_correlation", "Judges' ranking against the people's", rows, "", ask, ("source", "versus"))
    yield from judge_tables(data, ask, found, estimate_share=False)


def _rank_correlation(judge: Board, people: Board) -> Estimate:
    both = pd.concat([pd.Series(board.elo.round(6), board.names) for board in (judge, people)], axis=1).dropna()
    row = Estimate(
        Metric("spearman", "Spearman's rho", "decimal"), source=judge.labels["versus"], versus=people.labels["versus"]
    )
    if len(both) < 3 or both.nunique().min() < 2:
        row.note = "needs three models that both placed, and not all level"
    else:
        row.value = both.rank().corr().iloc[0, 1]
    return row
