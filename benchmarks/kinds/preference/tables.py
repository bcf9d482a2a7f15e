"""The report on votes."""

from collections.abc import Iterable, Iterator
from itertools import product

import numpy as np
import pandas as pd
from msgspec.json import decode

from benchmarks.analysis.consensus import Panel, agreement_table, panels
from benchmarks.analysis.data import ReportData, read_frame
from benchmarks.analysis.estimates import Estimate, Metric, Table
from benchmarks.analysis.judges import judge_tables
from benchmarks.analysis.summaries import raters_if_people, summarise
from benchmarks.errors import UserError
from benchmarks.kinds.preference import pairs
from benchmarks.kinds.preference.leaderboard import MOST_PRINTED_IN_MATRIX, Board
from benchmarks.kinds.preference.style import Styles, styles
from benchmarks.stats.intervals import Array
from benchmarks.store.db import to_json
from benchmarks.store.design import design_of
from benchmarks.store.models import Answer
from benchmarks.store.rows import Who

OUTCOMES = {to_json(label): outcome for label, outcome in zip(pairs.LABELS, (1, 0, 0.5, 0.5), strict=True)}
SIDES = ("left", "right", "tie")
BEYOND_THE_FIT = " The mean leaves out the models that are rated with one tie more."


def read_votes(data: ReportData) -> tuple[pd.DataFrame, Array]:
    """The votes with their models, numbered, and the models' names."""
    votes = data.answers[data.answers["item"].map(data.items.second_source) > 0]
    names, first, second = _models_of(data, votes)
    votes = votes.assign(
        a=first,
        b=second,
        prompt=data.items.parent[votes["item"]].array,
        outcome=votes.value.map(OUTCOMES).astype(float),
        mirrored=votes.id.isin(_mirrored_ids(data)),
    )
    # For agreement a pair keeps the order of its first showing. In alphabetical order, the labels' shares, and with
    # them alpha and kappa, would depend on what the models are called.
    first_was_mirrored = votes.groupby("item").mirrored.transform("first")
    for_left = votes.outcome.where(~first_was_mirrored, 1 - votes.outcome)
    label = for_left.map({1: 0, 0: 1, 0.5: 2}).fillna(len(SIDES)).astype(int)  # an index of `SIDES`
    return votes.assign(label=label), names


def _models_of(data: ReportData, votes: pd.DataFrame) -> tuple[Array, Array, Array]:
    """The models' names in alphabetical order, and for each vote the places of its two models among them."""
    source_ids = data.items.loc[votes["item"], ["first_source", "second_source"]].to_numpy()
    present, numbers = np.unique(source_ids, return_inverse=True)
    names, place_of_number = np.unique(data.source_names(pd.Series(present)).to_numpy(object), return_inverse=True)
    places = place_of_number[numbers].reshape(-1, 2)
    return names, places[:, 0], places[:, 1]


def _mirrored_ids(data: ReportData) -> pd.Series:
    """The votes for which choosing the left was stored as `model_b`: swapped, or asked for the worse, but not both."""
    detailed = Answer.objects.filter(source__in=data.sources, detail__isnull=False)
    details = read_frame(detailed.values_list("id", "detail"), {"id": int, "detail": str})
    # Most votes share a few details, so decoding each of those once is faster than asking the database.
    mirroring = [text for text in details.detail.cat.categories if _is_mirrored(decode(text) or {})]
    return details.id[details.detail.isin(mirroring)]


def _is_mirrored(detail: dict[str, object]) -> bool:
    return (detail.get("swapped") is True) != (detail.get("asked_worse") is True)


def tables(data: ReportData) -> Iterator[Table]:
    votes, names = read_votes(data)
    if len(votes) and data.options.anchor not in ("", *names):
        raise UserError(f"No model named {data.options.anchor!r} has any votes, so it cannot be the anchor.")
    style = styles(data.dataset.id) if data.options.style_control else None
    for ask in sorted(votes.ask.unique()):
        yield from _criterion(data, votes[votes.ask == ask], names, ask, style)


def _criterion(data: ReportData, votes: pd.DataFrame, names: Array, ask: str, style: Styles | None) -> Iterator[Table]:
    cast = votes.dropna(subset="outcome")
    boards: dict[str, Board] = {}
    left_shares = []
    for source, source_votes in data.by_source(cast, Who.PEOPLE) + data.by_source(cast, Who.MODEL):
        source_votes = raters_if_people(source, source_votes)
        *of_groups, overall = [Board(part, names, source.name, group) for group, part in data.groups(source_votes)]
        boards[source.name] = overall
        yield _leaderboard_table([overall, *of_groups], ask, data.options.anchor, style)
        if source.who == Who.PEOPLE:
            about = f"How often the row beat the column, for the top {MOST_PRINTED_IN_MATRIX}. The CSV has every pair."
            yield Table("win_rates", f"Win rates by {source.name}", list(overall.matrix()), about, ask)
        left_shares.append(_left_share(source_votes, source.name))
    yield _reference_table(data, boards.values(), ask)
    about = "Of the votes that were not ties. With random sides, 50% is no bias."
    yield Table("side_bias", "Side bias", left_shares, about, ask)

    ask_panels = panels(data, ask, SIDES, votes)
    yield agreement_table(ask, ask_panels)
    yield _rank_correlation_table(ask_panels, boards, ask)
    yield from judge_tables(data, ask, ask_panels, estimate_share=False)


def _leaderboard_table(boards: list[Board], ask: str, anchor: str, style: Styles | None) -> Table:
    """`boards` are those of one source."""
    rows: list[Estimate] = []
    for board in boards:
        rows += board.rows(anchor, style)
    controlled = "" if style is None else ", controlled for style"
    about = (
        f"Bradley-Terry ratings{controlled}, with {anchor or 'their mean'} at 1000. A tie is half a win. "
        "95% intervals are clustered by prompt and by rater."
    )
    if not anchor and any(board.mean_is_partial for board in boards):
        about += BEYOND_THE_FIT
    return Table("leaderboard", f"Leaderboard by {boards[0].voters}", rows, about, ask, plot="dots")


def _left_share(votes: pd.DataFrame, voters: str) -> Estimate:
    decisive = votes[votes.outcome != 0.5]
    chose_left = (decisive.outcome == 1) != decisive.mirrored
    each = decisive.assign(item=np.arange(len(decisive)), score=chose_left)
    return summarise(Metric("left_share", "Chose the left"), each, source=voters)


def _reference_table(data: ReportData, boards: Iterable[Board], ask: str) -> Table:
    named = {design.reference for design in map(design_of, data.sources) if design}
    rows: list[Estimate] = []
    for board in boards:
        rows += board.against(data.options.anchor, named)
    about = "Each vote counts once, and a tie is half a win."
    return Table("reference", "Against the reference", rows, about, ask, ("source", "versus"))


def _rank_correlation_table(ask_panels: list[Panel], boards: dict[str, Board], ask: str) -> Table:
    sources = [panel.source for panel in ask_panels if panel.source.name in boards]
    people = [boards[source.name] for source in sources if source.who == Who.PEOPLE]
    judges = [boards[source.name] for source in sources if source.who == Who.MODEL]
    rows = [_rank_correlation(judge, voters) for voters, judge in product(people, judges)]
    return Table("rank_correlation", "Judges' ranking against the people's", rows, "", ask, ("source", "versus"))


def _rank_correlation(judge: Board, people: Board) -> Estimate:
    both = pd.concat([pd.Series(board.elo.round(6), board.names) for board in (judge, people)], axis=1).dropna()
    row = Estimate(Metric("spearman", "Spearman's rho", "decimal"), source=judge.voters, versus=people.voters)
    if len(both) < 3 or both.nunique().min() < 2:
        row.note = "needs three models that both placed, and not all level"
    else:
        row.value = both.rank().corr().iloc[0, 1]
    return row
