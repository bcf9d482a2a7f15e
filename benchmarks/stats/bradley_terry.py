"""Elo ratings from pairwise votes, with intervals clustered by prompt and by rater."""

from math import log
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import expit, stdtrit

from benchmarks.stats.intervals import Array, clustered_variance

ELO = 400 / log(10)


class Votes(NamedTuple):
    first: Array  # models, numbered from 0
    second: Array
    outcome: Array  # 1 if the first won, 0 if it lost, a half for a tie
    models: int
    style: Array | None = None  # a column for each covariate, positive where the first has more of it


class Ratings(NamedTuple):
    elo: Array
    se: Array
    low: Array
    high: Array


def wins(votes: Votes) -> Array:
    """How often each model beat each other."""
    cell, shape = votes.first * votes.models + votes.second, (votes.models, votes.models)
    won, lost = (np.bincount(cell, part, votes.models**2).reshape(shape) for part in (votes.outcome, 1 - votes.outcome))
    return won + lost.T


def placeable(won: Array) -> Array:
    """The largest set in which every model beats every other through some chain. No other rating is finite."""
    count, component = connected_components(won > 0, connection="strong")
    members = component == np.arange(count)[:, None]
    largest = max(members, key=lambda member: (member.sum(), won[member][:, member].sum(), -member.argmax()))
    return largest & (largest.sum() > 1)


class Fit:
    """Newton's method. Every model must be placeable."""

    def __init__(self, votes: Votes) -> None:
        self.votes = votes
        self.style = np.empty((len(votes.first), 0)) if votes.style is None else votes.style
        self.parameters = np.zeros(votes.models + self.style.shape[1])
        self.converged = False
        for _ in range(60):
            skill, effect = np.split(self.parameters, [votes.models])
            chance = expit(skill[votes.first] - skill[votes.second] + (self.style @ effect if len(effect) else 0))
            self.residual = votes.outcome - chance
            self.inverse = np.linalg.pinv(self._information(chance * (1 - chance)), 1e-12, hermitian=True)
            step = self.inverse @ self._totals(self.residual)
            self.parameters += step / max(1, np.abs(step).max() / 4)  # a long step can overshoot
            if np.abs(step).max() < 1e-7:
                self.converged = np.abs(effect).max(initial=0) < 15
                break

    def _by_model(self, weights: Array) -> Array:
        first, second, _, models, _ = self.votes
        return np.bincount(first, weights, models) - np.bincount(second, weights, models)

    def _totals(self, weights: Array) -> Array:
        return np.concatenate([self._by_model(weights), weights @ self.style])

    def _information(self, weights: Array) -> Array:
        first, second, _, models, _ = self.votes
        met = np.bincount(first * models + second, weights, models**2).reshape(models, models)
        met = met + met.T
        matrix = np.zeros((len(self.parameters),) * 2)
        matrix[:models, :models] = np.diag(met.sum(axis=1)) - met
        for index, column in enumerate(self.style.T, models):
            matrix[index] = matrix[:, index] = self._totals(weights * column)
        return matrix

    def _contrast(self, anchor: int | None) -> Array:
        models = self.votes.models
        contrast = np.eye(models, len(self.parameters))
        return ELO * (contrast - (contrast.mean(axis=0) if anchor is None else contrast[anchor]))

    def variance(self, groups: Array, anchor: int | None = None) -> Array:
        """The sandwich variance of each Elo, without a small-sample factor."""
        first, second, _, models, _ = self.votes
        values = np.concatenate([self.residual, -self.residual, *(self.style.T * self.residual)])
        columns = np.concatenate([first, second, np.repeat(np.arange(models, len(self.parameters)), len(first))])
        rows, shape = np.tile(groups, 2 + self.style.shape[1]), (int(groups.max()) + 1, len(self.parameters))
        if shape[0] * shape[1] <= 4 * len(values):
            scores = np.bincount(rows * shape[1] + columns, values, shape[0] * shape[1]).reshape(shape)
        else:
            scores = sparse.csr_array((values, (rows, columns)), shape)
        bread = self._contrast(anchor) @ self.inverse
        return ((bread @ (scores.T @ scores)) * bread).sum(axis=1).clip(0)

    def ratings(self, prompt: Array, rater: Array | None = None, anchor: int | None = None) -> Ratings:
        elo = 1000 + self._contrast(anchor) @ self.parameters
        if prompt.min() == prompt.max():
            return Ratings(elo, *np.full((3, len(elo)), np.nan))
        variance, df = clustered_variance(lambda groups: self.variance(groups, anchor), prompt, rater)
        reach = stdtrit(df, 0.975) * np.sqrt(variance)
        return Ratings(elo, np.sqrt(variance), elo - reach, elo + reach)


def rank_ranges(low: Array, high: Array) -> tuple[Array, Array]:
    """The best and worst rank that the intervals allow. A model without an interval could stand anywhere."""
    surely_above = low[:, None] > high
    return 1 + surely_above.sum(axis=0), len(low) - surely_above.sum(axis=1)
