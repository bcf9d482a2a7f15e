"""A rating and a range of ranks for every model, also where the votes alone give no finite rating.

A tier is a set of models in which each beats each other through some chain of wins and ties. Within a tier the plain
fit exists. Between two tiers every vote went the same way, so the gap has only a lower bound, and a value for it
needs a prior: one tie more. docs/methods.md gives the rules.
"""

from collections.abc import Iterator
from graphlib import TopologicalSorter
from math import inf, log
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components, shortest_path
from scipy.special import log_expit

from benchmarks.stats.bradley_terry import ELO, Fit, Ratings, Votes, fit_free, log_odds, rank_ranges, wins
from benchmarks.stats.intervals import Array, dense

FEWEST_PROMPTS = 5
LOG_UNLIKELY = log(0.05)


class NoFit(Exception):
    """Style alone explains the votes, so no rating that is controlled for it is finite."""


class Standings(NamedTuple):
    ratings: Ratings  # NaN where no votes link a model to the base; an open end of an interval is infinite
    best_rank: Array
    worst_rank: Array
    in_base: Array  # rated by the votes within the anchor's tier, or else the largest, without the prior


class Sweeps(NamedTuple):
    """The votes between tiers."""

    winner: Array
    loser: Array
    prompt: Array
    advantage: Array  # what style adds to the winner's log odds


def place(votes: Votes, prompt: Array, rater: Array | None = None, anchor: int | None = None) -> Standings:
    won = wins(votes)
    tier = connected_components(won > 0, connection="strong")[1]
    linked_set = connected_components(won > 0, connection="weak")[1]
    largest = _largest_tier(won, tier, linked_set)
    base = largest if anchor is None else tier[anchor]
    in_base = tier == base
    within, effects = _rate_tiers(votes, prompt, rater, tier, anchor)
    if any(number not in effects and (tier == number).sum() > 1 for number in (base, largest)):
        raise NoFit
    if in_base.all():
        return Standings(within, *rank_ranges(within.low[:, None] > within.high), in_base)

    softened = _with_prior(votes, tier)
    effect = effects[largest] if largest in effects else _effects_among_equals(softened)
    start = np.concatenate([(within.elo - 1000) / ELO, effect])
    free = np.pad(~in_base, (0, len(effect)))
    outside_base = ~(in_base[votes.first] & in_base[votes.second])
    skill = fit_free(softened.where(outside_base), start, free)[: votes.models]
    elo = np.where(linked_set == linked_set[in_base][0], 1000 + ELO * skill, np.nan)

    sweeps = _sweeps(votes, prompt, tier, effect)
    low, high = _bounds(sweeps, tier, within, base)
    in_same_tier = tier[:, None] == tier
    above = np.where(in_same_tier, within.low[:, None] > within.high, low[:, None] > high)
    for winner, loser in _clear_sweeps(sweeps, votes.models):
        above[winner, loser] = True
    steps = shortest_path(above, unweighted=True)  # a model is also above whatever is below those that it is above
    ranks = rank_ranges(np.isfinite(steps) & (steps > 0))

    if anchor is None and in_base.sum() == 1:
        elo, low, high = _about_the_mean(elo, sweeps, tier, within)
        in_base = np.zeros_like(in_base)
    unbounded = np.isinf(low) & np.isinf(high)
    low = np.where(unbounded, np.nan, low)
    high = np.where(unbounded, np.nan, high)
    return Standings(Ratings(elo, np.where(in_base, within.se, np.nan), low, high), *ranks, in_base)


def groups_by_model(votes: Votes, groups: Array) -> Array:
    """For each model, in how many of these groups, such as prompts or raters, it has votes."""
    cells = np.concatenate([groups * votes.models + votes.first, groups * votes.models + votes.second])
    shape = (int(groups.max()) + 1, votes.models)
    if shape[0] * shape[1] > 50 * len(cells):
        return np.bincount(np.unique(cells) % votes.models, minlength=votes.models)
    seen = np.zeros(shape, bool)
    seen.flat[cells] = True
    return seen.sum(axis=0)


def _largest_tier(won: Array, tier: Array, linked_set: Array) -> int:
    """By its models, then by the votes within it, then by the models that votes link it to."""

    def size(number: int) -> tuple[float, ...]:
        members = np.flatnonzero(tier == number)
        linked = (linked_set == linked_set[members[0]]).sum()
        return len(members), won[np.ix_(members, members)].sum(), linked, -members[0]

    return max(range(tier.max() + 1), key=size)


def _rate_tiers(
    votes: Votes, prompt: Array, rater: Array | None, tier: Array, anchor: int | None
) -> tuple[Ratings, dict[int, Array]]:
    """Each model's rating within its own tier, and the effects of style in each tier that could be fitted."""
    within = Ratings(*(np.full(votes.models, value) for value in (1000.0, 0.0, 1000.0, 1000.0)))
    effects = {}
    for number in np.flatnonzero(np.bincount(tier) > 1):
        members = tier == number
        inside = slice(None) if members.all() else members[votes.first] & members[votes.second]
        renumbered = np.cumsum(members) - 1
        part = votes.where(inside)
        part = part._replace(first=renumbered[part.first], second=renumbered[part.second], models=int(members.sum()))
        fit = Fit(part)
        if not fit.converged:
            within.low[members] = within.high[members] = np.nan
            continue
        held = renumbered[anchor] if anchor is not None and members[anchor] else None
        clusters = dense(prompt[inside])
        elo, se, low, high = fit.ratings(clusters, None if rater is None else rater[inside], held)
        too_little = (groups_by_model(part, clusters) < FEWEST_PROMPTS) | (se < 1e-6)
        if held is not None:
            too_little[held] = False
        se[too_little] = low[too_little] = high[too_little] = np.nan
        for column, values in zip(within, (elo, se, low, high), strict=True):
            column[members] = values
        effects[int(number)] = fit.parameters[part.models :]
    return within, effects


def _with_prior(votes: Votes, tier: Array) -> Votes:
    """The outcomes as if each tier had one tie more, shared among its votes against other tiers."""
    first, second = tier[votes.first], tier[votes.second]
    crossing = first != second
    counts = np.bincount(np.concatenate([first[crossing], second[crossing]]), minlength=tier.max() + 1)
    sharing = np.minimum(counts[first], counts[second])
    softened = (sharing * votes.outcome + 0.5) / (sharing + 1)
    return votes._replace(outcome=np.where(crossing, softened, votes.outcome))


def _effects_among_equals(votes: Votes) -> Array:
    """Where no tier measures the effects of style, it gets all the credit that it can take."""
    styles = 0 if votes.style is None else votes.style.shape[1]
    free = np.arange(votes.models + styles) >= votes.models
    return fit_free(votes, np.zeros(len(free)), free)[free]


def _sweeps(votes: Votes, prompt: Array, tier: Array, effect: Array) -> Sweeps:
    crossing = tier[votes.first] != tier[votes.second]
    part = votes.where(crossing)
    first_won = part.outcome == 1
    for_first = log_odds(part, np.concatenate([np.zeros(votes.models), effect]))
    return Sweeps(
        np.where(first_won, part.first, part.second),
        np.where(first_won, part.second, part.first),
        prompt[crossing],
        np.where(first_won, for_first, -for_first),
    )


def _log_chance_of_winning_all(margins: Array, prompt: Array) -> float:
    """Nothing shows how alike the votes on one prompt are, so together they count as one."""
    return float((log_expit(margins) / np.bincount(prompt)[prompt]).sum())


def _clear_sweeps(sweeps: Sweeps, models: int) -> Iterator[tuple[int, int]]:
    """The winners and losers whose votes against each other would be unlikely between equals."""
    pair = sweeps.winner * models + sweeps.loser
    for number in np.flatnonzero(np.bincount(pair) >= FEWEST_PROMPTS):
        met = pair == number
        if _log_chance_of_winning_all(sweeps.advantage[met], sweeps.prompt[met]) < LOG_UNLIKELY:
            yield divmod(int(number), models)


def _bounds(sweeps: Sweeps, tier: Array, within: Ratings, base: int) -> tuple[Array, Array]:
    """An upper bound is a lower bound with everything turned over."""
    low = _lower_bounds(sweeps, tier, within.elo, within.low, base)
    losses = sweeps._replace(winner=sweeps.loser, loser=sweeps.winner)
    return low, -_lower_bounds(losses, tier, -within.elo, -within.high, base)


def _lower_bounds(sweeps: Sweeps, tier: Array, elo_within: Array, low_within: Array, base: int) -> Array:
    """From the base upwards, with the beaten models at the low ends of their own intervals."""
    low_within = np.where(np.isnan(low_within), -inf, low_within)
    low = np.where(tier == base, low_within, -inf)
    beaten: dict[int, set[int]] = {}
    for upper, lower in set(zip(tier[sweeps.winner], tier[sweeps.loser], strict=True)):
        beaten.setdefault(upper, set()).add(lower)
    for number in TopologicalSorter(beaten).static_order():
        telling = (tier[sweeps.winner] == number) & np.isfinite(low[sweeps.loser])
        if len(np.unique(sweeps.prompt[telling])) < FEWEST_PROMPTS:
            continue
        margins = (elo_within[sweeps.winner] - low[sweeps.loser]) / ELO + sweeps.advantage
        shift = _least_shift(margins[telling], dense(sweeps.prompt[telling]))
        low[tier == number] = low_within[tier == number] + ELO * shift
    return low


def _least_shift(margins: Array, prompt: Array) -> float:
    """What must be added to these log odds before winning all the votes is no longer unlikely. By bisection."""
    too_low = -margins.max() - 10
    enough = -margins.min() + 30
    while enough - too_low > 1e-9:
        middle = (too_low + enough) / 2
        if _log_chance_of_winning_all(margins + middle, prompt) < LOG_UNLIKELY:
            too_low = middle
        else:
            enough = middle
    return enough


def _about_the_mean(elo: Array, sweeps: Sweeps, tier: Array, within: Ratings) -> tuple[Array, Array, Array]:
    """Where every model is a tier of its own. Only one that is above or below all the rest then has a bound."""
    rated = np.isfinite(elo)
    low, high = np.full(len(elo), -inf), np.full(len(elo), inf)
    top, bottom = np.nanargmax(elo), np.nanargmin(elo)
    low[top] = 1000 + np.mean(1000 - _bounds(sweeps, tier, within, tier[top])[1][rated])
    high[bottom] = 1000 + np.mean(1000 - _bounds(sweeps, tier, within, tier[bottom])[0][rated])
    return 1000 + elo - elo[rated].mean(), low, high
