"""One source's votes on one criterion as Elo ratings and win rates."""

from collections.abc import Collection, Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.analysis.estimates import ALL, Estimate, Metric
from benchmarks.analysis.summaries import UNNAMED, raters_of, summarise
from benchmarks.kinds.preference.style import Styles, style_contrasts
from benchmarks.stats import bradley_terry as bt
from benchmarks.stats.intervals import ONE_RATER, Array, dense, pooled_proportion
from benchmarks.stats.placing import FEWEST_PROMPTS, NoFit, Standings, groups_by_model, place

ELO = Metric("elo", "Elo", "whole")
BEST_RANK = Metric("best_rank", "Best rank", "count")
WORST_RANK = Metric("worst_rank", "Worst rank", "count")
VOTES = Metric("votes", "Votes", "count")
WORSE = Metric("worse_than_reference", "Judged worse")
MOST_PRINTED_IN_MATRIX = 10


class Board:
    """`votes` has the models' numbers as `a` and `b`, and a's result as `outcome`."""

    def __init__(self, votes: pd.DataFrame, names: Array, voters: str, group: str = ALL) -> None:
        present, numbers = np.unique(votes[["a", "b"]].to_numpy(), return_inverse=True)
        self.names: list[str] = list(names[present])
        self.votes = votes.assign(a=numbers[:, 0], b=numbers[:, 1])
        self.voters = voters
        self.labels: dict[str, Any] = {"versus": voters, "group": group}
        self.won = bt.wins(self._arrays(self.votes, len(present)))
        self.elo = np.full(len(present), np.nan)
        self.mean_is_partial = False  # whether some rated models do not count in the mean that is held at 1000

    @staticmethod
    def _arrays(votes: pd.DataFrame, models: int, style: Array | None = None) -> bt.Votes:
        return bt.Votes(votes.a.to_numpy(), votes.b.to_numpy(), votes.outcome.to_numpy(), models, style)

    def rows(self, anchor: str, style: Styles | None) -> Iterator[Estimate]:
        covariates = None if style is None else style_contrasts(self.votes, self.names, style)
        if anchor and anchor not in self.names:
            return self._unrated(f"the anchor, {anchor}, has no votes here")
        if covariates is not None and np.isnan(covariates).any():
            return self._unrated("style control needs the text of every response that was voted on")
        votes = self._arrays(self.votes, len(self.names), covariates)
        prompt = dense(self.votes.cluster.to_numpy())
        rater = raters_of(self.votes)
        try:
            standings = place(votes, prompt, rater, self.names.index(anchor) if anchor else None)
        except NoFit:
            return self._unrated("the ratings have no finite best fit")
        self.elo = standings.ratings.elo
        self.mean_is_partial = 0 < standings.in_base.sum() < np.isfinite(self.elo).sum()
        return self._standing_rows(standings, self._evidence(votes, prompt, rater, standings.in_base))

    def _unrated(self, note: str) -> Iterator[Estimate]:
        for model, name in enumerate(self.names):
            yield Estimate(ELO, note=note, source=name, **self.labels)
            yield self._count(model)

    def _count(self, model: int) -> Estimate:
        votes = self.won[model].sum() + self.won[:, model].sum()
        return Estimate(VOTES, votes, source=self.names[model], **self.labels)

    def _evidence(self, votes: bt.Votes, prompt: Array, rater: Array | None, in_base: Array) -> pd.DataFrame:
        """By model, what its rating rests on. For a model in the base, that is only the votes within the base."""

        def among(chosen: Array | slice) -> pd.DataFrame:
            part = votes.where(chosen)
            answers = np.bincount(np.concatenate([part.first, part.second]), minlength=votes.models)
            raters = None if rater is None else groups_by_model(part, rater[chosen])
            return pd.DataFrame({"items": groups_by_model(part, prompt[chosen]), "raters": raters, "answers": answers})

        evidence = among(slice(None))
        if 1 < in_base.sum() < votes.models:
            evidence[in_base] = among(in_base[votes.first] & in_base[votes.second])[in_base]
        return evidence

    def _standing_rows(self, standings: Standings, evidence: pd.DataFrame) -> Iterator[Estimate]:
        highest_first = -np.nan_to_num(self.elo.round(6), nan=-np.inf)
        counts: list[Any] = evidence.to_dict("records")
        for model in np.lexsort((standings.worst_rank, standings.best_rank, highest_first)):
            where = {"source": self.names[model], **self.labels}
            elo, se, low, high = (column[model] for column in standings.ratings)
            row = Estimate(ELO, elo, se, low, high, **where, **counts[model])
            row.note = self._fit_note(row) if standings.in_base[model] else self._prior_note(row, model)
            yield row
            yield Estimate(BEST_RANK, standings.best_rank[model], **where)
            yield Estimate(WORST_RANK, standings.worst_rank[model], **where)
            yield self._count(model)

    def _fit_note(self, row: Estimate) -> str:
        if np.isnan(row.low) and (row.items or 0) < FEWEST_PROMPTS:
            return f"no interval: votes on fewer than {FEWEST_PROMPTS} prompts"
        if np.isnan(row.low):
            return "no interval: the votes do not vary"
        if row.raters == 1:
            return ONE_RATER
        if row.raters is None and "respondent" in self.votes:
            return UNNAMED
        return ""

    def _prior_note(self, row: Estimate, model: int) -> str:
        if np.isnan(row.value):
            return "no rating: it is not linked to the rated models by any votes"
        if not self.won[:, model].any():
            reason = "it is unbeaten"
        elif not self.won[model].any():
            reason = "it never won or tied"
        else:
            reason = "the votes that link it to the rest are all one-sided"
        interval = "the votes give it no bound" if np.isnan(row.low) else "its interval is one-sided"
        return f"{reason}, so it is rated as if it had one tie more, and {interval}"

    def matrix(self) -> Iterator[Estimate]:
        order = np.argsort(-self.elo, kind="stable")
        met = self.won + self.won.T
        for (row, first), (column, second) in product(enumerate(order), repeat=2):
            if met[first, second]:
                yield Estimate(
                    Metric("win_rate", self.names[second]),
                    self.won[first, second] / met[first, second],
                    source=self.names[first],
                    versus=self.names[second],
                    answers=round(met[first, second]),
                    note=f"votes by {self.voters}",
                    printed=max(row, column) < MOST_PRINTED_IN_MATRIX,
                )

    def against(self, anchor: str, named: Collection[str]) -> Iterator[Estimate]:
        """Against the anchor, or else a model that is in every pair. Of two such, any that a study named."""
        in_every_pair = np.flatnonzero((self.won + self.won.T).sum(axis=1) == len(self.votes)).tolist()
        references = [model for model in in_every_pair if self.names[model] in named] or in_every_pair
        if anchor in self.names:
            references = [self.names.index(anchor)]
        for reference in references:
            name = self.names[reference] if len(references) == 1 else "the other"
            yield from self._win_rates(reference, name)

    def _win_rates(self, reference: int, name: str) -> Iterator[Estimate]:
        """Each vote counts once, as in the ratings and the matrix."""
        votes = self.votes[(self.votes.a == reference) | (self.votes.b == reference)]
        votes = votes.assign(item=votes.cluster, score=votes.outcome.where(votes.b == reference, 1 - votes.outcome))
        win_rate = Metric("reference_win_rate", f"Win rate against {name}")
        rival = votes.a.where(votes.b == reference, votes.b)
        for model, met in votes.groupby(rival):
            where: dict[str, Any] = {"source": self.names[model], "versus": self.voters}
            yield summarise(win_rate, met, pooled_proportion, **where)
            yield summarise(WORSE, met.assign(score=met.score == 0), pooled_proportion, **where)
