from math import inf, log10

import numpy as np
import pytest
from pytest import approx
from scipy.special import expit

from benchmarks.stats.bradley_terry import ELO, Fit, Votes, wins
from benchmarks.stats.placing import place


def played(*matches):
    """Each match is two models and the first one's outcomes, on prompts 0, 1 and so on."""
    rows = [(a, b, outcome, prompt) for a, b, outcomes in matches for prompt, outcome in enumerate(outcomes)]
    first, second, outcome, prompt = map(np.array, zip(*rows, strict=True))
    return Votes(first, second, outcome.astype(float), max(*first, *second) + 1), prompt


def ranks(standings):
    return list(zip(standings.best_rank.tolist(), standings.worst_rank.tolist(), strict=True))


def test_a_sweep_of_the_anchor_is_rated_with_one_tie_more_and_bounded_exactly():
    elo, _, low, high = place(*played((0, 1, [1] * 30)), anchor=1).ratings
    least_chance = 0.05 ** (1 / 30)
    assert elo == approx([1000 + 400 * log10(30.5 / 0.5), 1000])
    assert (low[0], high[0]) == (approx(1000 + 400 * log10(least_chance / (1 - least_chance))), inf)


def test_two_models_share_the_gap_and_its_bound_about_their_mean():
    votes, prompt = played((0, 1, [1] * 30))
    anchored, standings = place(votes, prompt, anchor=1).ratings, place(votes, prompt)
    gap, least_gap = anchored.elo[0] - 1000, anchored.low[0] - 1000
    assert standings.ratings.elo == approx([1000 + gap / 2, 1000 - gap / 2])
    assert standings.ratings.low == approx([1000 + least_gap / 2, -inf])
    assert standings.ratings.high == approx([inf, 1000 - least_gap / 2])
    assert ranks(standings) == [(1, 1), (2, 2)]


@pytest.mark.parametrize(("prompts", "expected"), [(4, [(1, 2), (1, 2)]), (5, [(1, 1), (2, 2)])])
def test_votes_on_one_prompt_count_as_one(prompts, expected):
    assert ranks(place(*played(*[(0, 1, [1] * prompts)] * 20))) == expected


def test_a_long_chain_of_sweeps_is_put_in_order():
    standings = place(*played(*[(model, model + 1, [1] * 8) for model in range(59)]))
    assert ranks(standings) == [(rank, rank) for rank in range(1, 61)]
    votes_sharing_a_tie = np.array([8, *[16] * 57, 8])
    assert np.diff(standings.ratings.elo) == approx(-400 * np.log10((votes_sharing_a_tie + 0.5) / 0.5))


def test_few_votes_against_each_of_many_models_add_up():
    random = np.random.default_rng(0)
    rest = [(model, (model + 1) % 10, random.permutation([1, 0] * 100)) for model in range(10)]
    votes, prompt = played(*rest, *[(10, model, [1] * 3) for model in range(10)])
    prompt[votes.first == 10] = np.arange(30)
    assert ranks(place(votes, prompt)) == [(2, 11)] * 10 + [(1, 1)]


def test_models_that_no_votes_link_to_the_rest_get_ranks_but_no_rating():
    standings = place(*played((0, 1, [1] * 50 + [0] * 5), (2, 3, [1] * 10)))
    assert np.isnan(standings.ratings.elo).tolist() == [False, False, True, True]
    assert ranks(standings) == [(1, 3), (2, 4), (1, 3), (2, 4)]


def test_an_anchor_that_never_won_leaves_the_order_of_the_others_as_it_is():
    votes, prompt = played((0, 1, [1] * 50 + [0] * 5), (0, 2, [1] * 10), (1, 2, [1] * 10))
    standings = place(votes, prompt, anchor=2)
    assert standings.ratings.elo[2] == 1000 < standings.ratings.elo[1] < standings.ratings.elo[0]
    assert ranks(standings) == ranks(place(votes, prompt)) == [(1, 1), (2, 2), (3, 3)]


@pytest.mark.parametrize("with_fit", [True, False])
def test_style_control_gives_no_lead_for_a_sweep_that_length_explains(with_fit):
    random = np.random.default_rng(0)
    longer = random.normal(0, 1, 2000 if with_fit else 0)
    by_length = random.random(len(longer)) < expit(2 * longer)
    votes, prompt = played((1, 2, by_length), (0, 1, [1] * 10))
    for lead_in_length, is_surely_below in ((0, True), (2, False)):
        style = np.concatenate([longer, np.full(10, lead_in_length)])[:, None]
        assert (place(votes._replace(style=style), prompt).best_rank[1] > 1) == is_surely_below


def pilot(random, skill, prompts, count):
    first = random.integers(0, len(skill), count)
    second = (first + random.integers(1, len(skill), count)) % len(skill)
    prompt, suits = random.integers(0, prompts, count), random.normal(0, 0.5, (prompts, len(skill)))
    lead = skill[first] - skill[second] + suits[prompt, first] - suits[prompt, second]
    return Votes(first, second, 1.0 * (random.random(count) < expit(lead)), len(skill)), prompt


@pytest.mark.parametrize("seed", range(4))
def test_any_pilot_gets_coherent_standings_and_keeps_the_fit_that_exists(seed):
    random = np.random.default_rng(seed)
    for _ in range(50):
        skill = random.normal(0, 4, random.integers(2, 7))
        votes, prompt = pilot(random, skill, 15, random.integers(60, 150))
        anchor = 0 if random.random() < 0.3 else None
        (elo, _, low, high), best, worst, in_base = place(votes, prompt, anchor=anchor)
        assert np.isfinite(elo).all() and not ((low > elo) | (elo > high)).any()
        position = 1 + (elo[:, None] > elo + 1e-6).sum(axis=0)
        assert ((best <= position) & (position <= worst)).all()
        if in_base.sum() > 1:
            inside, number = in_base[votes.first] & in_base[votes.second], np.cumsum(in_base) - 1
            first, second, outcome, *_ = votes.where(inside)
            plain = Votes(number[first], number[second], outcome, in_base.sum())
            assert elo[in_base] == approx(Fit(plain).ratings(prompt[inside], anchor=anchor).elo)


def test_bounds_and_rank_ranges_cover_in_small_pilots_with_an_unbeaten_model():
    random, skill = np.random.default_rng(0), np.array([0, 0.5, -0.5, 3.5])
    votes, prompt = pilot(random, skill, 20_000, 400_000)
    truth = Fit(votes).ratings(prompt, anchor=0).elo[3]
    assert truth < 1000 + ELO * skill[3]  # prompts' effects draw the ratings together
    bounded, ranked = [], []
    for _ in range(300):
        votes, prompt = pilot(random, skill, 20, 60)
        if not wins(votes)[:, 3].any():
            standings = place(votes, prompt, anchor=0)
            bounded.append(standings.ratings.low[3] <= truth)
            ranked.append((standings.best_rank <= [3, 2, 4, 1]) & (standings.worst_rank >= [3, 2, 4, 1]))
    assert len(bounded) > 50 and np.mean(bounded) >= 0.95 and np.mean(ranked) >= 0.95
