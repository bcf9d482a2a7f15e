"""One source's votes on one criterion as Elo ratings and win rates."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from msgspec.json import decode

from benchmarks.kinds.preference import pairs
from benchmarks.reports.estimates import ALL, Estimate, Metric
from benchmarks.reports.summaries import UNNAMED, raters_of, summarise
from benchmarks.stats import bradley_terry as bt
from benchmarks.stats.intervals import ONE_RATER, Array, dense

ELO = Metric("elo", "Elo", "whole")
FEWEST_PROMPTS = 5
MOST_PRINTED_IN_MATRIX = 10
STYLE = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (r"\S+", r"^#{1,6} ", r"^[ \t]*(?:[-*+]|\d+[.)]) ", r"\*\*[^*\n]+\*\*")
]


def styles(dataset_id: int) -> dict[tuple[str, str], list[int]]:
    """Words, headings, list items and bold phrases, by prompt and model."""
    found: dict[tuple[str, str], list[int]] = {}
    for prompt, model, value in pairs.every_response(dataset_id, "a.value"):
        text = "\n".join(content for role, content in pairs.turns(decode(value)) if role != "user")
        found.setdefault((prompt, model), [len(pattern.findall(text)) for pattern in STYLE])
    return found


class Board:
    """`votes` has the models' numbers as `a` and `b`, and a's result as `outcome`."""

    def __init__(self, votes: pd.DataFrame, names: Array, voters: str, group: str = ALL) -> None:
        present, numbers = np.unique(votes[["a", "b"]].to_numpy(), return_inverse=True)
        self.names: list[str] = list(names[present])
        self.votes = votes.assign(a=numbers[:, 0], b=numbers[:, 1])
        self.labels: dict[str, Any] = {"versus": voters, "group": group}
        self.won = bt.wins(self._arrays(self.votes, len(present)))
        self.elo = np.full(len(present), np.nan)

    @staticmethod
    def _arrays(votes: pd.DataFrame, models: int, style: Array | None = None) -> bt.Votes:
        return bt.Votes(votes.a.to_numpy(), votes.b.to_numpy(), votes.outcome.to_numpy(), models, style)

    def rows(self, anchor: str, style: dict[tuple[str, str], list[int]] | None) -> Iterator[Estimate]:
        placed = bt.placeable(self.won)
        rated = self._rate(placed, anchor, style) if placed.any() else []
        best, worst = bt.rank_ranges(np.array([row.low for row in rated]), np.array([row.high for row in rated]))
        for row, *ranks in sorted(zip(rated, best, worst, strict=True), key=lambda entry: -round(entry[0].value, 6)):
            yield row
            for name, rank in zip(("best", "worst"), ranks, strict=True):
                metric = Metric(f"{name}_rank", f"{name.capitalize()} rank", "count")
                yield Estimate(
                    metric,
                    rank if np.isfinite(row.low) else np.nan,
                    note=row.note * bool(np.isnan(row.low)),
                    source=row.source,
                    **self.labels,
                )
            yield self._count(self.names.index(row.source))
        for model in np.flatnonzero(~placed):
            reason = "it is not linked to the other models by both wins and losses"
            reason = (
                "it is unbeaten"
                if not self.won[:, model].any()
                else reason
                if self.won[model].any()
                else "it never won or tied"
            )
            yield Estimate(ELO, note=f"cannot be placed: {reason}", source=self.names[model], **self.labels)
            yield self._count(model)

    def _count(self, model: Any) -> Estimate:
        votes = self.won[model].sum() + self.won[:, model].sum()
        return Estimate(Metric("votes", "Votes", "count"), votes, source=self.names[model], **self.labels)

    def _rate(self, placed: Array, anchor: str, style: dict[tuple[str, str], list[int]] | None) -> list[Estimate]:
        names = [name for name, is_placed in zip(self.names, placed, strict=True) if is_placed]
        votes, renumbered = self.votes[placed[self.votes.a] & placed[self.votes.b]], np.cumsum(placed) - 1
        votes = votes.assign(a=renumbered[votes.a], b=renumbered[votes.b])

        def undefined(note: str) -> list[Estimate]:
            return [Estimate(ELO, note=note, source=name, **self.labels) for name in names]

        if anchor and anchor not in names:
            return undefined(f"the anchor, {anchor}, cannot be placed")
        covariates = None if style is None else _covariates(votes, names, style)
        if covariates is not None and np.isnan(covariates).any():
            return undefined("style control needs the text of every response that was voted on")
        fit = bt.Fit(self._arrays(votes, len(names), covariates))
        if not fit.converged:
            return undefined("the ratings have no finite best fit")
        prompt, rater = dense(votes.cluster.to_numpy()), raters_of(votes)
        ratings = fit.ratings(prompt, rater, names.index(anchor) if anchor else None)
        self.elo[placed] = ratings.elo
        sides = votes[["a", "b"]].to_numpy().ravel("F")
        prompts, raters = (
            None if groups is None else np.bincount(pd.unique(np.tile(groups, 2) * len(names) + sides) % len(names))
            for groups in (prompt, rater)
        )
        rows = []
        for index, (name, *figures) in enumerate(zip(names, *ratings, strict=True)):
            row = Estimate(ELO, *figures)
            row.source, row.versus, row.group = name, self.labels["versus"], self.labels["group"]
            row.items, row.answers = int(prompts[index]), int((sides == index).sum())  # type: ignore[index]
            row.raters = None if raters is None else int(raters[index])
            row.note = ONE_RATER if row.raters == 1 else UNNAMED if raters is None and "respondent" in votes else ""
            if name != anchor and (row.items < FEWEST_PROMPTS or row.se < 1e-6):
                row.se = row.low = row.high = np.nan
                too_few = f"votes on fewer than {FEWEST_PROMPTS} prompts"
                row.note = f"no interval: {too_few if row.items < FEWEST_PROMPTS else 'the votes do not vary'}"
            rows.append(row)
        return rows

    def matrix(self) -> Iterator[Estimate]:
        order = np.argsort(-np.nan_to_num(self.elo), kind="stable")
        met = self.won + self.won.T
        for (row, first), (column, second) in ((a, b) for a in enumerate(order) for b in enumerate(order)):
            if met[first, second]:
                yield Estimate(
                    Metric("win_rate", self.names[second]),
                    self.won[first, second] / met[first, second],
                    source=self.names[first],
                    versus=self.names[second],
                    answers=round(met[first, second]),
                    note=f"votes by {self.labels['versus']}",
                    printed=max(row, column) < MOST_PRINTED_IN_MATRIX,
                )

    def against(self, anchor: str) -> Iterator[Estimate]:
        """Against the anchor, or else against a model that is in every pair."""
        in_pairs = (self.won + self.won.T).sum(axis=1)
        if anchor not in self.names and (len(self.names) < 3 or in_pairs.max() < len(self.votes)):
            return
        reference = self.names.index(anchor) if anchor in self.names else in_pairs.argmax()
        votes = self.votes[(self.votes.a == reference) | (self.votes.b == reference)]
        votes = votes.assign(item=votes.cluster, score=votes.outcome.where(votes.b == reference, 1 - votes.outcome))
        for model, own in votes.groupby(votes.a + votes.b - reference):
            where: dict[str, Any] = {"source": self.names[model], "versus": self.labels["versus"]}
            name = self.names[reference]
            yield summarise(Metric("reference_win_rate", f"Win rate against {name}"), own, **where)
            yield summarise(Metric("worse_than_reference", "Judged worse"), own.assign(score=own.score == 0), **where)


def _covariates(votes: pd.DataFrame, names: list[str], style: dict[tuple[str, str], list[int]]) -> Array:
    missing = [np.nan] * len(STYLE)
    first, second = (
        np.array(
            [style.get((prompt, names[model]), missing) for prompt, model in zip(votes.prompt, side, strict=True)],
            float,
        )
        for side in (votes.a, votes.b)
    )
    contrast = (first - second) / (first + second + 1)
    # Scaled but not centred: centring would make the ratings depend on which model of a pair is listed first.
    return contrast / np.maximum(np.sqrt((contrast**2).mean(axis=0)), 1e-12)
