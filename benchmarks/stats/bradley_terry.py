"""Elo ratings from pairwise votes, with intervals clustered by prompt and by rater."""

from math import log
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit, log_expit, stdtrit

from benchmarks.stats.intervals import Array, clustered_variance

ELO = 400 / log(10)


class Votes(NamedTuple):
    first: Array  # models, numbered from 0
    second: Array
    outcome: Array  # 1 if the first won, 0 if it lost, a half for a tie
    models: int
    style: Array | None = None  # a column for each covariate, positive where the first has more of it

    @property
    def covariates(self) -> list[Array]:
        return [] if self.style is None else list(self.style.T)

    def where(self, chosen: Array | slice) -> "Votes":
        style = None if self.style is None else self.style[chosen]
        return Votes(self.first[chosen], self.second[chosen], self.outcome[chosen], self.models, style)


class Ratings(NamedTuple):
    elo: Array
    se: Array
    low: Array
    high: Array


def wins(votes: Votes) -> Array:
    """How often each model beat each other."""
    cell = votes.first * votes.models + votes.second
    shape = (votes.models, votes.models)
    won = np.bincount(cell, votes.outcome, votes.models**2).reshape(shape)
    lost = np.bincount(cell, 1 - votes.outcome, votes.models**2).reshape(shape)
    return won + lost.T


def log_odds(votes: Votes, parameters: Array) -> Array:
    """That the first model wins. The parameters are the models' skills, followed by the effects of style."""
    skill, effect = np.split(parameters, [votes.models])
    return skill[votes.first] - skill[votes.second] + (0 if votes.style is None else votes.style @ effect)


def _information(votes: Votes, weights: Array) -> Array:
    """The sum over votes of weight x x', where x is the first model minus the second, followed by the style."""
    first, second, _, models, _ = votes
    met = np.bincount(first * models + second, weights, models**2).reshape(models, models)
    met = met + met.T
    matrix = np.pad(np.diag(met.sum(axis=1)) - met, (0, len(votes.covariates)))
    for index, column in enumerate(votes.covariates, models):
        matrix[index] = matrix[:, index] = _totals(votes, weights * column)
    return matrix


def _totals(votes: Votes, weights: Array) -> Array:
    first, second, _, models, style = votes
    by_model = np.bincount(first, weights, models) - np.bincount(second, weights, models)
    return by_model if style is None else np.concatenate([by_model, weights @ style])


def _outer_sum(votes: Votes, residual: Array, groups: Array) -> Array:
    """The sum over groups of the outer product of their totals."""
    first, second, _, models, _ = votes
    shape = (int(groups.max()) + 1, models + len(votes.covariates))
    terms = [(first, residual), (second, -residual)]
    for index, column in enumerate(votes.covariates, models):
        terms.append((np.full(len(first), index), residual * column))
    if shape[0] * shape[1] <= 4 * len(first):
        flat = sum(np.bincount(groups * shape[1] + at, x, shape[0] * shape[1]) for at, x in terms)
        scores = np.reshape(flat, shape)
        return scores.T @ scores
    # Many small groups. Those of one vote, which are most, need no matrix.
    is_shared = np.bincount(groups)[groups] > 1
    shared = np.flatnonzero(is_shared)
    columns = np.concatenate([at[shared] for at, _ in terms])
    values = np.concatenate([x[shared] for _, x in terms])
    matrix = sparse.csr_array((values, (np.tile(groups[shared], len(terms)), columns)), shape)
    return _information(votes, residual**2 * ~is_shared) + (matrix.T @ matrix).toarray()


class Fit:
    """Newton's method. Each model must beat each other through some chain; `placing` serves all votes."""

    def __init__(self, votes: Votes) -> None:
        self.votes = votes
        rows = votes
        counts: Array | int = 1
        if votes.style is None:  # then one row for each two models says all
            won = wins(votes)
            met = won + won.T
            first, second = np.nonzero(np.triu(met))
            counts = met[first, second]
            rows = Votes(first, second, won[first, second] / counts, votes.models)
        self.parameters = np.zeros(votes.models + len(votes.covariates))
        self.converged = False
        for _ in range(60):
            chance = self._chance(rows)
            self.inverse = np.linalg.pinv(_information(rows, counts * chance * (1 - chance)), 1e-12, hermitian=True)
            step = self.inverse @ _totals(rows, counts * (rows.outcome - chance))
            self.parameters += step / max(1, np.abs(step).max() / 4)  # a long step can overshoot
            if np.abs(step).max() < 1e-7:
                self.converged = np.abs(self.parameters[votes.models :]).max(initial=0) < 15
                break
        self.residual = votes.outcome - self._chance(votes)

    def _chance(self, votes: Votes) -> Array:
        return expit(log_odds(votes, self.parameters))

    def _contrast(self, anchor: int | None) -> Array:
        models = self.votes.models
        contrast = np.eye(models, len(self.parameters))
        return ELO * (contrast - (contrast.mean(axis=0) if anchor is None else contrast[anchor]))

    def variance(self, groups: Array, anchor: int | None = None) -> Array:
        """The sandwich variance of each Elo, without a small-sample factor."""
        bread = self._contrast(anchor) @ self.inverse
        return ((bread @ _outer_sum(self.votes, self.residual, groups)) * bread).sum(axis=1).clip(0)

    def ratings(self, prompt: Array, rater: Array | None = None, anchor: int | None = None) -> Ratings:
        elo = 1000 + self._contrast(anchor) @ self.parameters
        if prompt.min() == prompt.max():
            return Ratings(elo, *np.full((3, len(elo)), np.nan))
        variance, df = clustered_variance(lambda groups: self.variance(groups, anchor), prompt, rater)
        reach = stdtrit(df, 0.975) * np.sqrt(variance)
        return Ratings(elo, np.sqrt(variance), elo - reach, elo + reach)


def fit_free(votes: Votes, start: Array, free: Array) -> Array:
    """The best parameters when only the `free` ones may leave their start. They may have far to go."""

    def log_likelihood(parameters: Array) -> float:
        odds = log_odds(votes, parameters)
        return float(votes.outcome @ log_expit(odds) + (1 - votes.outcome) @ log_expit(-odds))

    parameters = start.copy()
    for _ in range(200):
        chance = expit(log_odds(votes, parameters))
        information = _information(votes, chance * (1 - chance))[np.ix_(free, free)]
        step = np.zeros(len(parameters))
        step[free] = np.linalg.pinv(information, 1e-12, hermitian=True) @ _totals(votes, votes.outcome - chance)[free]
        reached = log_likelihood(parameters)
        while log_likelihood(parameters + step) < reached:
            step /= 2
        parameters += step
        if np.abs(step).max() < 1e-7:
            break
    return parameters


def rank_ranges(surely_above: Array) -> tuple[Array, Array]:
    """Each model's best and worst rank, from whether the row's model is surely above the column's."""
    return 1 + surely_above.sum(axis=0), len(surely_above) - surely_above.sum(axis=1)
