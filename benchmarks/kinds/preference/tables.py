from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.analysis.consensus import agreement_table, panels
from benchmarks.analysis.data import ReportData
from benchmarks.analysis.estimates import Estimate, Metric, Table
from benchmarks.analysis.judges import judge_tables
from benchmarks.analysis.summaries import summarise
from benchmarks.errors import UserError
from benchmarks.kinds.preference import pairs
from benchmarks.kinds.preference.leaderboard import MOST_PRINTED_IN_MATRIX, Board, styles
from benchmarks.stats.intervals import Array
from benchmarks.store.db import marks, on_postgres, stream, to_json
from benchmarks.store.design import design_of
from benchmarks.store.rows import Who

OUTCOMES = {to_json(label): outcome for label, outcome in zip(pairs.LABELS, (1, 0, 0.5, 0.5), strict=True)}
SIDES = ("left", "right", "tie")
BEYOND_THE_FIT = " The mean leaves out the models that are rated with one tie more."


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
    votes = votes.assign(
        a=first,
        b=second,
        prompt=data.items.parent[votes["item"]].array,
        outcome=votes.value.map(OUTCOMES).astype(float),
        mirrored=votes.id.isin(_mirrored_ids(data)),
    )
    # For agreement a pair keeps the order of its first showing. In alphabetical order, the labels' shares, and with
    # them alpha and kappa, would depend on what the models are called.
    for_left = votes.outcome.where(~votes.groupby("item").mirrored.transform("first"), 1 - votes.outcome)
    return votes.assign(label=for_left.map({1: 0, 0: 1, 0.5: 2}).fillna(len(SIDES)).astype(int)), names


def _mirrored_ids(data: ReportData) -> Array:
    """The votes for which choosing the left was stored as `model_b`: swapped, or asked for the worse, but not both."""
    swapped, asked_worse = _is_set("swapped"), _is_set("asked_worse")
    sources = [source.id for source in data.sources] or [0]
    sql = f"SELECT id FROM benchmarks_answer WHERE source_id IN ({marks(sources)}) AND {swapped} <> {asked_worse}"
    return np.fromiter((answer_id for rows in stream(sql, sources) for (answer_id,) in rows), int)


def _is_set(flag: str) -> str:
    if on_postgres():
        return f"((detail -> '{flag}' = 'true') IS TRUE)"
    return f"(json_type(detail, '$.{flag}') IS 'true')"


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
        *of_groups, board = [Board(part, names, source.name, group) for group, part in data.groups(own)]
        boards[source.name], of_source = board, [board, *of_groups]
        rows = [row for each in of_source for row in each.rows(anchor, style)]
        caveat = BEYOND_THE_FIT if not anchor and any(board.mean_is_partial for board in of_source) else ""
        yield Table("leaderboard", f"Leaderboard by {source.name}", rows, about + caveat, ask, plot="dots")
        if source.who == Who.PEOPLE:
            note = f"How often the row beat the column, for the top {MOST_PRINTED_IN_MATRIX}. The CSV has every pair."
            yield Table("win_rates", f"Win rates by {source.name}", list(board.matrix()), note, ask)
        decisive = own[own.outcome != 0.5]
        left = decisive.assign(item=np.arange(len(decisive)), score=decisive.outcome != decisive.mirrored)
        sides.append(summarise(Metric("left_share", "Chose the left"), left, source=source.name))
    yield _reference_table(data, boards.values(), ask)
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


def _reference_table(data: ReportData, boards: Iterable[Board], ask: str) -> Table:
    named = {design.reference for design in map(design_of, data.sources) if design}
    rows = [row for board in boards for row in board.against(data.options.anchor, named)]
    about = "Each vote counts once, and a tie is half a win."
    return Table("reference", "Against the reference", rows, about, ask, ("source", "versus"))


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
